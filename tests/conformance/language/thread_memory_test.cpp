// What each thread has to itself: a stack, a heap and its thread_local variables.
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <vector>

#include "support/backends.hpp"

namespace {

using kiln::Index1D;
using kiln::View;
using kiln::testing::throws;
using testing::Each;
using testing::ElementsAre;

class ThreadMemory : public kiln::testing::OnEachBackend {
 protected:
  kiln::Accelerator with(const kiln::AcceleratorOptions& options) {
    return context.create_accelerator(GetParam(), options);
  }
};
KILN_ON_EACH_BACKEND(ThreadMemory);

// NOLINTNEXTLINE(misc-no-recursion)
unsigned descend(unsigned depth) { return depth == 0 ? 1 : (descend(depth - 1) * 3) ^ depth; }
void recurse(Index1D i, View<unsigned> out, unsigned depth) { out[i] = descend(depth); }

void allocate(Index1D i, View<int> out, int count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), static_cast<int>(i));
  out[i] = values[i % count] + values.back();
}

TEST_P(ThreadMemory, AFullStackIsAFaultThatSaysWhatToRaise) {
  auto small = with({.stack_bytes = 256});
  auto out = small.allocate<unsigned>(3);
  small.launch<recurse>(3, out, 10'000'000);
  EXPECT_THAT([&] { small.synchronize(); }, throws<kiln::KernelFault>("stack"));
  small.launch<recurse>(3, out, 5);
  EXPECT_THAT(out.download(), Each(descend(5)));
}

TEST_P(ThreadMemory, AFullHeapIsAFaultThatSaysWhatToRaise) {
  if (GetParam() == kiln::Backend::debug) GTEST_SKIP() << "debug uses the host's heap";
  auto small = with({.heap_bytes = 256});
  auto out = small.allocate<int>(2);
  small.launch<allocate>(2, out, 100);
  EXPECT_THAT([&] { small.synchronize(); }, throws<kiln::KernelFault>("256", "heap_bytes"));

  auto larger = with({.heap_bytes = 1024});
  out = larger.allocate<int>(2);
  larger.launch<allocate>(2, out, 100);
  EXPECT_THAT(out.download(), ElementsAre(99, 102));
}

TEST_P(ThreadMemory, SizesThatCannotBeAreRefused) {
  EXPECT_THAT([&] { with({.heap_bytes = -1}); }, throws<kiln::InvalidArgument>("heap_bytes"));
}

TEST_P(ThreadMemory, ServeMoreIndicesThanRunAtOnce) {
  constexpr int count = 40'000;
  auto out = gpu.allocate<int>(count);
  gpu.launch<allocate>(count, out, 3);
  const std::vector<int> results = out.download();
  for (int i = 0; i < count; ++i) ASSERT_EQ(results[i], 2 * i + i % 3 + 2) << i;
}

struct Counter {
  std::unique_ptr<int> count = std::make_unique<int>(10);
};
thread_local Counter counter;
int next() { return ++*counter.count; }

TEST_P(ThreadMemory, EachIndexStartsItsOwnThreadLocals) {
  auto out = gpu.allocate<int>(100);
  gpu.launch(100, [out = out.view()](Index1D i) {
    next();
    out[i] = next();
  });
  EXPECT_THAT(out.download(), Each(12));
}

TEST_P(ThreadMemory, LastsAcrossBarriers) {
  KILN_NEEDS(kiln::Feature::barriers);
  auto out = gpu.allocate<int>(64);
  gpu.launch(kiln::Groups{2, 32}, [out = out.view()] {
    const int own = kiln::group::index().x;
    for (int k = 0; k < own; ++k) next();
    kiln::group::barrier();
    out[kiln::grid::index().x * 32 + own] = next() - own;
  });
  EXPECT_THAT(out.download(), Each(11));
}

int twice(int x) { return 2 * x; }
int negated(int x) { return -x; }
int drawn(int x) { return x + std::rand(); }  // NOLINT(cert-msc30-c, cert-msc50-cpp)
int lane(int x) { return x + kiln::warp::lane(); }
void apply(Index1D i, View<int> values, int (*function)(int)) { values[i] = function(values[i]); }

using IndirectCalls = kiln::testing::OnEachBackend;
KILN_ON_EACH_BACKEND(IndirectCalls);

TEST_P(IndirectCalls, GoThroughPointersThatTheHostTook) {
  auto values = gpu.upload(std::vector{1, 2});
  gpu.launch<apply>(2, values, &twice);
  gpu.launch<apply>(1, values, &negated);
  EXPECT_THAT(values.download(), ElementsAre(-2, 4));
}

TEST_P(IndirectCalls, FaultAtATargetThatBreaksARule) {
  if (GetParam() == kiln::Backend::debug) GTEST_SKIP() << "debug can call what the host can";
  auto values = gpu.upload(std::vector{1, 2});
  gpu.launch<apply>(2, values, &drawn);
  EXPECT_THAT([&] { gpu.synchronize(); }, throws<kiln::KernelFault>("drawn", "rand"));
  gpu.launch<apply>(2, values, &lane);
  EXPECT_THAT([&] { gpu.synchronize(); }, throws<kiln::KernelFault>("lane", "over an extent"));
}

}  // namespace
