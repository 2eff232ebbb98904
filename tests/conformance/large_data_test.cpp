// What would stall a shader compiler if it were spelt out: large tables and arrays, and many views.
#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using LargeData = OnEachBackend;
KILN_ON_EACH_BACKEND(LargeData);

using Table = std::array<std::uint32_t, 20'000>;

void look_up(Index1D i, char offset, Table table, View<std::uint32_t> out) {
  out[i] = table[i * 977 % table.size()] + offset;
}

TEST_P(LargeData, ATableIsPassedByValue) {
  static Table table;
  std::iota(table.begin(), table.end(), 100);
  auto out = gpu.allocate<std::uint32_t>(64);
  gpu.launch<look_up>(64, char{3}, table, out);
  const std::vector<std::uint32_t> found = out.download();
  for (int i = 0; i < 64; ++i) EXPECT_EQ(found[i], i * 977 % table.size() + 103);
}

void change_own_copy(Index1D i, std::array<int, 80> table, View<int> out) {
  table[i % 80] = -1;
  out[i] = table[i % 80] + table[(i + 1) % 80];
}

TEST_P(LargeData, AThreadChangesOnlyItsOwnCopyOfATable) {
  std::array<int, 80> table{};
  std::iota(table.begin(), table.end(), 0);
  auto out = gpu.allocate<int>(200);
  gpu.launch<change_own_copy>(200, table, out);
  const std::vector<int> found = out.download();
  for (int i = 0; i < 200; ++i) EXPECT_EQ(found[i], (i + 1) % 80 - 1);
}

[[gnu::noinline]] void put(std::uint16_t* array, int at, int value) { array[at] = value; }

/// Uses a few places all over an array of 2 * size bytes.
template <int size>
int through_array(int seed, int step) {
  std::uint16_t kept[size];
  for (int j = 0; j < 5; ++j) put(kept, (seed + j * step) % size, seed + j);
  int mixed = 0;
  for (int j = 4; j >= 0; --j) mixed = mixed * 3 + kept[(seed + j * step) % size];
  return mixed;
}

TEST_P(LargeData, EachThreadHasItsOwnLargeArray) {
  if (GetParam() == Backend::webgl) GTEST_SKIP() << "its local arrays are the driver's own";
  // On webgpu that is more than its scratch holds at once.
  constexpr int size = 20'000;
  auto out = gpu.allocate<int>(Index3D{67, 21, 3});
  gpu.launch(
      out.extent(),
      [](Index3D i, View3D<int> to, int step) {
        to[i] = through_array<size>(i.x + 67 * (i.y + 21 * i.z), step);
      },
      out, 3001);
  const std::vector<int> found = out.download();
  for (int i = 0; i < std::ssize(found); ++i)
    ASSERT_EQ(found[i], through_array<size>(i, 3001)) << i;
}

void exchange_through_array(View<int> out, int step) {
  const View<int> shared = shared_array<int, 32>();
  const int thread = group::index().x;
  const int first = 32 * (grid::index().x + grid::size().x * grid::index().y);
  shared[thread] = through_array<5000>(first + thread, step);
  group::barrier();
  out[first + thread] = shared[31 - thread];
}

TEST_P(LargeData, SoHasEachThreadOfAGroup) {
  KILN_NEEDS(Feature::barriers);
  auto out = gpu.allocate<int>(32 * 30 * 17);
  gpu.launch<exchange_through_array>(Groups{{30, 17}, 32}, out, 901);
  const std::vector<int> found = out.download();
  for (int i = 0; i < std::ssize(found); ++i)
    ASSERT_EQ(found[i], through_array<5000>(i ^ 31, 901)) << i;
}

constexpr int frame_count = 44;
struct Frames {
  std::array<View<const int>, frame_count> history;
  View<int> blended;
};

void blend(Index1D i, Frames frames) {
  frames.blended[i] = frames.history[i % frame_count][1] + 100 * frames.history[i / 3][i];
}

TEST_P(LargeData, AViewIsPickedFromDozens) {
  std::vector<Buffer<int>> buffers;
  auto out = gpu.allocate<int>(100);
  Frames frames{{}, out};
  for (int k = 0; k < frame_count; ++k) {
    frames.history[k] = buffers.emplace_back(gpu.upload(std::vector(100, k)));
  }
  gpu.launch<blend>(100, frames);
  const std::vector<int> found = out.download();
  for (int i = 0; i < 100; ++i) EXPECT_EQ(found[i], i % frame_count + 100 * (i / 3));
  EXPECT_THAT(buffers[7].download(), ::testing::Each(7));
}

}  // namespace
}  // namespace kiln::testing
