// What a page does through Module.
#include "webgpu/fixture.hpp"

extern "C" {
void foreign_offer_device(kiln::webgpu::DeviceHandle device);
kiln::webgpu::DeviceHandle foreign_newest_device();
void foreign_flush();
}

namespace kiln::testing {
namespace {

using WebGpuModule = OnWebGpu;
KILN_ON_WEBGPU(WebGpuModule);

TEST_P(WebGpuModule, TheDeviceThatThePageOffersIsTheBackEnds) {
  const webgpu::DeviceHandle device = foreign::open_device();
  foreign_offer_device(device);
  const Accelerator offered = Context().create_accelerator(Backend::webgpu);
  foreign_offer_device(nullptr);
  EXPECT_EQ(webgpu::native_device(offered), device);
  EXPECT_EQ(offered.device().properties().memory_bytes, 128 << 20);
}

TEST_P(WebGpuModule, GivesTheNewestDevice) {
  EXPECT_EQ(foreign_newest_device(), webgpu::native_device(gpu));
}

TEST_P(WebGpuModule, AFlushDoesNotLeaveAKernelCompiling) {
  auto values = gpu.upload(ramp(2));
  const webgpu::NativeBuffer place = webgpu::native_buffer(values);
  gpu.launch<increment>(2, values);
  foreign_flush();
  EXPECT_THAT(foreign::read(webgpu::native_device(gpu), place, 2), ElementsAre(1, 2));
}

TEST_P(WebGpuModule, AHandleOfTheWrongKindIsRefused) {
  const webgpu::DeviceHandle device = webgpu::native_device(gpu);
  const auto as_buffer = reinterpret_cast<webgpu::BufferHandle>(device);
  const auto as_device =
      reinterpret_cast<webgpu::DeviceHandle>(foreign::create_buffer(device, {1}));
  EXPECT_THAT([&] { (void)webgpu::borrow_buffer<int>(gpu, {as_buffer}, 1); },
              throws<InvalidArgument>("no live GPUBuffer"));
  EXPECT_THAT([&] { (void)webgpu::adopt_device(context, as_device); },
              throws<InvalidArgument>("no live GPUDevice"));
}

}  // namespace
}  // namespace kiln::testing
