// Chooses the steps of a transform: one axis after another, and for each the way that its length
// allows.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "algorithms/fourier/factors.hpp"
#include "algorithms/fourier/regions.hpp"
#include "algorithms/fourier/request.hpp"
#include "algorithms/fourier/scratch.hpp"
#include "algorithms/fourier/tiles.hpp"
#include "kiln/algorithms/detail/fourier/plan.hpp"

namespace kiln::detail::fourier {
namespace {

using Map = MapStep::Kind;
using Table = TableStep::Kind;
using Tiles = TileStep::Kind;

/// From this length on, a few lines are split so that their parts fill a CPU's vectors.
constexpr std::int64_t shortest_to_split = 256;

Volume volume_of(const Region& region) {
  return {bytes_of(region), region.stride[0], region.stride[1], region.stride[2]};
}

Index3D extent_of(const Region& region) {
  const auto [x, y, z] = region.extent.axes;
  return {static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
}

Scaling scaling_for(Direction direction, std::int64_t length) {
  return direction == Direction::inverse ? Scaling::inverse(length) : Scaling{};
}

/// The share of the scaling that falls to a step, which may be the first or the last of several.
Scaling share_of(const Scaling& scaling, bool is_first, bool is_last) {
  Scaling share = is_last ? scaling : Scaling{};
  share.sign_in = is_first ? scaling.sign_in : 1;
  return share;
}

/// Real lines as complex ones of half the length, if their pairs lie as complex numbers do.
std::optional<Region> as_pairs(Region real, int axis) {
  if (real.stride[axis] != 1 || real.extent.axes[axis] % 2 != 0) return std::nullopt;
  for (int other = 0; other < 3; ++other) {
    if (other == axis || real.extent.axes[other] == 1) continue;
    if (real.stride[other] % 2 != 0) return std::nullopt;
    real.stride[other] /= 2;
  }
  real.extent.axes[axis] /= 2;
  real.element_size *= 2;
  return real;
}

/// The functions that take an `in` and an `out` need the two to be apart, or to work in place.
class Planner {
 public:
  Planner(Job& job, const Tuning& tuning, std::size_t element_size)
      : job_(job), tuning_(tuning), scratch_(job, element_size) {}

  std::vector<Step> take_steps() { return std::move(steps_); }

  void complex_to_complex(Region in, const Region& out, const Axes& axes, Direction direction) {
    in = safe_to_read(in, out);
    for (const int axis : axes) {
      if (out.extent.axes[axis] > 1) transform(std::exchange(in, out), out, axis, direction);
    }
    if (!is_in_place(in, out)) map(Map::copy, in, out);
  }

  void real_to_complex(const Region& in, const Region& out, const Axes& axes) {
    const int axis = axes.front();
    if (const std::optional<Region> pairs = as_pairs(in, axis)) {
      from_pairs(safe_to_read(*pairs, out), out, axis);
    } else {
      const Region whole = scratch_.like(in);
      map(Map::from_real, in, whole);
      complex_to_complex(whole, whole, {axis}, Direction::forward);
      map(Map::copy, whole, out);
    }
    complex_to_complex(out, out, {axes.begin() + 1, axes.end()}, Direction::forward);
  }

  void complex_to_real(Region in, const Region& out, const Axes& axes) {
    const int axis = axes.front();
    if (axes.size() > 1) {
      const Region rows = scratch_.like(in);
      complex_to_complex(std::exchange(in, rows), rows, {axes.begin() + 1, axes.end()},
                         Direction::inverse);
    }
    if (const std::optional<Region> pairs = as_pairs(out, axis)) {
      to_pairs(safe_to_read(in, *pairs), *pairs, axis);
    } else {
      const Region whole = scratch_.like(out);
      map(Map::mirror, in, whole, axis);
      complex_to_complex(whole, whole, {axis}, Direction::inverse);
      map(Map::to_real, whole, out);
    }
  }

 private:
  void from_pairs(const Region& pairs, const Region& out, int axis) {
    const std::int64_t half = pairs.extent.axes[axis];
    if (fits_one_tile({pairs, out, axis, half}))
      return tiles({pairs, out, axis, half}, Tiles::untangled, {});
    const Region tangled = scratch_.like(pairs);
    complex_to_complex(pairs, tangled, {axis}, Direction::forward);
    map(Map::untangle, tangled, out, axis, table(Table::circle, half + 1, 2 * half));
  }

  void to_pairs(const Region& in, const Region& pairs, int axis) {
    const std::int64_t half = pairs.extent.axes[axis];
    if (fits_one_tile({in, pairs, axis, half}))
      return tiles({in, pairs, axis, half}, Tiles::tangled, Scaling::inverse(half));
    const Region tangled = scratch_.like(pairs);
    map(Map::tangle, in, tangled, axis, table(Table::circle, half, 2 * half));
    complex_to_complex(tangled, pairs, {axis}, Direction::inverse);
  }

  void transform(const Region& in, const Region& out, int axis, Direction direction) {
    const Scratch::Scope scope(scratch_);
    const Pass whole{in, out, axis, in.extent.axes[axis]};
    const Scaling scaling = scaling_for(direction, whole.length);
    if (!is_smooth(whole.length)) {
      convolve(in, out, axis, direction);
    } else if (fits_one_tile(whole)) {
      tiles(whole, Tiles::plain, scaling);
    } else {
      split(whole, scaling);
    }
  }

  /// The passes take turns to write the output and a spare region. Only the last pass of tiles can
  /// work in place, so sums must arrange to end in the output, for which they may need two spares.
  void split(const Pass& whole, const Scaling& scaling) {
    const bool sums = tuning_.form == Form::passes;
    const Factors parts = sums ? radices_of(whole.length, tuning_.largest_radix)
                               : parts_of(whole.length, longest_part(whole.in, tuning_), 2);
    std::vector<Region> spares;
    const auto spare_besides = [&](const Region& busy) {
      const auto idle = std::ranges::find_if_not(
          spares, [&](const Region& spare) { return is_in_place(spare, busy); });
      return idle != spares.end() ? *idle : spares.emplace_back(scratch_.like(whole.out));
    };

    Pass pass{whole.in, whole.out, whole.axis, 1, 1, whole.length};
    for (std::size_t left = parts.size(); const std::int64_t part : parts) {
      --left;
      pass.before *= std::exchange(pass.length, part);
      pass.after /= part;
      const bool reads_output = is_in_place(pass.in, whole.out);
      const bool needs_spare = sums ? reads_output || left % 2 == 1 : reads_output && left > 0;
      pass.out = needs_spare ? spare_besides(pass.in) : whole.out;
      const Scaling share = share_of(scaling, pass.before == 1, left == 0);
      if (sums) {
        sum(pass, share);
      } else {
        tiles(pass, left > 0 ? Tiles::twiddled : Tiles::plain, share);
      }
      pass.in = pass.out;
    }
    if (!is_in_place(pass.in, whole.out)) map(Map::copy, pass.in, whole.out);
  }

  /// Bluestein's way: since 2jk = j^2 + k^2 - (k - j)^2, a transform of any length is a convolution
  /// with a chirp, and that takes two transforms of a padded length.
  void convolve(const Region& in, const Region& out, int axis, Direction direction) {
    const std::int64_t length = in.extent.axes[axis];
    const std::int64_t padded = quick_length(2 * length - 1);
    job_.expect(padded <= INT32_MAX,
                "a length of {0} has a prime factor above 31, and so must be padded to {1}, which "
                "is too long. Choose a length with smaller factors",
                length, padded);
    const Bytes chirp = table(Table::chirp, length, 2 * length);
    const Bytes filter = filter_for(length, padded);
    if (fits_one_tile({in, out, axis, padded})) {
      const double share = 1.0 / static_cast<double>(padded);
      const Scaling scaling = direction == Direction::inverse ? Scaling::inverse(length * padded)
                                                              : Scaling{1, share, share};
      return tiles({in, out, axis, padded}, Tiles::convolved, scaling, chirp, filter);
    }
    const Scaling scaling = scaling_for(direction, length);
    const Region signal = scratch_.like(with_length(out, axis, padded));
    const Region spectrum = scratch_.like(signal);
    map(Map::weigh, in, signal, axis, chirp, share_of(scaling, true, false));
    transform(signal, spectrum, axis, Direction::forward);
    map(Map::weigh, spectrum, spectrum, axis, filter);
    transform(spectrum, signal, axis, Direction::inverse);
    map(Map::weigh, signal, out, axis, chirp, share_of(scaling, false, true));
  }

  Bytes filter_for(std::int64_t length, std::int64_t padded) {
    const Region filter = scratch_.line_of(table(Table::filter, padded, 2 * length));
    const Region spectrum = scratch_.like(filter);
    transform(filter, spectrum, 0, Direction::forward);
    return bytes_of(spectrum);
  }

  bool fits_one_tile(const Pass& pass) const {
    if (tuning_.form == Form::passes || pass.length == 1 || !is_smooth(pass.length)) return false;
    const std::int64_t lines = size_of(pass.in) / pass.in.extent.axes[pass.axis];
    const bool wastes_lanes = tuning_.form == Form::chunks && 2 * lines <= tuning_.lanes &&
                              pass.length >= shortest_to_split;
    return !wastes_lanes && pass.length <= longest_line(pass.in, pass.out, pass.axis, tuning_);
  }

  void tiles(const Pass& pass, Tiles kind, const Scaling& scaling, const Bytes& chirp = {},
             const Bytes& filter = {}) {
    for (TileLaunch& launch : tile_launches(pass, kind, tuning_)) {
      TileStep& step = launch.step;
      step.scaling = scaling;
      step.weights = chirp;
      step.filter = filter;
      if (step.has_tables && step.radices->size() > 1)
        step.twiddles = table(Table::stages, pass.length, pass.length, step.radices);
      if (step.has_tables && (kind == Tiles::tangled || kind == Tiles::untangled))
        step.weights = table(Table::circle, pass.length / 2 + 1, 2 * pass.length);
      steps_.emplace_back(launch);
    }
  }

  void sum(const Pass& pass, const Scaling& scaling) {
    const std::int64_t whole = pass.in.extent.axes[pass.axis];
    const Bytes roots = table(Table::circle, whole, whole);
    steps_.emplace_back(SumStep{extent_of(pass.out), pass.axis, static_cast<int>(pass.before),
                                static_cast<int>(pass.length), static_cast<int>(pass.after),
                                volume_of(pass.in), volume_of(pass.out), roots, scaling});
  }

  void map(Map kind, const Region& in, const Region& out, int axis = 0, const Bytes& table = {},
           const Scaling& scaling = {}) {
    steps_.emplace_back(MapStep{kind, extent_of(out), axis, static_cast<int>(in.extent.axes[axis]),
                                volume_of(in), volume_of(out), table, scaling});
  }

  /// Each is filled once, however many steps read it.
  Bytes table(Table kind, std::int64_t size, std::int64_t points, Radices radices = {}) {
    for (const Step& step : steps_) {
      const auto* made = std::get_if<TableStep>(&step);
      if (made != nullptr && made->kind == kind && made->size == size &&
          made->circle.points() == points && made->radices == radices)
        return made->table;
    }
    const Bytes bytes = scratch_.lasting(size);
    steps_.emplace_back(TableStep{kind, bytes, static_cast<int>(size), Circle(points), radices});
    return bytes;
  }

  /// The input itself, or a copy if writing `out` might spoil it too early.
  Region safe_to_read(const Region& in, const Region& out) {
    if (is_in_place(in, out) || !overlap(in, out)) return in;
    const Region copy = scratch_.like(in);
    map(Map::copy, in, copy);
    return copy;
  }

  const Job& job_;
  const Tuning& tuning_;
  Scratch scratch_;
  std::vector<Step> steps_;
};

}  // namespace

std::vector<Step> plan(Job& job, const Request& request, const Tuning& tuning) {
  const auto& [direction, in, out, chosen] = request;
  const Axes axes = checked_axes(job, request);
  if (size_of(out) == 0) return {};
  Planner planner(job, tuning, std::max(in.element_size, out.element_size));
  if (in.element_size < out.element_size) {
    planner.real_to_complex(in, out, axes);
  } else if (in.element_size > out.element_size) {
    planner.complex_to_real(in, out, axes);
  } else {
    planner.complex_to_complex(in, out, axes, direction);
  }
  return planner.take_steps();
}

}  // namespace kiln::detail::fourier
