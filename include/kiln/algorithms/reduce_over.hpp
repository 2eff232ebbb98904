// A launch and a reduction in one. The function runs exactly once for each index of an extent, and
// may write through the views that it has captured. Its results are folded row by row.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "kiln/algorithms/reduce.hpp"

namespace kiln {
namespace detail {

template <class Function, class Extent, class... Arguments>
constexpr auto index_for() {
  static_assert(IntegerLike<Extent> || rank_of<Extent> > 1,
                "reduce_over takes an extent: an integer, Index2D or Index3D");
  if constexpr (HasSignature<Function>) {
    return []<class First, class... Rest>(Types<First, Rest...>) {
      using Index = std::remove_cvref_t<First>;
      static_assert(
          KernelIndex<Index> && rank_of<Index> == rank_of<Extent>,
          "the function's parameter must be an index with as many dimensions as the extent");
      return Index{};
    }(ParametersOf<Function>{});
  } else {
    return generic_index<Function, Extent, Arguments...>();
  }
}

/// The index that a launch over `Extent` would give `Function`.
template <class Function, class Extent, class... Arguments>
using IndexFor = decltype(index_for<Function, Extent, Arguments...>());

template <class Op, class Function, class Extent>
using SumOver = SumOf<Op, ResultOf<Function, IndexFor<Function, Extent>>>;

/// The function as a kernel of its own, which is checked and never run. It uses the result, so that
/// the loads behind that stay.
template <class Index, class Function, class T>
struct Alone {
  Function function;
  View<T> result;

  void operator()(Index index) const { result[0] = static_cast<T>(function(index)); }
};

/// A source of the function's results.
template <class T, class Index, class Function>
struct ResultsOver {
  static constexpr bool may_write = true;

  Function function;
  std::int64_t count;
  std::int32_t columns, rows;
  Specialized<bool> is_short;  ///< Dividing is several times as quick in 32 bits.

  std::int64_t size() const { return count; }

  T operator[](std::int64_t position) const {
    if constexpr (rank_of<Index> == 1) {
      // That lets the compiler see which accesses are neighbours.
      if (sizeof(Index) < sizeof position && as_unsigned(position) > INT32_MAX)
        __builtin_unreachable();
      const auto index = static_cast<Index>(position);
      return static_cast<T>(function(index));
    } else {
      const Index index = is_short ? index_at(static_cast<std::uint32_t>(position))
                                   : index_at(as_unsigned(position));
      return static_cast<T>(function(index));
    }
  }

  template <class Number>
  Index index_at(Number position) const {
    const Number row = position / static_cast<std::uint32_t>(columns);
    const auto x = static_cast<std::int32_t>(position - row * static_cast<std::uint32_t>(columns));
    if constexpr (rank_of<Index> == 2) {
      return {x, static_cast<std::int32_t>(row)};
    } else {
      const Number plane = row / static_cast<std::uint32_t>(rows);
      return {x, static_cast<std::int32_t>(row - plane * static_cast<std::uint32_t>(rows)),
              static_cast<std::int32_t>(plane)};
    }
  }
};

}  // namespace detail

/// Stores the fold of `initial` and `function(index)` for each index in `extent`, which is an
/// integer, an Index2D or an Index3D, in the one element of `result`.
template <class Extent, detail::OnDevice Result, class Function,
          class T = detail::ElementOf<Result>>
void reduce_over_into(Workspace on, const Extent& extent, Result&& result,
                      const std::type_identity_t<T>& initial, auto op, Function function) {
  using Index = detail::IndexFor<Function, Extent>;
  detail::check_callable<Function, Index>();
  const detail::Shape shape = detail::shape_of(extent);
  detail::reduce_source<T>(on, "reduce_over", result, initial, op, [&](detail::Job& job) {
    const std::int64_t count = job.expect_extent(shape, sizeof(Index) > sizeof(Index1D));
    detail::with_call([&](const detail::KernelCall& call) { job.expect_in_bounds(call); },
                      detail::Alone<Index, Function, T>{function, result}, extent);
    return detail::ResultsOver<detail::Accumulator<T>, Index, Function>{
        function, count, static_cast<std::int32_t>(shape.axes[0]),
        static_cast<std::int32_t>(shape.axes[1]), count <= UINT32_MAX};
  });
}

/// Waits, and returns the fold. Its type is as for transform_reduce.
template <class Extent, class Op, class Function,
          class Initial = detail::SumOver<Op, Function, Extent>,
          class T = detail::FoldOf<detail::SumOver<Op, Function, Extent>, Initial, Op>>
[[nodiscard]] T reduce_over(Workspace on, const Extent& extent, const Initial& initial, Op op,
                            Function function) {
  return detail::computed<T>(on, "reduce_over()", "reduce_over_async()", [&](View<T> result) {
    kiln::reduce_over_into(on, extent, result, static_cast<T>(initial), op, function);
  });
}

template <class Extent, class Op, class Function,
          class Initial = detail::SumOver<Op, Function, Extent>,
          class T = detail::FoldOf<detail::SumOver<Op, Function, Extent>, Initial, Op>>
[[nodiscard]] Task<T> reduce_over_async(Workspace on, const Extent& extent, const Initial& initial,
                                        Op op, Function function) {
  return detail::computed_async<T>(on, [&](View<T> result) {
    kiln::reduce_over_into(on, extent, result, static_cast<T>(initial), op, function);
  });
}

}  // namespace kiln
