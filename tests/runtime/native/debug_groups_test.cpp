// What only the debug back end does for launches of groups.
#include <cmath>

#include "support/backends.hpp"
#include "support/scoped_variable.hpp"

namespace kiln {
namespace {

using testing::ScopedVariable;
using testing::throws;

class DebugGroups : public ::testing::Test {
 protected:
  Context context;
  Accelerator gpu = context.create_accelerator(Backend::debug, {.debug_warp_size = 4});
  Buffer<int> out = gpu.allocate<int>(16);

  template <auto kernel>
  void run() {
    gpu.launch<kernel>(Groups{.count = 2, .size = 8}, out);
    gpu.synchronize();
  }
};

void part_at_barriers(View<int> out) {
  if (grid::global_index().x < 13) {  // NOLINT(bugprone-branch-clone): two barriers.
    group::barrier();
  } else {
    group::barrier();
  }
  out[grid::global_index().x] = 1;
}

void part_at_votes(View<int> out) {
  out[0] = static_cast<int>(warp::lane() < 2 ? warp::ballot(true) : warp::ballot(false));
}

void skip_a_shuffle(View<int> out) {
  if (warp::lane() == 0) out[grid::global_index().x] = warp::shuffle(1, 1);
  group::barrier();
}

void count_lanes(View<int> out) {
  out[grid::global_index().x] = static_cast<int>(warp::ballot(true));
}

TEST_F(DebugGroups, ReportsThreadsAtDifferentBarriers) {
  EXPECT_THAT(
      [&] { run<part_at_barriers>(); },
      throws<KernelFault>("part_at_barriers", "thread 12 and thread 13", "different barriers"));
  EXPECT_EQ(out.download(), (std::vector{1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0}));
  run<count_lanes>();
  EXPECT_EQ(out.download(), std::vector(16, 0b1111));
}

TEST_F(DebugGroups, ReportsLanesThatPart) {
  EXPECT_THAT([&] { run<part_at_votes>(); },
              throws<KernelFault>("thread 0 and thread 2", "different warp operations"));
  EXPECT_THAT([&] { run<skip_a_shuffle>(); },
              throws<KernelFault>("thread 0 and thread 1", "a barrier and a warp operation"));
}

void read_fresh_memory(View<int> out) {
  auto fresh = shared_array<float, 8>();
  out[grid::global_index().x] = std::isnan(fresh[group::linear_index()]) ? 1 : 0;
  fresh[group::linear_index()] = 0;
}

TEST_F(DebugGroups, PoisonsSharedMemoryForEachGroup) {
  run<read_fresh_memory>();
  EXPECT_EQ(out.download(), std::vector(16, 1));
}

TEST_F(DebugGroups, TakesItsWarpSizeFromTheOptionOrElseTheVariable) {
  const auto size_with = [&](std::optional<int> option) {
    const Accelerator opened =
        context.create_accelerator(Backend::debug, {.debug_warp_size = option});
    return opened.device().properties().warp_size;
  };
  {
    const ScopedVariable unset("KILN_DEBUG_WARP_SIZE", nullptr);
    EXPECT_EQ(size_with({}), 32);
  }
  const ScopedVariable good("KILN_DEBUG_WARP_SIZE", "64");
  EXPECT_EQ(size_with({}), 64);
  EXPECT_EQ(size_with(1), 1);
  for (const int size : {0, -8, 24, 128}) {
    EXPECT_THAT([&] { size_with(size); }, throws<InvalidArgument>("power of two"));
  }
  const ScopedVariable bad("KILN_DEBUG_WARP_SIZE", "wide");
  EXPECT_THAT([&] { size_with({}); }, throws<InvalidArgument>("KILN_DEBUG_WARP_SIZE is 'wide'"));
}

TEST_F(DebugGroups, HostCodeHasNoGroup) {
  EXPECT_THAT([] { group::barrier(); }, throws<InvalidArgument>("kiln::Groups"));
}

}  // namespace
}  // namespace kiln
