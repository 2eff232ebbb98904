// The host's side of a matrix product: its checks, its copies and its launches.
#pragma once

#include <concepts>
#include <cstdint>
#include <utility>

#include "kiln/algorithms/detail/callables.hpp"
#include "kiln/algorithms/detail/matmul/thin.hpp"
#include "kiln/algorithms/detail/matmul/tiled.hpp"
#include "kiln/algorithms/detail/sequences.hpp"

namespace kiln::detail::matrix {

/// The three arguments as batches of matrices, with the depth for x in the first two.
struct Batches {
  Region left, right, out;
};

/// Throws InvalidArgument unless their sizes fit. A vector is a row on the left, and a column on
/// the right.
Batches as_batches(const Job& job, const Region& left, const Region& right, const Region& out);

template <class T>
View3D<T> view_of_batch(const Region& region) {
  const auto axis = [&](std::size_t index) {
    return ShortAxis{static_cast<std::int32_t>(region.extent.axes[index]),
                     {static_cast<std::int32_t>(region.stride[index])}};
  };
  return ViewAccess::make<View3D<T>>(region.origin, axis(0), axis(1), axis(2));
}

inline Region with_axes_swapped(Region region) {
  std::swap(region.extent.axes[0], region.extent.axes[1]);
  std::swap(region.stride[0], region.stride[1]);
  return region;
}

/// The operand, or a copy of it whose lines are aligned. One that the whole batch shares stays so.
template <class In>
View3D<const In> prepared(Job& job, Region operand, MatmulPlan::Copy copy, std::int64_t batches) {
  if (copy != MatmulPlan::Copy::none) {
    const bool turns = copy == MatmulPlan::Copy::along_breadth;
    const View3D<const In> from =
        view_of_batch<const In>(turns ? with_axes_swapped(operand) : operand);
    const Index3D extent = from.extent();
    constexpr int line_unit = 16 / sizeof(In);
    const Index3D padded{static_cast<std::int32_t>(count_of_parts(extent.x, line_unit) * line_unit),
                         extent.y, extent.z};
    const View3D<In> lines = job.scratch<In>(padded.size()).as_3d(padded);
    job.launch<copy_chunk<In>>(Index3D{padded.x / line_unit, padded.y, padded.z}, from, lines);
    const Region to = region_of(lines.subview({0, 0, 0}, extent));
    operand = turns ? with_axes_swapped(to) : to;
  }
  if (std::exchange(operand.extent.axes[2], batches) == 1) operand.stride[2] = 0;
  return view_of_batch<const In>(operand);
}

template <class Sum, class In>
constexpr Arithmetic arithmetic_of(bool allows_tf32) {
  if (!suits_tensor_cores<Sum, In>) return Arithmetic::widened;
  if (std::same_as<In, float>) return allows_tf32 ? Arithmetic::tf32 : Arithmetic::floats;
  return NarrowFloat<In> ? Arithmetic::narrow_floats
         : Byte<In>      ? Arithmetic::bytes
                         : Arithmetic::doubles;
}

template <class In, class Out>
using SumFor =
    std::conditional_t<std::same_as<Out, double> && !Byte<In>, double, SumOfProducts<In>>;

template <class Sum, class In, class Out, class Finish>
void launch(Job& job, const MatmulPlan& plan, const Factors<In>& factors, const View3D<Out>& out,
            const Finish& finish) {
  using Sink = Results<Sum, Out, Finish>;
  const Index3D extent = out.extent();
  Sink results{out, finish, {}, plan.parts > 1};
  if (plan.parts > 1) {
    const Index3D planes{extent.x, extent.y, extent.z * plan.parts};
    results.parts = job.scratch<Sum>(planes.size()).as_3d(planes);
  }
  if (plan.form == MatmulPlan::Form::elements) {
    job.launch<multiply_elements<Sum, In, Sink>>(extent, factors, results);
  } else if (plan.form == MatmulPlan::Form::thin) {
    const Groups groups{{count_of_parts(extent.y, plan.thin.rows()), plan.parts, extent.z},
                        {plan.thin.across, plan.thin.down}};
    job.launch<multiply_thin<Sum, In, Sink>>(groups, factors, results, plan.thin);
  } else {
    const Index2D tiles(static_cast<std::int32_t>(count_of_parts(extent.x, plan.tile.columns)),
                        static_cast<std::int32_t>(count_of_parts(extent.y, plan.tile.rows)));
    const std::int64_t shares = tiles.size() * plan.parts * extent.z;
    const std::int64_t resident = std::min<std::int64_t>(plan.mapping_groups, shares);
    const AnyExtent count =
        resident > 0 ? AnyExtent(resident) : AnyExtent(tiles.size(), plan.parts, extent.z);
    job.launch<multiply_tiles<Sum, In, Sink>>(
        Groups{count, {plan.tile.lanes, plan.tile.warps}}, factors, results,
        Tiling{tiles, plan.parts, static_cast<std::int32_t>(shares)}, plan.tile,
        job.scratch<ptx::TensorMap>(2 * resident), resident > 0);
  }
  if (plan.parts > 1) job.launch<add_parts<Sum, Sink>>(extent, results, plan.parts);
}

/// Tests and benchmarks give a `tuning` in place of the device's.
template <class Left, class Right, class Target, class Function>
void multiply(const Workspace& on, const Left& left, const Right& right, const Target& out,
              const Function& function, bool allows_tf32, const MatmulTuning* tuning = nullptr) {
  using In = ElementOf<Left>;
  using Out = typename Target::element_type;
  using Sum = SumFor<In, Out>;
  using Place =
      std::conditional_t<rank_of<decltype(out.extent())> == 1, Index1D, decltype(out.extent())>;
  constexpr int rank = rank_of<Place>;
  constexpr int left_rank = rank_of<decltype(left.extent())>;
  constexpr int right_rank = rank_of<decltype(right.extent())>;
  static_assert(Factor<In>, "matmul multiplies float, double, Half, BFloat16 and 8-bit integers");
  static_assert(std::same_as<In, ElementOf<Right>>, "the two sides of a product have one type");
  static_assert(!std::is_const_v<Out>, "an algorithm's output is const");
  static_assert(
      rank == 1 ? left_rank + right_rank == 3
                : std::min(left_rank, right_rank) >= 2 && std::max(left_rank, right_rank) == rank,
      "matmul takes a matrix and a vector for a vector, two matrices for a matrix, or a "
      "batch and a batch or matrix for a batch");
  if constexpr (!std::invocable<const Function&, Sum>) check_callable<Function, Sum, Place>();

  Job::run(on, "matmul", [&](Job& job) {
    job.expect_usable(left, right, out);
    Batches given = as_batches(job, region_of(left), region_of(right), region_of(out));
    if (out.empty()) return;
    const Arithmetic arithmetic = arithmetic_of<Sum, In>(allows_tf32);
    const MatmulPlan plan =
        plan_matmul(tuning ? *tuning : matmul_tuning_for(on.queue().device(), arithmetic),
                    arithmetic, given.left, given.right, given.out);
    if (plan.swaps) given = {given.right, given.left, with_axes_swapped(given.out)};
    const std::int64_t batches = given.out.extent.axes[2];
    const Factors<In> factors{prepared<In>(job, given.left, plan.left_copy, batches),
                              prepared<In>(job, given.right, plan.right_copy, batches),
                              plan.part_depth};
    launch<Sum>(job, plan, factors, view_of_batch<Out>(given.out),
                Finisher<Function, rank>{function, plan.swaps});
  });
}

}  // namespace kiln::detail::matrix
