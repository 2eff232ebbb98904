// Atomics where a GPU's own instructions are not enough.

#include <array>
#include <cstdint>
#include <limits>

#include "conformance/maths/samples.hpp"
#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

class AtomicPlaces : public OnEachBackend {
  void SetUp() override { KILN_NEEDS(Feature::atomics); }
};
KILN_ON_EACH_BACKEND(AtomicPlaces);

template <class T>
void update_anywhere(View<T> cells, View<std::array<T, 2>> results) {
  const int thread = group::index().x;
  T own = 0;
  T* const shared = shared_array<T, 1>().data();
  T& cell = *(thread == 0 ? &own : thread == 1 ? shared : cells.data());
  cell = 1;
  T seen = atomic::exchange(cell, 5);             // 1
  seen += atomic::add(cell, 4);                   // 5
  seen += atomic::min(cell, 7);                   // 9
  seen += atomic::max(cell, 8);                   // 7
  seen += atomic::compare_exchange(cell, 3, 0);   // 8
  seen += atomic::compare_exchange(cell, 8, 20);  // 8
  atomic::add(cell, 2);
  results[thread] = {seen, std::atomic_ref(cell).load()};
}

template <class T>
void expect_updates(Accelerator& gpu) {
  auto cells = gpu.allocate<T>(1);
  auto results = gpu.allocate<std::array<T, 2>>(3);
  gpu.launch<update_anywhere<T>>(Groups{.count = 1, .size = 3}, cells, results);
  EXPECT_THAT(results.download(), Each(ElementsAre(38, 22)));
}

TEST_P(AtomicPlaces, MayBeChosenAtRunTime) {
  expect_updates<std::int32_t>(gpu);
  expect_updates<float>(gpu);
}

TEST_P(AtomicPlaces, OfWideNumbersMayBeChosenAtRunTime) {
  KILN_NEEDS(Feature::atomics_64);
  expect_updates<std::uint64_t>(gpu);
  expect_updates<double>(gpu);
}

TEST_P(AtomicPlaces, KeepSubnormalSums) {
  if (is_shader(GetParam())) GTEST_SKIP() << "shaders may count a subnormal float as zero";
  constexpr float least = std::numeric_limits<float>::denorm_min();
  auto sum = gpu.allocate<float>(1);
  gpu.launch(
      1000,
      [](int i, View<float> total, float step) { atomic::add(total[0], i % 2 == 0 ? step : 0); },
      sum, least);
  EXPECT_THAT(sum.download(), ElementsAre(500 * least));
}

}  // namespace
}  // namespace kiln::testing
