// The work that the algorithms over split buffers give to one rank's device.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <vector>

#include "kiln/algorithms/reduce_over.hpp"
#include "kiln/algorithms/sort.hpp"
#include "kiln/mpi/detail/merge.hpp"
#include "kiln/mpi/world.hpp"

namespace kiln::mpi::detail {

template <class T>
concept Distributed = is_split_buffer<std::remove_cvref_t<T>>;

struct SplitAccess {
  /// `Kind` is any type that differs where the calls' types do.
  template <class Kind>
  static AlgorithmCall call(World& world, const char* name, const std::string& values,
                            const auto&... buffers) {
    return {*world.rank_, name, {&buffers.handle_...}, typeid(Kind).name() + values};
  }

  /// How `world.launch` would share the extent out.
  static Split split_for(World& world, const auto& extent, const auto& callable,
                         auto&&... arguments) {
    Split split;
    const auto ask = [&](const KernelCall& call, auto& packed) {
      split = split_of(*world.rank_, call, std::as_writable_bytes(std::span(&packed, 1)));
    };
    with_share_call(ask, callable, extent, as_argument(arguments)...);
    return split;
  }

  /// This rank's elements, row by row.
  template <Distributed In>
  static View<const ElementOf<In>> to_read(const In& buffer) {
    return elements_of<const ElementOf<In>>(buffer.handle_.own());
  }

  template <Distributed Out>
  static View<ElementOf<Out>> to_write(Out& buffer) {
    static_assert(!std::is_const_v<Out>, "an algorithm's output is const");
    buffer.handle_.note_write();
    return elements_of<ElementOf<Out>>(buffer.handle_.own());
  }
};

/// The kernel of reduce_over.
template <class Index, class Function>
struct StoreResult {
  Function function;

  template <class Results>
  [[gnu::always_inline]] void operator()(Index index, const Results& results,
                                         const auto&... arguments) const {
    results[index] = static_cast<ElementOf<Results>>(function(index, arguments...));
  }
};

template <class Argument>
using Given = PassedAs<decltype(as_argument(std::declval<Argument&>()))>;

template <class Op, class Function, class Extent, class... Arguments>
using SumOverShares =
    SumOf<Op,
          ResultOf<Function, IndexFor<Function, Extent, Given<Arguments>...>, Given<Arguments>...>>;

/// Its bytes, unless some may be padding.
template <class T>
std::string comparable_bytes(const T& value) {
  if (!std::is_arithmetic_v<T> && !std::has_unique_object_representations_v<T>) return {};
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class T>
using BytesOf = std::array<std::byte, sizeof(T)>;

/// Waits for the fold of `initial` and a source. Zeros if that is empty.
template <class T>
BytesOf<T> fold(Accelerator& gpu, const auto& source, const Initial<T>& initial,
                const auto& combine) {
  BytesOf<T> bytes{};
  if (source.size() == 0) return bytes;
  Buffer<T> result = gpu.allocate_for_overwrite<T>(1);
  Job::run(gpu, "reduce",
           [&](Job& job) { forms::reduce(job, source, result.view(), initial, combine); });
  gpu.copy(result.view().template cast<std::byte>(), bytes);
  return bytes;
}

template <class T>
Initial<T> as_initial(const BytesOf<T>& bytes) {
  Room<T> room;
  __builtin_memcpy(static_cast<void*>(&room), bytes.data(), sizeof(T));
  return Initial<T>(room.value);
}

/// The fold of `initial` and the sources of the ranks before `end`, if there is anything to fold.
/// The device makes it, since the operator may have captured a view.
template <class T>
Initial<T> fold_ranks(const AlgorithmCall& call, Accelerator& gpu, const auto& source, int end,
                      const Initial<T>& initial, const auto& combine) {
  const auto totals = totals_before(call, fold(gpu, source, Initial<T>(), combine), end);
  if (totals.empty()) return initial;
  const Buffer<std::byte> on_device = gpu.upload(totals);
  return as_initial<T>(fold(gpu, on_device.view().cast<const T>(), initial, combine));
}

/// A source whose first element has the carry, if any, folded into it.
template <class T, class Source, class Op>
struct AfterCarry {
  Source source;
  Op combine;
  Specialized<bool> has_carry{};
  alignas(T) BytesOf<T> carry{};  ///< Bytes, so that kernels copy it trivially whatever `T` is.

  std::int64_t size() const { return source.size(); }
  T operator[](std::int64_t index) const {
    const T element = source[index];
    return has_carry && index == 0 ? combine(*as_initial<T>(carry), element) : element;
  }
};

template <class In, class Out, class T, class Op>
void scan(World& world, const char* name, const In& in, Out& out, const Initial<T>& initial,
          const Op& op) {
  check_callable<Op, T, T>();
  const auto call = SplitAccess::call<Types<In, Out, Op>>(
      world, name, initial ? comparable_bytes(*initial) : "", in, out);
  Accelerator& gpu = world.accelerator();
  const Combine<T, Op> combine{op};
  const auto from = SplitAccess::to_read(in);
  const View<ElementOf<Out>> to = SplitAccess::to_write(out);

  // No rank needs the last one's total.
  const auto counted = world.rank() + 1 < world.size() ? from : from.subview(0, 0);
  const Initial<T> carry = fold_ranks(call, gpu, transformed<T>(counted, std::identity{}),
                                      world.rank(), initial, combine);
  if (from.empty()) return;
  Job::run(gpu, name, [&](Job& job) {
    auto values = transformed<T>(read_for_scan(job, from, to), std::identity{});
    AfterCarry<T, decltype(values), Combine<T, Op>> source{values, combine};
    // An initial value would make the scan exclusive, so an inclusive one cannot start from the
    // carry.
    if (carry && !initial) {
      source.has_carry = true;
      __builtin_memcpy(source.carry.data(), &*carry, sizeof(T));
    }
    forms::scan(job, source, StoredIn<View<ElementOf<Out>>>{to}, initial ? carry : Initial<T>(),
                combine);
  });
}

template <class Bits>
void count_up_to(Index1D index, View<const Bits> sorted, const KeyOrder<Bits>& order,
                 View<const std::uint64_t> limits, View<std::int64_t> counts) {
  const auto limit = static_cast<Bits>(limits[index]);
  std::int64_t low = 0;
  for (std::int64_t high = sorted.size(); low < high;) {
    const std::int64_t middle = low + ((high - low) >> 1);
    if (order.rank(sorted[middle]) <= limit) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  counts[index] = low;
}

/// The views are this rank's part of the call's buffers. `Value` is a Payload, or NoPayload.
template <class Key, class Value>
void sort(const AlgorithmCall& call, Accelerator& gpu, View<Key> keys, View<Value> values,
          Order order) {
  using Bits = UnsignedOfSize<sizeof(Key)>;
  const View<Bits> bits = keys.template cast<Bits>();
  const auto key_order = KeyOrder<Bits>::template of<Key>(order == Order::descending);
  const auto count = [&](const std::vector<std::uint64_t>& limits) {
    const Buffer<std::uint64_t> on_device = gpu.upload(limits);
    auto counts = gpu.allocate_for_overwrite<std::int64_t>(limits.size());
    gpu.launch<count_up_to<Bits>>(limits.size(), bits, key_order, on_device, counts);
    return counts.download();
  };
  Job::run(gpu, "sort", [&](Job& job) { sort_view(job, keys_and_values(keys, values), order); });
  const std::vector<std::int64_t> ends = deal_out(call, KeyOrder<Bits>::width, count);
  if (ends.size() < 2) return;
  Job::run(gpu, "sort", [&](Job& job) {
    if (job.tuning().form == Form::chunks && ends.size() <= most_merged_runs) {
      merge_runs(job, Pairs<Bits, Value>{bits, values}, ends, key_order);
    } else {
      sort_view(job, keys_and_values(keys, values), order);
    }
  });
}

}  // namespace kiln::mpi::detail
