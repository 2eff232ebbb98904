// Chooses a matrix product's form, its shape, and how many parts its depth is split into.
#include "kiln/algorithms/detail/matmul/plan.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "kiln/algorithms/detail/job.hpp"
#include "support/bits.hpp"

namespace kiln::detail::matrix {
namespace {

using Form = MatmulPlan::Form;
using Copy = MatmulPlan::Copy;

struct Sizes {
  std::int64_t rows, columns, depth, batches;
};

/// As Window::runs_along_x decides in the kernel.
bool runs_along_depth(const Region& operand) {
  return operand.stride[0] == 1 || operand.stride[1] != 1;
}

/// Whether each line along that axis is contiguous, and starts at a multiple of so many elements.
bool has_aligned_lines(const Region& operand, std::size_t axis, std::int64_t elements) {
  const auto steps_evenly = [&](std::size_t other) {
    return operand.stride[other] % elements == 0 || (other == 2 && operand.extent.axes[2] == 1);
  };
  return operand.stride[axis] == 1 && steps_evenly(1 - axis) && steps_evenly(2) &&
         (operand.origin.handle + as_unsigned(operand.origin.offset)) %
                 (as_unsigned(elements) * operand.element_size) ==
             0;
}

Copy dense_copy(const Region& operand) {
  return runs_along_depth(operand) ? Copy::along_depth : Copy::along_breadth;
}

/// Parts start at a multiple of `unit`, and none is empty.
void split(MatmulPlan& plan, std::int64_t depth, std::int64_t parts, std::int64_t unit) {
  plan.part_depth =
      static_cast<std::int32_t>(std::min(round_up(count_of_parts(depth, parts), unit), depth));
  plan.parts = static_cast<std::int32_t>(count_of_parts(depth, plan.part_depth));
}

int power_of_two_for(std::int64_t count, int most) {
  return static_cast<int>(std::bit_ceil(as_unsigned(std::clamp<std::int64_t>(count, 1, most))));
}

ThinShape thin_shape(const MatmulTuning& tuning, const Region& matrix, const Region& vectors) {
  const std::size_t axis = runs_along_depth(matrix) ? 0 : 1;
  const std::int64_t length = matrix.extent.axes[axis];
  const std::int64_t lines = matrix.extent.axes[1 - axis];
  ThinShape shape{.across = tuning.thin_threads,
                  .down = 1,
                  .vectors = static_cast<std::int32_t>(vectors.extent.axes[1]),
                  .along_depth = axis == 0 ? 1 : 0};
  if (!tuning.is_gpu) {
    shape.lines = power_of_two_for(lines, 4);
    shape.pieces = power_of_two_for(length / shape.across, 2);
    const int most_blocks = 4096 / shape.block().y / power_of_two_for(shape.vectors, 4);
    if (axis == 1)
      shape.blocks = power_of_two_for(count_of_parts(length, shape.block().y), most_blocks);
    return shape;
  }

  shape.piece = std::min(ThinShape::most_in_piece, 16 / static_cast<int>(matrix.element_size));
  while (shape.piece > 1 &&
         (length % shape.piece != 0 || !has_aligned_lines(matrix, axis, shape.piece)))
    shape.piece /= 2;
  shape.vector_pieces = axis == 0 && has_aligned_lines(vectors, 0, shape.piece) ? 1 : 0;
  // A warp lies along memory, and what one axis has no use for goes to the other.
  shape.down =
      power_of_two_for(lines, tuning.thin_threads / power_of_two_for(length / shape.piece, 32));
  shape.across = tuning.thin_threads / shape.down;
  // Each line along the depth is a row of sums, and so is each element of a piece across it.
  constexpr int loads = 8;
  shape.lines = power_of_two_for(lines / shape.down, axis == 0 ? 4 : loads);
  shape.pieces = axis == 0 ? power_of_two_for(length / (std::int64_t{shape.across} * shape.piece),
                                              loads / shape.lines)
                           : 1;
  return shape;
}

void plan_thin(MatmulPlan& plan, const MatmulTuning& tuning, const Sizes& sizes,
               const Region& matrix, const Region& vectors) {
  constexpr std::int64_t least_steps = 4;
  plan.form = Form::thin;
  plan.thin = thin_shape(tuning, matrix, vectors);
  const Index2D block = plan.thin.block();
  const std::int64_t groups = count_of_parts(sizes.rows, plan.thin.rows()) * sizes.batches;
  const std::int64_t most_parts = count_of_parts(sizes.depth, least_steps * block.x);
  split(plan, sizes.depth, std::clamp<std::int64_t>(tuning.thin_groups / groups, 1, most_parts),
        block.x);
}

/// A tile can have fewer rows than columns, and is best stored along its rows.
bool suits_transposed_tiles(const Sizes& sizes, const Region& out) {
  constexpr std::int64_t few = 32;
  if (std::min(sizes.rows, sizes.columns) <= few) return sizes.columns < sizes.rows;
  return out.stride[0] != 1 && out.stride[1] == 1;
}

/// Takes the shape and the parts whose busiest core would finish first.
void plan_tiles(MatmulPlan& plan, const MatmulTuning& tuning, const Sizes& sizes) {
  constexpr std::int64_t part_unit = 128;  // No slice is deeper.
  constexpr std::int64_t most_parts = 256;
  constexpr std::int64_t short_depth = 128;
  plan.form = Form::tiles;
  double least = std::numeric_limits<double>::infinity();
  for (const auto& [shape, rate, overhead, fill] : tuning.tiles) {
    const std::int64_t tiles = count_of_parts(sizes.rows, shape.rows) *
                               count_of_parts(sizes.columns, shape.columns) * sizes.batches;
    for (std::int64_t parts = 1; parts <= most_parts; parts += 1 + parts / 8) {
      MatmulPlan tried = plan;
      tried.tile = shape;
      tried.mapping_groups = tuning.cores * fill;
      split(tried, sizes.depth, parts, part_unit);
      const std::int64_t rounds =
          std::max<std::int64_t>(count_of_parts(tiles * tried.parts, tuning.cores), fill);
      const auto work = static_cast<double>(rounds * shape.rows * shape.columns) *
                        static_cast<double>(tried.part_depth + overhead);
      const auto sums =
          static_cast<double>(sizes.rows * sizes.columns * sizes.batches) * tried.parts;
      const double time =
          work / rate + (tried.parts > 1 ? tuning.split_cost + 4 * sums * tuning.byte_cost : 0);
      if (time < least) {
        least = time;
        plan = tried;
      }
      if (tiles * parts >= 2 * std::int64_t{tuning.cores} * fill ||
          parts * part_unit >= sizes.depth)
        break;
    }
  }
  // A short depth needs a short ring, which leaves room for more groups.
  if (std::int32_t& stages = plan.tile.steps.stages; stages > 2 && plan.part_depth <= short_depth)
    stages = 2;
  if (plan.part_depth <= short_depth || least < tuning.least_time_for_maps ||
      static_cast<MatrixUnit>(plan.tile.best_unit) != MatrixUnit::warpgroups)
    plan.mapping_groups = 0;
}

Copy copy_for_tiles(const Region& operand, Arithmetic arithmetic, MatrixUnit unit) {
  const bool must_be_along_depth =
      (arithmetic == Arithmetic::bytes && unit >= MatrixUnit::warps) ||
      (arithmetic == Arithmetic::tf32 && unit == MatrixUnit::warpgroups);
  const bool is_along_depth = must_be_along_depth || runs_along_depth(operand);
  const auto chunk = static_cast<std::int64_t>(16 / operand.element_size);
  if (has_aligned_lines(operand, is_along_depth ? 0 : 1, chunk)) return Copy::none;
  return is_along_depth ? Copy::along_depth : Copy::along_breadth;
}

/// What stands for a copy of an operand, when choosing how to read it.
Region after_copy(Region operand, Copy copy) {
  if (copy == Copy::none) return operand;
  constexpr std::int64_t aligned = 16;
  operand.origin = {};
  operand.stride = copy == Copy::along_depth ? std::array<std::int64_t, 3>{1, aligned, aligned}
                                             : std::array<std::int64_t, 3>{aligned, 1, aligned};
  return operand;
}

}  // namespace

MatmulPlan plan_matmul(const MatmulTuning& tuning, Arithmetic arithmetic, Region left, Region right,
                       const Region& out) {
  Sizes sizes{out.extent.axes[1], out.extent.axes[0], left.extent.axes[0], out.extent.axes[2]};
  const bool is_thin = std::min(sizes.rows, sizes.columns) <= ThinShape::most_vectors;
  MatmulPlan plan{.swaps =
                      is_thin ? sizes.rows < sizes.columns : suits_transposed_tiles(sizes, out)};
  if (plan.swaps) {
    std::swap(left, right);
    std::swap(sizes.rows, sizes.columns);
  }
  if (overlap(left, out)) plan.left_copy = dense_copy(left);
  if (overlap(right, out)) plan.right_copy = dense_copy(right);

  constexpr std::int64_t least_for_group = 4096;  // Multiply-adds in one matrix of the batch.
  const bool is_tiny =
      sizes.depth < 8 || sizes.rows * sizes.columns <= least_for_group / sizes.depth;
  if (tuning.tiles.empty() || is_tiny) return plan;
  if (is_thin) {
    plan_thin(plan, tuning, sizes, after_copy(left, plan.left_copy),
              after_copy(right, plan.right_copy));
    return plan;
  }
  plan_tiles(plan, tuning, sizes);
  if (arithmetic == Arithmetic::doubles) plan.mapping_groups = 0;
  // A copy pays where each element is read several times, and tensor cores are very slow without.
  const auto unit = static_cast<MatrixUnit>(plan.tile.best_unit);
  constexpr std::int64_t many = 512;
  if (unit >= MatrixUnit::warps ||
      (tuning.is_gpu && std::min({sizes.rows, sizes.columns, sizes.depth}) >= many)) {
    for (const auto& [operand, copy] :
         {std::pair(&left, &plan.left_copy), std::pair(&right, &plan.right_copy)}) {
      const Copy needed = copy_for_tiles(*operand, arithmetic, unit);
      if (needed != Copy::none) *copy = needed;
    }
  }
  return plan;
}

}  // namespace kiln::detail::matrix
