#undef NDEBUG  // Kernels here fail assertions in every build type.

#include <array>
#include <cassert>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <string>

#include "support/backends.hpp"
#include "support/scoped_variable.hpp"

// Outside kiln's namespace, since a fault names the nearest line that is the user's.
namespace {
constexpr int line_of_store = __LINE__ + 1;
void mark(kiln::Index2D cell, kiln::View2D<int> out) { out[cell] = 1; }
}  // namespace

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;

class Faults : public OnEachBackend {
 protected:
  auto waiting() {
    return [this] { gpu.synchronize(); };
  }
};
KILN_ON_EACH_BACKEND(Faults);

enum class Way : std::uint8_t {
  none,
  raise,
  look_up,
  through_noexcept,
  assertion,
  abort,
  terminate,
  trap
};

// NOLINTNEXTLINE(bugprone-exception-escape): that is the fault.
void raise_through_noexcept(int i) noexcept { static_cast<void>(std::array<int, 1>{}.at(i)); }

void fail_in_thread_two(Index1D i, View<int> done, Way way) {
  if (i == 2) {
    switch (way) {
      case Way::none: break;
      case Way::raise: throw std::runtime_error("two");
      case Way::look_up: done[0] = std::array<int, 1>{}.at(i); break;
      case Way::through_noexcept: raise_through_noexcept(i); break;
      case Way::assertion: assert(i != 2); break;
      case Way::abort: std::abort();
      case Way::terminate: std::terminate();
      case Way::trap: __builtin_trap();
    }
  }
  done[i] = 1;
}

TEST_P(Faults, EndOneThreadAndAreReportedOnce) {
  for (const Way way : {Way::raise, Way::look_up, Way::through_noexcept, Way::assertion, Way::abort,
                        Way::terminate, Way::trap}) {
    SCOPED_TRACE(static_cast<int>(way));
    auto done = gpu.allocate<int>(4);
    gpu.launch<fail_in_thread_two>(4, done, way);
    EXPECT_THAT(waiting(), throws<KernelFault>("fail_in_thread_two", "thread 2"));
    EXPECT_THAT(done.download(), ElementsAre(1, 1, 0, 1));
    EXPECT_EQ(std::current_exception(), nullptr);
    EXPECT_EQ(std::uncaught_exceptions(), 0);
  }
}

TEST_P(Faults, ReachADownloadAfterLaterLaunches) {
  auto done = gpu.allocate<int>(4);
  gpu.launch<fail_in_thread_two>(4, done, Way::assertion);
  gpu.launch(1, [view = done.view()](Index1D i) { view[i] = 7; });
  EXPECT_THAT([&] { return done.download(); },
              throws<KernelFault>("fail_in_thread_two", "i != 2", "fault_test.cpp"));
  EXPECT_THAT(done.download(), ElementsAre(7, 1, 0, 1));
}

TEST_P(Faults, StayWithTheirAccelerator) {
  auto done = gpu.allocate<int>(4);
  gpu.launch<fail_in_thread_two>(4, done, Way::abort);
  EXPECT_NO_THROW(context.create_accelerator(GetParam()).synchronize());
  EXPECT_THAT(waiting(), throws<KernelFault>());
}

TEST_P(Faults, OfALaunchInACatchBlockLeaveItsExceptionAlone) {
  auto done = gpu.allocate<int>(4);
  try {
    throw std::logic_error("the host's");
  } catch (const std::logic_error&) {
    const std::exception_ptr hosts = std::current_exception();
    for (const Way way : {Way::terminate, Way::through_noexcept}) {
      gpu.launch<fail_in_thread_two>(4, done, way);
      EXPECT_THAT(waiting(), throws<KernelFault>("thread 2"));
      EXPECT_EQ(std::current_exception(), hosts);
    }
  }
}

TEST_P(Faults, InCheckedModeNameTheLineThreadAndIndex) {
  gpu = context.create_accelerator(GetParam(), {.checked = true});
  auto matrix = gpu.allocate<int>({2, 2});
  gpu.launch<mark>(Index2D{1, 2}, matrix.view().subview({0, 0}, {2, 1}));
  EXPECT_THAT(waiting(),
              throws<KernelFault>("mark", "thread (0, 1)", "y = 1 is outside a view of 1 rows",
                                  "fault_test.cpp:" + std::to_string(line_of_store)));
  EXPECT_THAT(matrix.download(), ElementsAre(1, 0, 0, 0));
}

TEST_P(Faults, InCheckedModeIncludeArithmeticThatDevicesDisagreeOn) {
  Accelerator checked = context.create_accelerator(GetParam(), {.checked = true});
  auto out = checked.allocate<int>(3);
  const auto compute = [&](int dividend, int divisor, float number) {
    return [&, dividend, divisor, number] {
      checked.launch(1, [=, all = out.view()](Index1D) {
        all[0] = dividend / divisor;
        all[1] = static_cast<int>(number);
        if (number < 256 && number > -1) all[2] = static_cast<std::uint8_t>(number);
      });
      checked.synchronize();
    };
  };
  EXPECT_THAT(compute(7, 0, 0), throws<KernelFault>("divided by zero"));
  EXPECT_THAT(compute(INT32_MIN, -1, 0), throws<KernelFault>("overflowed"));
  for (const float number : {-0x1p31F, 0x1p31F - 128, -0.9F, 255.9F})
    compute(INT32_MIN, 1, number)();
  if (GetParam() == Backend::debug) return;  // The host's own conversion tells nobody.
  for (const float number : {0x1p31F, -0x1p31F - 256, __builtin_nanf("")}) {
    EXPECT_THAT(compute(7, 1, number), throws<KernelFault>("cannot hold it", "fault_test.cpp"));
  }
}

TEST_P(Faults, AreCheckedForWhenTheEnvironmentSays) {
  const ScopedVariable check("KILN_CHECK", "1");
  gpu = context.create_accelerator(GetParam());
  auto values = gpu.allocate<int>(8);
  gpu.launch(1, [view = values.view().subview(4)](Index1D i) { view[i - 1] = 1; });
  EXPECT_THAT(waiting(), throws<KernelFault>("index -1", "4 elements"));
}

}  // namespace
}  // namespace kiln::testing
