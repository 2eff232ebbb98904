// The algorithms of the same names in <kiln/algorithms.hpp>, over split buffers. All the ranks call
// each together. Buffers of one call are split alike, and keep their shares.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <type_traits>
#include <vector>

#include "kiln/algorithms.hpp"
#include "kiln/error.hpp"
#include "kiln/mpi/detail/algorithm_parts.hpp"

namespace kiln::mpi {

/// Waits, and returns the same bits on every rank.
template <detail::Distributed In, class Op, class Function,
          class Initial = detail::TransformedSum<Op, Function, In>,
          class T = detail::FoldOf<detail::TransformedSum<Op, Function, In>, Initial, Op>>
[[nodiscard]] T transform_reduce(World& world, const In& in, const Initial& initial, Op op,
                                 Function function) {
  detail::check_callable<Function, detail::ElementOf<In>>();
  detail::check_callable<Op, T, T>();
  const auto first = static_cast<T>(initial);
  const auto call = detail::SplitAccess::call<detail::Types<In, Op, Function, T>>(
      world, "reduce", detail::comparable_bytes(first), in);
  // One rank makes the last fold, since other back ends might round it in other ways.
  T result = *detail::fold_ranks(
      call, world.accelerator(), detail::transformed<T>(detail::SplitAccess::to_read(in), function),
      world.rank() == 0 ? world.size() : 0, detail::Initial<T>(first), detail::Combine<T, Op>{op});
  detail::broadcast(call, std::as_writable_bytes(std::span(&result, 1)));
  return result;
}

template <detail::Distributed In, class Op = std::plus<>, class Initial = detail::ElementOf<In>,
          class T = detail::FoldOf<detail::ElementOf<In>, Initial, Op>>
[[nodiscard]] T reduce(World& world, const In& in, const Initial& initial = {}, Op op = {}) {
  return mpi::transform_reduce<In, Op, std::identity, Initial, T>(world, in, initial, op, {});
}

/// Runs `function(index, arguments...)` as World::launch does, and returns the fold of `initial`
/// and its results, row by row.
template <class Extent, class Initial, class Op, class Function, class... Arguments,
          class T = detail::FoldOf<detail::SumOverShares<Op, Function, Extent, Arguments...>,
                                   Initial, Op>>
[[nodiscard]] T reduce_over(World& world, const Extent& extent, const Initial& initial, Op op,
                            Function function, Arguments&&... arguments) {
  using Index = detail::IndexFor<Function, Extent, detail::Given<Arguments>...>;
  const detail::StoreResult<Index, Function> kernel{function};
  using Results = decltype(world.allocate<T>(extent));
  const detail::Given<Results> none;
  auto results = world.allocate<T>(
      extent, detail::SplitAccess::split_for(world, extent, kernel, none, arguments...));
  world.launch(extent, kernel, results, arguments...);
  return mpi::reduce(world, results, static_cast<T>(initial), op);
}

template <detail::Distributed Out, class Op = std::plus<>>
void inclusive_scan(World& world, const detail::Distributed auto& in, Out& out, Op op = {}) {
  detail::scan(world, "inclusive_scan", in, out,
               detail::Initial<detail::Accumulator<detail::ElementOf<Out>>>(), op);
}

template <detail::Distributed Out, class Op = std::plus<>>
void exclusive_scan(World& world, const detail::Distributed auto& in, Out& out,
                    const detail::ElementOf<Out>& initial = {}, Op op = {}) {
  detail::scan(world, "exclusive_scan", in, out,
               detail::Initial<detail::Accumulator<detail::ElementOf<Out>>>(initial), op);
}

/// `bins` is an ordinary buffer or view of each rank's accelerator, and gets the whole counts.
template <detail::Distributed In, detail::OnDevice Bins, class ToBin = std::identity>
void histogram(World& world, const In& in, Bins&& bins, ToBin to_bin = {}) {
  using Count = detail::ElementOf<Bins>;
  const auto call =
      detail::SplitAccess::call<detail::Types<In, Count, ToBin>>(world, "histogram", "", in);
  Accelerator& gpu = world.accelerator();
  kiln::histogram(gpu, detail::SplitAccess::to_read(in), bins, to_bin);
  std::vector<Count> counts = gpu.download(bins);
  std::vector<std::uint64_t> sums(counts.begin(), counts.end());
  detail::add_up(call, sums, std::numeric_limits<Count>::max());
  std::ranges::transform(sums, counts.begin(), [](auto sum) { return static_cast<Count>(sum); });
  gpu.copy(counts, bins);
}

template <detail::Distributed Keys>
void sort(World& world, Keys& keys, Order order = Order::ascending) {
  const auto call =
      detail::SplitAccess::call<Keys>(world, "sort", detail::comparable_bytes(order), keys);
  detail::sort(call, world.accelerator(), detail::SplitAccess::to_write(keys),
               View<detail::NoPayload>(), order);
}

template <detail::Distributed Keys, detail::Distributed Values>
void sort_by_key(World& world, Keys& keys, Values& values, Order order = Order::ascending) {
  if (static_cast<const void*>(&keys) == &values) {
    throw InvalidArgument("sort_by_key: the keys and the values are one buffer. Use sort");
  }
  const auto call = detail::SplitAccess::call<detail::Types<Keys, Values>>(
      world, "sort_by_key", detail::comparable_bytes(order), keys, values);
  using Payload = detail::PayloadOf<detail::ElementOf<Values>>;
  detail::sort(call, world.accelerator(), detail::SplitAccess::to_write(keys),
               detail::SplitAccess::to_write(values).template cast<Payload>(), order);
}

}  // namespace kiln::mpi
