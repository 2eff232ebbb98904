#include "backends/opencl/driver.hpp"

#include <gmock/gmock.h>

#include <optional>
#include <utility>

#include "backends/engine_test.hpp"
#include "backends/opencl/memory.hpp"
#include "backends/opencl/program.hpp"
#include "backends/opencl/queue.hpp"
#include "kiln/error.hpp"
#include "os/process.hpp"
#include "support/scoped_variable.hpp"
#include "targets/opencl/pipeline.hpp"

namespace kiln::opencl {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(OpenClDriver, NeedsALoader) {
  EXPECT_THAT([] { make_driver("libOpenCL-absent.so"); },
              ThrowsMessage<BackendUnavailable>(HasSubstr("libOpenCL-absent.so")));
  EXPECT_THAT([] { make_driver(MISMATCHED_CPU_MODULE); },
              ThrowsMessage<BackendUnavailable>(HasSubstr("has no clGetPlatformIDs")));
}

TEST(OpenClDriver, ABrokenPlatformOrDeviceCostsOnlyItself) {
  const auto driver = make_driver(MOCK_OPENCL_LOADER);
  const std::vector<Device> devices = driver->devices();
  ASSERT_EQ(devices.size(), 2);
  EXPECT_EQ(devices[0].name(), "modest");
  EXPECT_EQ(devices[0].properties().kind, DeviceKind::gpu);
  EXPECT_THAT(devices[0].properties().missing_features,
              ElementsAre(Feature::atomics_64, Feature::doubles));
  EXPECT_THAT([&] { driver->open(0); },
              ThrowsMessage<DeviceError>(HasSubstr("CL_DEVICE_NOT_AVAILABLE")));
}

TEST(OpenClDriver, AnEmulatedAcceleratorIsSoftware) {
  EXPECT_EQ(make_driver(MOCK_OPENCL_LOADER)->devices().at(1).properties().kind,
            DeviceKind::software);
}

TEST(OpenClDriver, SaysWhatWasWrongWithEachIfNoneIsLeft) {
  const testing::ScopedVariable variable("MOCK_HAS_NO_GOOD_DEVICE", "1");
  EXPECT_THAT(
      [] { make_driver(MOCK_OPENCL_LOADER); },
      ThrowsMessage<BackendUnavailable>(AllOf(
          HasSubstr("CL_OUT_OF_RESOURCES"), HasSubstr("CL_INVALID_DEVICE"),
          HasSubstr("older than OpenCL C 1.2"), HasSubstr("tiny rounds floats towards zero"))));
}

/// A real device, whose driver a test makes fail one function.
class OpenClFault : public ::testing::Test {
 protected:
  void SetUp() override {
    try {
      device_ = find_devices(api_.emplace("libOpenCL.so.1")).front();
    } catch (const BackendUnavailable& error) {
      ASSERT_NE(os::environment_variable("CI"), "true") << error.what();
      GTEST_SKIP() << error.what();
    }
  }

  template <cl_int status, class... Parameters>
  DeviceContext failing(cl_int (*Api::*function)(Parameters...)) const {
    Api broken = *api_;  // NOLINT(bugprone-unchecked-optional-access): SetUp has filled it
    broken.*function = [](Parameters...) { return status; };
    return {broken, device_};
  }

  /// Only the first wait fails, so the device is not lost.
  template <cl_int status>
  DeviceContext failing_one_wait() const {
    Api broken = *api_;  // NOLINT(bugprone-unchecked-optional-access): SetUp has filled it
    static cl_int next;
    next = status;
    broken.clFinish = [](cl_command_queue) { return std::exchange(next, CL_SUCCESS); };
    return {broken, device_};
  }

  DeviceContext with_killed_commands() const {
    Api broken = *api_;  // NOLINT(bugprone-unchecked-optional-access): SetUp has filled it
    broken.clGetEventInfo = [](cl_event, cl_event_info, std::size_t, void* state, std::size_t*) {
      *static_cast<cl_int*>(state) = CL_OUT_OF_RESOURCES;
      return CL_SUCCESS;
    };
    return {broken, device_};
  }

 private:
  std::optional<Api> api_;
  DeviceInfo device_;
};

TEST_F(OpenClFault, AnAllocationThatFailsAtItsFirstUseIsOutOfMemory) {
  auto full = failing<CL_MEM_OBJECT_ALLOCATION_FAILURE>(&Api::clEnqueueMigrateMemObjects);
  EXPECT_THAT([&] { allocate(full, 1000); }, ThrowsMessage<OutOfMemory>(HasSubstr("1000 bytes")));
  auto late = failing_one_wait<CL_OUT_OF_RESOURCES>();
  EXPECT_THAT([&] { allocate(late, 1000); }, ThrowsMessage<OutOfMemory>(HasSubstr("1000 bytes")));
}

TEST_F(OpenClFault, WorkThatFailsIsAnErrorAtEitherKindOfWait) {
  const auto finish = failing_one_wait<CL_OUT_OF_RESOURCES>();
  EXPECT_THAT([&] { make_queue(finish)->wait(); },
              ThrowsMessage<DeviceError>(HasSubstr("device failed: CL_OUT_OF_RESOURCES")));
  const auto event = failing<CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST>(&Api::clWaitForEvents);
  EXPECT_THAT([&] { make_queue(event)->mark()->wait(); },
              ThrowsMessage<DeviceError>(HasSubstr("checked mode")));
}

TEST_F(OpenClFault, ACommandThatIsKilledIsAnErrorThoughTheWaitSucceeds) {
  auto context = with_killed_commands();
  const auto memory = allocate(context, 4);
  const auto queue = make_queue(context);
  const auto is_killed = ThrowsMessage<DeviceError>(HasSubstr("failed: CL_OUT_OF_RESOURCES"));
  const auto before = queue->mark();
  queue->zero(*memory, 0, 4);
  const auto after = queue->mark();
  EXPECT_NO_THROW(before->wait());
  EXPECT_THAT([&] { after->wait(); }, is_killed);
  queue->zero(*memory, 0, 4);
  EXPECT_THAT([&] { queue->wait(); }, is_killed);
  EXPECT_NO_THROW(queue->wait());
}

TEST_F(OpenClFault, ADeviceWhoseQueuesAllFailIsLost) {
  auto lost = failing<CL_INVALID_COMMAND_QUEUE>(&Api::clFinish);  // As NVIDIA's driver does.
  const auto is_lost =
      ThrowsMessage<DeviceLost>(AllOf(HasSubstr("new accelerator"), HasSubstr("checked mode")));
  EXPECT_THAT([&] { make_queue(lost)->wait(); }, is_lost);
  EXPECT_THAT([&] { allocate(lost, 1000); }, is_lost);
  EXPECT_THAT([&] { lost.check(CL_OUT_OF_RESOURCES, "copy memory"); }, is_lost);
}

TEST_F(OpenClFault, AGroupTooLargeForItsKernelIsUnsupported) {
  const auto context = failing<CL_INVALID_WORK_GROUP_SIZE>(&Api::clEnqueueNDRangeKernel);
  const testing::TestKernel code(testing::kernel_module("ret"));
  const BuiltKernel kernel(context, code.compiled_for(context.device.target), "");
  testing::Words arguments((code.header_offset + sizeof(LaunchHeader)) / 8);
  const runtime::Launch launch{kernel,
                               {1, 1, 1},
                               code.group,
                               std::as_writable_bytes(std::span(arguments)),
                               code.header_offset};
  EXPECT_THAT([&] { make_queue(context)->launch(launch); },
              ThrowsMessage<UnsupportedFeature>(HasSubstr("groups of 256 threads")));
}

}  // namespace
}  // namespace kiln::opencl
