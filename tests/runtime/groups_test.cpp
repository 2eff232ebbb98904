// Launches over Groups: their forms, their limits and their faults.

#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

class GroupLaunches : public OnEachBackend {
 protected:
  const DeviceProperties& device() const { return gpu.device().properties(); }
};
KILN_ON_EACH_BACKEND(GroupLaunches);

void number(int first, View<int> out) {
  const std::int64_t place = grid::global_linear_index();
  out[place] = first + static_cast<int>(place);
}

std::vector<int> counting(int first, std::size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

struct Adder {
  int step;
  void operator()(View<int> out) const { out[grid::global_index().x] += step; }
};

TEST_P(GroupLaunches, TakeEveryKindOfKernel) {
  auto out = gpu.allocate<int>(6);
  const Groups groups{.count = out.size() / 3, .size = std::size_t{3}};
  gpu.launch<number>(groups, 1, out);
  gpu.launch(groups, Adder{10}, out);
  gpu.launch(groups, [view = out.view()] { view[grid::global_index().x] += 100; });
  gpu.launch(groups, [](auto view) { view[grid::global_index().x] += 1000; }, out);
  gpu.load(Adder{10'000})(groups, out);
  EXPECT_EQ(out.download(), counting(11'111, 6));
}

TEST_P(GroupLaunches, MixRanks) {
  auto out = gpu.allocate<int>(120);
  const auto kernel = gpu.load<number>();
  int first = 0;
  for (const Groups& groups :
       {Groups{.count = Index3D{2, 3, 4}, .size = 5}, Groups{.count = 4, .size = Index3D{5, 2, 3}},
        Groups{.count = {3, 2}, .size = Index2D{1, 20}}}) {
    kernel(groups, ++first, out);
    EXPECT_EQ(out.download(), counting(first, 120));
  }
}

TEST_P(GroupLaunches, CountGroupsPastTheHardwaresLimit) {
  constexpr int many = 70'000;
  for (const Index3D count : {Index3D{2, many, 1}, Index3D{1, 2, many}}) {
    auto out = gpu.allocate<int>(count.size());
    gpu.launch(Groups{.count = count, .size = 1}, [count, view = out.view()] {
      const std::int64_t place = grid::global_linear_index();
      view[place] = grid::size() == count ? static_cast<int>(place) : -1;
    });
    EXPECT_EQ(out.download(), counting(0, out.size()));
  }
}

TEST_P(GroupLaunches, DoNothingWithoutGroups) {
  auto out = gpu.allocate<int>(4);
  gpu.launch<number>(Groups{.count = 0, .size = 4}, 1, out);
  gpu.launch<number>(Groups{.count = {3, 0}, .size = 4}, 1, out);
  EXPECT_THAT(out.download(), Each(0));
}

TEST_P(GroupLaunches, RefuseImpossibleShapes) {
  const auto launching = [&](Groups groups) {
    return [this, groups] { gpu.launch<number>(groups, 0, View<int>()); };
  };
  const int most = device().max_group_size;
  EXPECT_THAT(launching({.count = -2, .size = 1}), throws<InvalidArgument>("number", "-2"));
  EXPECT_THAT(launching({.count = std::int64_t{1} << 31, .size = 1}),
              throws<InvalidArgument>("2^31"));
  EXPECT_THAT(launching({.count = {1 << 30, 1 << 30, 1 << 30}, .size = 1}),
              throws<InvalidArgument>("2^63"));
  EXPECT_THAT(launching({.count = 1, .size = 0}), throws<InvalidArgument>("at least one thread"));
  EXPECT_THAT(launching({.count = 0, .size = {4, -1}}), throws<InvalidArgument>("4 x -1"));
  EXPECT_THAT(launching({.count = 1, .size = {most, 2}}),
              throws<InvalidArgument>("too large", std::to_string(most)));
  EXPECT_THAT(launching({.count = 1, .size = 1, .shared_bytes = -8}),
              throws<InvalidArgument>("-8"));
  if (GetParam() == Backend::cuda) {
    EXPECT_THAT(launching({.count = 1, .size = {1, 1, 65}}), throws<InvalidArgument>("64 along z"));
  }
}

constexpr int array_bytes = 100;

/// Fills an array and all dynamic shared memory, and counts the bytes that another thread finds.
void fill_shared(View<int> found) {
  const auto array = shared_array<std::uint8_t, array_bytes>();
  const auto rest = dynamic_shared<std::uint8_t>();
  const int thread = group::index().x;
  const int threads = group::size().x;
  for (int i = thread; i < array.size(); i += threads) array[i] = 1;
  for (int i = thread; i < rest.size(); i += threads) rest[i] = 2;
  group::barrier();
  for (int i = threads - 1 - thread; i < array.size(); i += threads) {
    atomic::add(found[0], array[i] == 1 ? 1 : 0);
  }
  for (int i = threads - 1 - thread; i < rest.size(); i += threads) {
    atomic::add(found[1], rest[i] == 2 ? 1 : 0);
  }
}

TEST_P(GroupLaunches, HaveAllTheSharedMemoryOfTheDevice) {
  KILN_NEEDS(Feature::shared_memory);
  constexpr int padded_array_bytes = 112;
  const auto room = static_cast<int>(device().shared_bytes_per_group) - padded_array_bytes;
  for (const int bytes : {0, 5, room - 3, room}) {
    auto found = gpu.allocate<int>(2);
    gpu.launch<fill_shared>(Groups{.count = 2, .size = 64, .shared_bytes = bytes}, found);
    EXPECT_THAT(found.download(), ElementsAre(2 * array_bytes, 2 * bytes));
  }
  EXPECT_THAT([&] { gpu.launch<fill_shared>(Groups{.shared_bytes = room + 1}, View<int>()); },
              throws<InvalidArgument>("shared memory", "100 in shared arrays",
                                      std::to_string(device().shared_bytes_per_group)));
}

TEST_P(GroupLaunches, ShowTheirSource) {
  KILN_NEEDS(Feature::shared_memory);
  const auto kernel = gpu.load<fill_shared>();
  EXPECT_NE(kernel.source(), "");
  auto found = gpu.allocate<int>(2);
  const Groups groups{.count = 1, .size = 8, .shared_bytes = 24};
  const std::string expected = kernel.source(groups, found);
  EXPECT_THAT(found.download(), Each(0));
  kernel(groups, found);
  EXPECT_EQ(kernel.source(), expected);
}

TEST_P(GroupLaunches, ShowTheirSourceThoughAnArgumentLooksLikeAnIndex) {
  const auto kernel = gpu.load<number>();
  EXPECT_NE(kernel.source(), "");
  auto out = gpu.allocate<int>(3);
  const Groups groups{.count = 1, .size = 3};
  kernel(groups, 0, out);
  EXPECT_EQ(kernel.source(), kernel.source(groups, 0, out));
}

void abort_between_barriers(View<int> counts) {
  const Index3D place = grid::global_index();
  group::barrier();
  if (place.x == 13 && place.y == 6) std::abort();
  const int survivors = group::barrier_count(true);
  if (group::linear_index() == 0) counts[grid::index().y * 2 + grid::index().x] = survivors;
}

TEST_P(GroupLaunches, ReportAFaultByItsGlobalIndex) {
  KILN_NEEDS(Feature::barriers);
  auto counts = gpu.allocate<int>(4);
  gpu.launch<abort_between_barriers>(Groups{.count = {2, 2}, .size = {10, 4}}, counts);
  EXPECT_THAT([&] { gpu.synchronize(); },
              throws<KernelFault>("abort_between_barriers", "thread (13, 6)"));
  EXPECT_THAT(counts.download(), ElementsAre(40, 40, 40, 39));
}

}  // namespace
}  // namespace kiln::testing
