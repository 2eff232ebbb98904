#include "webgpu/fixture.hpp"

namespace kiln::testing {
namespace {

using WebGpuSharing = OnWebGpu;
KILN_ON_WEBGPU(WebGpuSharing);

using webgpu::borrow_buffer;
using webgpu::native_device;

TEST_P(WebGpuSharing, OtherCodeTakesTurnsOnOurQueue) {
  auto values = gpu.upload(ramp(4));
  const webgpu::NativeBuffer second = webgpu::native_buffer(values.view().subview(1));
  EXPECT_EQ(second.byte_offset, 4);
  gpu.launch<increment>(4, values);
  foreign::write(webgpu::native_queue(gpu), second, {50});
  gpu.launch<increment>(4, values);
  gpu.flush();
  EXPECT_THAT(foreign::read(native_device(gpu), {second.buffer}, 4), ElementsAre(2, 51, 4, 5));
}

void add_fours(Index1D i, View<const int> in, View<int> out) {
  out[i] = in[4 * i] + in[4 * i + 1] + in[4 * i + 2] + in[4 * i + 3] + in[in.size() - 1];
}

TEST_P(WebGpuSharing, TheEndOfABufferThatIsNoWholeVectorIsRead) {
  const webgpu::BufferHandle theirs = foreign::create_buffer(native_device(gpu), {1, 2, 3, 4, 50});
  auto out = gpu.allocate<int>(1);
  gpu.launch<add_fours>(1, borrow_buffer<int>(gpu, {theirs}, 5), out);
  EXPECT_THAT(out.download(), ElementsAre(60));
}

TEST_P(WebGpuSharing, AnAdoptedDeviceOutlivesItsAccelerator) {
  const webgpu::DeviceHandle device = foreign::open_device();
  const webgpu::BufferHandle theirs = foreign::create_buffer(device, {1, 2, 3});
  {
    Accelerator adopted = webgpu::adopt_device(context, device);
    EXPECT_EQ(native_device(adopted), device);
    EXPECT_EQ(adopted.device().properties().memory_bytes, 128 << 20);
    auto borrowed = borrow_buffer<int>(adopted, {theirs}, 3);
    adopted.launch<increment>(3, borrowed);
  }
  EXPECT_THAT(foreign::read(device, {theirs}, 3), ElementsAre(2, 3, 4));
}

TEST_P(WebGpuSharing, PartsOfOneForeignBufferWorkTogether) {
  const webgpu::BufferHandle theirs = foreign::create_buffer(native_device(gpu), {0, 1, 2, 30, 40});
  auto low = borrow_buffer<int>(gpu, {theirs, 4}, 2);
  auto high = borrow_buffer<int>(gpu, {theirs, 12}, 2);
  gpu.launch<add_to>(2, low, high);
  gpu.copy(low, high);
  EXPECT_EQ(webgpu::native_buffer(high).buffer, theirs);
  EXPECT_THAT(foreign::read(native_device(gpu), {theirs}, 5), ElementsAre(0, 31, 42, 31, 42));
  EXPECT_THAT([&] { (void)borrow_buffer<int>(gpu, {theirs}, 2); },
              throws<InvalidArgument>("overlap"));
}

TEST_P(WebGpuSharing, StorageIsTheOnlyUsageNeeded) {
  const auto theirs = foreign::create_buffer(native_device(gpu), {1, 2, 3}, foreign::storage);
  auto borrowed = borrow_buffer<int>(gpu, {theirs}, 3);
  const auto nine = gpu.upload(std::vector{9});
  gpu.copy(nine, borrowed.view().subview(0, 1));
  gpu.copy(std::vector{7}, borrowed.view().subview(2));
  EXPECT_THAT(borrowed.download(), ElementsAre(9, 2, 7));
}

TEST_P(WebGpuSharing, BadHandlesAreRefused) {
  const auto borrow = [&](webgpu::NativeBuffer start) {
    return [&, start] { (void)borrow_buffer<int>(gpu, start, 2); };
  };
  const webgpu::DeviceHandle ours = native_device(gpu);
  const Accelerator sibling = context.create_accelerator(Backend::webgpu);
  EXPECT_THAT(borrow({}), throws<InvalidArgument>("null GPUBuffer"));
  EXPECT_THAT(borrow({foreign::create_buffer(ours, {1, 2}, foreign::copy_from)}),
              throws<InvalidArgument>("STORAGE"));
  EXPECT_THAT(borrow({foreign::create_buffer(ours, {1, 2}), 4}),
              throws<InvalidArgument>("8 bytes from byte 4", "of 8 bytes"));
  for (const webgpu::DeviceHandle other : {foreign::open_device(), native_device(sibling)}) {
    EXPECT_THAT(borrow({foreign::create_buffer(other, {1, 2})}),
                throws<InvalidArgument>("another device"));
  }
  EXPECT_THAT([&] { (void)webgpu::adopt_device(context, nullptr); },
              throws<InvalidArgument>("null"));
  const auto values = gpu.upload(ramp(2));
  EXPECT_THAT(values.download(), ElementsAre(0, 1));
}

TEST_P(WebGpuSharing, UsingADestroyedBufferIsAnError) {
  const webgpu::BufferHandle theirs = foreign::create_buffer(native_device(gpu), {1, 2});
  auto borrowed = borrow_buffer<int>(gpu, {theirs}, 2);
  gpu.launch<increment>(2, borrowed);
  gpu.synchronize();
  foreign::destroy_buffer(theirs);
  const auto use = [&] {
    gpu.launch<increment>(2, borrowed);
    gpu.synchronize();
  };
  EXPECT_THAT(use, throws<DeviceError>("destroyed"));
  auto values = gpu.upload(ramp(2));
  gpu.launch<increment>(2, values);
  EXPECT_THAT(values.download(), ElementsAre(1, 2));
}

}  // namespace
}  // namespace kiln::testing
