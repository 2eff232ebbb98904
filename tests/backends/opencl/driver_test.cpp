#include "backends/opencl/driver.hpp"

#include <gmock/gmock.h>

#include "kiln/error.hpp"
#include "support/scoped_variable.hpp"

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
  ASSERT_EQ(devices.size(), 1);
  EXPECT_EQ(devices[0].name(), "modest");
  EXPECT_EQ(devices[0].properties().kind, DeviceKind::gpu);
  EXPECT_THAT(devices[0].properties().missing_features,
              ElementsAre(Feature::atomics_64, Feature::doubles));
  EXPECT_THAT([&] { driver->open(0); },
              ThrowsMessage<DeviceError>(HasSubstr("CL_DEVICE_NOT_AVAILABLE")));
}

TEST(OpenClDriver, SaysWhatWasWrongWithEachIfNoneIsLeft) {
  const testing::ScopedVariable variable("MOCK_HAS_NO_GOOD_DEVICE", "1");
  EXPECT_THAT([] { make_driver(MOCK_OPENCL_LOADER); },
              ThrowsMessage<BackendUnavailable>(AllOf(HasSubstr("CL_OUT_OF_RESOURCES"),
                                                      HasSubstr("CL_INVALID_DEVICE"),
                                                      HasSubstr("older than OpenCL C 1.2"))));
}

}  // namespace
}  // namespace kiln::opencl
