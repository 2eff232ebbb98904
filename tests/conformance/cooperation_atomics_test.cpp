// Atomic operations and fences, on buffers and on shared memory.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <vector>

#include "support/backends.hpp"

namespace kiln {
namespace {

class Atomics : public testing::OnEachBackend {
  void SetUp() override { KILN_NEEDS(Feature::atomics); }
};
KILN_ON_EACH_BACKEND(Atomics);

constexpr int group_size = 64;
constexpr int group_count = 50;

/// A number for each operation, all of whose results are the same in any order.
template <class T>
struct Totals {
  T sum = 0;
  T least = 50;
  T most = 50;
  T retried = 0;
  T last = 1;
  T displaced = 0;  ///< The sum of all that `last` has held.
  T all_bits = 127;
  T any_bits = 0;
  T odd_bits = 0;

  bool operator==(const Totals&) const = default;
};

/// Negative for some threads, which is huge if T is unsigned, and wider than 32 bits if T is.
template <class T>
T operand_of(int thread) {
  const std::int64_t scale = sizeof(T) == 8 ? (std::int64_t{1} << 33) + 1 : 1;
  return static_cast<T>((thread * 37 % 201 - 100) * scale);
}

template <class T>
void contribute(Totals<T>& totals, T operand) {
  atomic::add(totals.sum, operand);
  atomic::min(totals.least, operand);
  atomic::max(totals.most, operand);
  for (T seen = 0, expected = 1; seen != expected;) {
    expected = seen;
    seen = atomic::compare_exchange(totals.retried, expected, expected + 1);
  }
  atomic::add(totals.displaced, atomic::exchange(totals.last, operand));
  if constexpr (std::integral<T>) {
    atomic::bit_and(totals.all_bits, operand | 5);
    atomic::bit_or(totals.any_bits, operand & ~T{6});
    atomic::bit_xor(totals.odd_bits, operand);
  }
}

template <class T>
void expect_totals(Totals<T> got, int first_thread, int threads) {
  Totals<T> expected;
  for (int thread = first_thread; thread < first_thread + threads; ++thread) {
    const T operand = operand_of<T>(thread);
    expected.sum += operand;
    expected.least = std::min(expected.least, operand);
    expected.most = std::max(expected.most, operand);
    if constexpr (std::integral<T>) {
      expected.all_bits &= operand | 5;
      expected.any_bits |= operand & ~T{6};
      expected.odd_bits ^= operand;
    }
  }
  expected.retried = static_cast<T>(threads);
  expected.last = got.last;
  expected.displaced = 1 + expected.sum - got.last;
  EXPECT_EQ(got, expected) << "from thread " << first_thread;
}

template <class T>
void contribute_to_both(View<Totals<T>> whole, View<Totals<T>> by_group) {
  Totals<T>& shared = shared_array<Totals<T>, 1>()[0];
  const T operand = operand_of<T>(grid::global_index().x);
  if (group::linear_index() == 0) shared = {};
  group::barrier();
  contribute(whole[0], operand);
  contribute(shared, operand);
  group::barrier();
  if (group::linear_index() == 0) by_group[grid::index().x] = shared;
}

template <class T>
void test_each_operation(Accelerator& gpu) {
  KILN_NEEDS(sizeof(T) == 8 ? Feature::atomics_64 : Feature::atomics);
  auto whole = gpu.upload(std::vector<Totals<T>>(1));
  auto by_group = gpu.allocate<Totals<T>>(group_count);
  gpu.launch<contribute_to_both<T>>(Groups{.count = group_count, .size = group_size}, whole,
                                    by_group);
  expect_totals(whole.download()[0], 0, group_count * group_size);
  int first_thread = 0;
  for (const Totals<T>& totals : by_group.download()) {
    expect_totals(totals, first_thread, group_size);
    first_thread += group_size;
  }
}

TEST_P(Atomics, OnInt32) { test_each_operation<std::int32_t>(gpu); }
TEST_P(Atomics, OnUint32) { test_each_operation<std::uint32_t>(gpu); }
TEST_P(Atomics, OnInt64) { test_each_operation<std::int64_t>(gpu); }
TEST_P(Atomics, OnUint64) { test_each_operation<std::uint64_t>(gpu); }
TEST_P(Atomics, OnFloat) { test_each_operation<float>(gpu); }
TEST_P(Atomics, OnDouble) { test_each_operation<double>(gpu); }

TEST_P(Atomics, ANanLosesToANumber) {
  auto limits = gpu.upload(std::vector{NAN, NAN});
  gpu.launch(
      100,
      [](Index1D i, View<float> out) {
        const float operand = i % 3 == 0 ? NAN : static_cast<float>(i);
        atomic::min(out[0], operand);
        atomic::max(out[1], operand);
      },
      limits);
  EXPECT_EQ(limits.download(), (std::vector{1.0F, 98.0F}));
}

TEST_P(Atomics, AtomicRefHandsOutEachTicketOnce) {
  constexpr int count = 200'000;
  auto next = gpu.allocate<int>(2);
  auto taken = gpu.allocate<int>(count);
  gpu.launch(
      count,
      [](Index1D, View<int> counters, View<int> tickets) {
        std::atomic_ref(tickets[std::atomic_ref(counters[0])++]).fetch_sub(1);
        const std::atomic_ref seen(counters[1]);
        if (seen.load(std::memory_order_acquire) == 0) seen.store(7, std::memory_order_release);
      },
      next, taken);
  EXPECT_EQ(next.download(), (std::vector{count, 7}));
  EXPECT_EQ(std::ranges::count(taken.download(), -1), count);
}

TEST_P(Atomics, AfterAFenceTheLastGroupSeesWhatOthersWrote) {
  auto parts = gpu.allocate<int>(group_count);
  auto result = gpu.allocate<int>(2);
  gpu.launch(
      Groups{.count = group_count, .size = group_size},
      [](View<int> by_group, View<int> out) {
        const int own = group::linear_index();
        bool is_last = false;
        if (own == 0) {
          by_group[grid::index().x] = grid::index().x + 1;
          grid::fence();
          is_last = atomic::add(out[0], 1) == grid::size().x - 1;
          grid::fence();
        }
        group::fence();
        if (group::barrier_or(is_last) && own < group_count) atomic::add(out[1], by_group[own]);
      },
      parts, result);
  EXPECT_EQ(result.download(), (std::vector{group_count, group_count * (group_count + 1) / 2}));
}

}  // namespace
}  // namespace kiln
