#undef NDEBUG  // A test here fails an assertion in every build type.

#include <cassert>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <exception>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

TEST(DebugLaunches, AlignArgumentsAsTheirTypesAsk) {
  struct alignas(1024) Wide {
    char first;
  };
  Accelerator gpu = Context().create_accelerator(Backend::debug);
  auto address = gpu.allocate<std::uintptr_t>(1);
  gpu.launch(
      1,
      [](Index1D, const Wide& wide, View<std::uintptr_t> out) {
        out[0] = reinterpret_cast<std::uintptr_t>(&wide);
      },
      Wide{}, address);
  EXPECT_EQ(address.download()[0] % alignof(Wide), 0);
}

[[clang::no_sanitize("integer-divide-by-zero")]] int quotient(int a, int b) { return a / b; }

TEST(DebugBackend, ReportsTheLowestThreadThatDividesByZero) {
  Accelerator gpu = Context().create_accelerator(Backend::debug);
  auto values = gpu.allocate<int>(1000);
  gpu.launch(1000, [view = values.view()](Index1D i) {
    if (i >= 17) view[i] = quotient(i, view[i]);
  });
  EXPECT_THAT([&] { gpu.synchronize(); }, throws<KernelFault>("thread 17", "divided by zero"));
}

TEST(DebugBackendDeathTest, LeavesFailuresOutsideKernelsFatal) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  Accelerator gpu = Context().create_accelerator(Backend::debug);
  gpu.launch(100, [](Index1D) {});
  EXPECT_EXIT(std::abort(), ::testing::KilledBySignal(SIGABRT), "");
  EXPECT_EXIT(std::terminate(), ::testing::KilledBySignal(SIGABRT), "terminate");
  EXPECT_DEATH(assert(gpu.backend() != Backend::debug), "Assertion");
  EXPECT_DEATH(__builtin_trap(), "");
}

}  // namespace
}  // namespace kiln::testing
