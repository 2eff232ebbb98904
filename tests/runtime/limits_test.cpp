// The limits of docs/limits.md that no other test meets. Past one, the refusal is typed and harms
// no later kernel.
#include <array>
#include <cstring>
#include <memory>
#include <numeric>
#include <set>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

class Limits : public OnEachBackend {
 protected:
  void TearDown() override {
    auto out = gpu.allocate<int>(1);
    gpu.launch(1, [](Index1D i, View<int> to) { to[i] = 7; }, out);
    EXPECT_EQ(out.download()[0], 7);
  }
};
KILN_ON_EACH_BACKEND(Limits);

template <std::size_t count>
void use_local_array(View<unsigned> numbers) {
  volatile unsigned local[count];
  local[numbers[0]] = 5;
  numbers[1] = local[numbers[0]];
}

template <std::size_t count>
void use_local_array_at(Index1D /*i*/, View<unsigned> numbers) {
  use_local_array<count>(numbers);
}

TEST_P(Limits, OfLocalMemoryAreRefusedUnlessItIsOnTheHeap) {
  constexpr std::size_t count = 5 << 20;
  auto numbers = gpu.upload<unsigned>({count - 1, 0});
  const auto over_extent = [&] { gpu.launch<use_local_array_at<count>>(1, numbers); };
  const auto over_groups = [&] { gpu.launch<use_local_array<count>>(Groups{}, numbers); };
  if (GetParam() == Backend::cpu || GetParam() == Backend::wasm || GetParam() == Backend::webgpu) {
    over_extent();
    over_groups();
    EXPECT_EQ(numbers.download()[1], 5);
  } else {
    const auto is_refused =
        throws<UnsupportedFeature>("use_local_array", "20971520 bytes", "buffer");
    EXPECT_THAT(over_extent, is_refused);
    EXPECT_THAT(over_groups, is_refused);
  }
}

TEST_P(Limits, LeaveAGroupOnDebugAsMuchLocalMemoryAsOnCuda) {
  if (GetParam() != Backend::debug && GetParam() != Backend::cuda) {
    GTEST_SKIP() << "this back end has another limit";
  }
  auto numbers = gpu.upload<unsigned>({0, 0});
  gpu.launch<use_local_array<(16 << 10)>>(Groups{}, numbers);
  EXPECT_EQ(numbers.download()[1], 5);
  EXPECT_THAT([&] { gpu.launch<use_local_array<(129 << 10)>>(Groups{}, numbers); },
              throws<UnsupportedFeature>("528384 bytes", "524288"));
}

/// Has 2^depth leaves, of which it usually visits one.
template <int depth>
[[gnu::noinline]] unsigned descend(unsigned x) {
  if constexpr (depth == 0) {
    return x * x + 1;
  } else {
    const unsigned first = descend<depth - 1>(x + 1);
    return first == x ? descend<depth - 1>(3 * x) : first + 3;
  }
}

void descend_far(Index1D i, View<unsigned> numbers) { numbers[i] = descend<40>(numbers[i]); }

TEST_P(Limits, OfSizeCountEachCallWhereADriverInlines) {
  auto numbers = gpu.upload({1234U});
  if (std::set{Backend::opencl, Backend::webgpu, Backend::webgl}.contains(GetParam())) {
    EXPECT_THAT([&] { gpu.launch<descend_far>(1, numbers); },
                throws<UnsupportedFeature>("descend_far", "once its calls are inlined"));
  } else {
    gpu.launch<descend_far>(1, numbers);
    EXPECT_EQ(numbers.download()[0], descend<40>(1234));
  }
}

using Table = std::array<int, 1 << 16>;

TEST_P(Limits, AreNotSetForArguments) {
  const auto table = std::make_unique<Table>();
  std::iota(table->begin(), table->end(), 0);
  auto numbers = gpu.upload({0, 40'000, 65'535});
  gpu.launch(
      3, [](Index1D i, const Table& all, View<int> at) { at[i] = all[at[i]] + 1; }, *table,
      numbers);
  EXPECT_THAT(numbers.download(), ::testing::ElementsAre(1, 40'001, 65'536));

  // The C library reads them where they are. A copy for each thread would pass some limits.
  const auto compare = [](Index1D i, const Table& all, View<int> at) {
    int first = 0;
    std::memcpy(&first, &all[i + 5], at[0] * sizeof first);
    at[i + 1] = first + (std::memcmp(&all[i], &all[1], at[0] * sizeof first) == 0 ? 10 : 0);
  };
  gpu.launch(2, compare, *table, numbers);
  EXPECT_THAT(numbers.download(), ::testing::ElementsAre(1, 5, 16));
}

}  // namespace
}  // namespace kiln::testing
