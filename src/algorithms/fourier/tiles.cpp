#include "algorithms/fourier/tiles.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

#include "algorithms/fourier/factors.hpp"
#include "algorithms/fourier/regions.hpp"
#include "kiln/algorithms/detail/job.hpp"

namespace kiln::detail::fourier {
namespace {

using Access = Lines::Access;

/// Of shared memory, which a GPU serves at once if no two threads want the same bank.
constexpr int bytes_of_all_banks = 128;

/// With fewer neighbours than this, a tile is better filled along another coordinate.
constexpr std::int64_t fewest_neighbours = 4;

/// One of the coordinates that tell a pass's lines apart.
struct Coordinate {
  std::int64_t extent = 1;
  std::int64_t in = 0, out = 0;  ///< Strides.
  bool is_rest = false;

  bool continues(const Coordinate& inner) const {
    return in == inner.in * inner.extent && out == inner.out * inner.extent && !is_rest &&
           !inner.is_rest && extent * inner.extent <= INT32_MAX / 2;
  }
};

/// Four coordinates, of which the first is the best to fill a tile along.
std::vector<Coordinate> coordinates_of(const Pass& pass) {
  const std::int64_t in = pass.in.stride[pass.axis];
  const std::int64_t out = pass.out.stride[pass.axis];
  std::vector<Coordinate> all{
      {pass.before, in, out},
      {pass.after, in * pass.before, out * pass.before * pass.length, true}};
  for (int axis = 0; axis < 3; ++axis) {
    if (axis != pass.axis)
      all.push_back({pass.in.extent.axes[axis], pass.in.stride[axis], pass.out.stride[axis]});
  }
  std::ranges::sort(all, {}, [](const Coordinate& one) { return std::min(one.in, one.out); });

  std::vector<Coordinate> merged;
  for (const Coordinate& next : all) {
    if (next.extent == 1) continue;
    if (!merged.empty() && next.continues(merged.back())) {
      merged.back().extent *= next.extent;
    } else {
      merged.push_back(next);
    }
  }
  merged.resize(all.size());
  const auto best = std::ranges::max_element(
      merged, {}, [](const Coordinate& one) { return std::min(one.extent, fewest_neighbours); });
  std::rotate(merged.begin(), best, best + 1);
  return merged;
}

Access access_for(std::int64_t element_stride, std::int64_t line_stride, const Tuning& tuning) {
  if (tuning.form == Form::chunks) {
    if (element_stride == 1) return Access::copied_along;
    return line_stride == 1 ? Access::copied_across : Access::across;
  }
  return line_stride != 0 && line_stride < element_stride ? Access::across : Access::along;
}

bool goes_across(Access access) {
  return access == Access::across || access == Access::copied_across;
}

/// How the threads of a group share its tile.
struct TileShape {
  Factors radices;
  int lines = 1;
  int lanes = 1;
  int threads_in_line = 1;
  TileLayout layout{};
  std::int64_t shared_bytes = 0;
};

/// A tile is wide only if that leaves few lines over.
TileShape shape_for_cores(const Pass& pass, std::int64_t line_count, bool is_across,
                          const Tuning& tuning) {
  const int lanes = line_count > 1 ? tuning.lanes : 1;
  const std::int64_t line_bytes = pass.length * static_cast<std::int64_t>(pass.in.element_size);
  int lines = is_across ? tuning.lines_across : lanes;
  while (lines > lanes &&
         (lines * line_bytes > tuning.tile_bytes || line_count % lines > line_count / 8))
    lines /= 2;
  return {radices_of(pass.length, tuning.largest_radix), lines, lanes};
}

TileShape shape_for_gpu(const Pass& pass, std::int64_t line_count, bool is_across,
                        const Tuning& tuning) {
  // Along a line, at least four threads must read side by side.
  const auto length = static_cast<int>(pass.length);
  const int largest =
      is_across ? tuning.largest_radix : std::min(std::max(length / 4, 4), tuning.largest_radix);
  const Factors radices = radices_of(length, largest);
  const int butterflies = length / static_cast<int>(radices.front());

  const int wanted = std::max(is_across ? tuning.lines_across : 1, tuning.threads / butterflies);
  const int line_bytes = length * static_cast<int>(pass.in.element_size);
  const int in_large_tile = std::min(tuning.large_tile_bytes / line_bytes, tuning.fewest_across);
  const int fitting = std::max({tuning.tile_bytes / line_bytes, is_across ? in_large_tile : 1, 1});
  const auto lines =
      static_cast<int>(std::min(std::bit_floor(as_unsigned(std::min(wanted, fitting))),
                                std::bit_ceil(as_unsigned(line_count))));
  const std::int64_t rounds = count_of_parts(butterflies, tuning.most_threads / lines);
  return {radices, lines, 1, static_cast<int>(count_of_parts(butterflies, rounds))};
}

/// An odd step between a first butterfly's elements spreads them over the banks of a GPU, and over
/// the sets of a CPU's cache.
void lay_out(TileShape& shape, const Pass& pass, bool is_across) {
  const auto element_size = static_cast<int>(pass.in.element_size);
  const auto radix = static_cast<int>(shape.radices.front());
  const int first_step = static_cast<int>(pass.length) / radix | 1;
  int places = first_step * radix + 1;  // One more for the last element of a real line's spectrum.
  // Each line starts at the bank where the neighbouring threads of the one before it end.
  const int banks = bytes_of_all_banks / element_size;
  const int in_line = is_across ? std::max(banks / shape.lines, 1) : shape.threads_in_line;
  if (in_line < banks) {
    while (places % (2 * in_line) != in_line) ++places;
  }
  shape.layout = {shape.lanes, places, first_step};
  shape.shared_bytes = std::int64_t{places} * shape.lines * element_size;
}

TileShape shape_for(const Pass& pass, std::int64_t line_count, bool is_across,
                    const Tuning& tuning) {
  TileShape shape = tuning.form == Form::chunks
                        ? shape_for_cores(pass, line_count, is_across, tuning)
                        : shape_for_gpu(pass, line_count, is_across, tuning);
  lay_out(shape, pass, is_across);
  // In a short line, the gaps can take more than half as much as the elements.
  while (shape.shared_bytes > tuning.shared_bytes && shape.lines > shape.lanes) {
    shape.lines /= 2;
    lay_out(shape, pass, is_across);
  }
  return shape;
}

bool lies_in_rows(const Region& region, int axis) {
  return std::ranges::all_of(std::views::iota(0, 3), [&](int other) {
    return region.extent.axes[other] == 1 || region.stride[other] >= region.stride[axis];
  });
}

/// Only a whole tile can be copied across, so the lines that are left get a launch of their own.
std::vector<TileLaunch> with_whole_tiles_apart(TileLaunch whole, int lines) {
  TileStep& step = whole.step;
  if (step.has_whole_tiles || !(step.in.is_copied_across() || step.out.is_copied_across()))
    return {whole};
  TileLaunch rest = whole;
  whole.groups.count.x -= 1;
  step.has_whole_tiles = true;
  rest.groups.count.x = 1;
  rest.step.first_line = step.end_of_lines / lines * lines;
  for (Lines* side : {&rest.step.in, &rest.step.out}) {
    if (side->is_copied_across()) side->access = Access::across;
  }
  if (whole.groups.count.x == 0) return {rest};
  return {whole, rest};
}

}  // namespace

std::int64_t longest_part(const Region& region, const Tuning& tuning) {
  return tuning.tile_bytes / static_cast<std::int64_t>(region.element_size) / tuning.fewest_across;
}

std::int64_t longest_line(const Region& in, const Region& out, int axis, const Tuning& tuning) {
  const bool fills_tile_alone =
      tuning.form == Form::tiles && lies_in_rows(in, axis) && lies_in_rows(out, axis);
  const int bytes = fills_tile_alone ? std::max(tuning.tile_bytes, tuning.large_tile_bytes)
                                     : tuning.large_tile_bytes / tuning.fewest_in_large_tile;
  return std::max<std::int64_t>(bytes / static_cast<int>(in.element_size),
                                longest_part(in, tuning));
}

std::vector<TileLaunch> tile_launches(const Pass& pass, TileStep::Kind kind, const Tuning& tuning) {
  const std::vector<Coordinate> all = coordinates_of(pass);
  const Coordinate& first = all[0];
  const std::int64_t in_stride = pass.in.stride[pass.axis] * pass.before * pass.after;
  const std::int64_t out_stride = pass.out.stride[pass.axis] * pass.before;
  const Access in = access_for(in_stride, first.in, tuning);
  const Access out = access_for(out_stride, first.out, tuning);
  const bool is_across = goes_across(in) || goes_across(out);
  const TileShape shape = shape_for(pass, first.extent, is_across, tuning);
  Radices radices;
  for (const std::int64_t radix : shape.radices) radices.append(static_cast<int>(radix));

  const TileStep step{
      .kind = kind,
      .length = static_cast<int>(pass.length),
      .radices = radices,
      .threads_in_line = shape.threads_in_line,
      .has_whole_tiles = first.extent % shape.lines == 0,
      .has_tables = tuning.form == Form::chunks,
      .layout = shape.layout,
      .in = {bytes_of(pass.in), in, in_stride, first.in, {all[1].in, all[2].in, all[3].in}},
      .out = {bytes_of(pass.out), out, out_stride, first.out, {all[1].out, all[2].out, all[3].out}},
      .count = static_cast<std::int32_t>(std::min(pass.length, pass.in.extent.axes[pass.axis])),
      .first_line = 0,
      .end_of_lines = static_cast<std::int32_t>(first.extent),
      .has_fourth = all[3].extent > 1,
      .third_extent = static_cast<std::int32_t>(all[2].extent),
      .is_rest = {first.is_rest, all[1].is_rest, all[2].is_rest, all[3].is_rest},
      .circle = Circle(pass.length),
      .outer_circle = Circle(pass.length * (kind == TileStep::Kind::twiddled ? pass.after : 2))};
  const Groups groups{
      {count_of_parts(first.extent, shape.lines), all[1].extent, all[2].extent * all[3].extent},
      shape.lines * shape.threads_in_line,
      shape.shared_bytes};
  return with_whole_tiles_apart({groups, step}, shape.lines);
}

}  // namespace kiln::detail::fourier
