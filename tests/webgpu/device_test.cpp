#include <cstdint>
#include <string>

#include "image/launch_abi.hpp"
#include "runtime/streams/stream.hpp"
#include "targets/shader/launch_plan.hpp"
#include "targets/webgpu/pipeline.hpp"
#include "webgpu/fixture.hpp"

namespace kiln::testing {
namespace {

using WebGpuDevice = OnWebGpu;
KILN_ON_WEBGPU(WebGpuDevice);

TEST_P(WebGpuDevice, ABufferMayReachTheLimitAndNoFurther) {
  Accelerator small = adopt_small_device();
  constexpr std::int64_t limit = 128 << 20;
  auto largest = small.allocate<int>(limit / 4);
  const View<int> end = largest.view().subview(limit / 4 - 2);
  small.launch<increment>(2, end);
  EXPECT_THAT(small.download(end), ElementsAre(1, 1));
  EXPECT_THAT([&] { (void)small.allocate<std::uint8_t>(limit + 1); },
              throws<OutOfMemory>("134217729 bytes", "134217728"));
}

void number_groups(View<int> numbers) {
  if (group::index().x == 0) numbers[grid::index().x] += grid::index().x;
}

TEST_P(WebGpuDevice, ALaunchMayHaveMoreThan65535Groups) {
  constexpr int count = 70'001;
  auto numbers = gpu.allocate<int>(count);
  gpu.launch<number_groups>(Groups{.count = count, .size = 2}, numbers);
  EXPECT_TRUE(numbers.download() == ramp(count));
}

void mix_in(Index1D i, std::uint32_t value, View<std::uint32_t> hash) {
  hash[i] = hash[i] * 31 + value;
}

TEST_P(WebGpuDevice, ABatchKeepsItsOrderAcrossStreamsAndFrees) {
  Stream other = gpu.create_stream();
  auto hash = gpu.allocate<std::uint32_t>(1);
  std::uint32_t expected = 0;
  for (std::uint32_t value = 0; value < 2500; ++value) {  // More than the ring holds.
    gpu.launch<mix_in>(1, value, hash);
    expected = expected * 31 + value;
    if (value % 1200 != 0) continue;
    auto passing = gpu.upload(std::vector<std::uint32_t>{value});
    gpu.copy(hash, passing);
    gpu.launch<mix_in>(1, 5U, passing);
    gpu.copy(passing, hash);
    expected = expected * 31 + 5;
  }
  other.wait_for(gpu.record_event());
  EXPECT_THAT(other.download(hash), ElementsAre(expected));
}

TEST_P(WebGpuDevice, ABadShaderIsAnErrorWithTheLog) {
  runtime::Stream& stream = detail::handle_of(gpu).get();
  auto values = gpu.upload(ramp(2));
  gpu.launch<increment>(2, values);
  const auto run_bad_shader = [&] {
    shader::LaunchPlan plan;
    plan.kernel_name = "broken";
    plan.argument_bytes = 256;
    const webgpu::Code code{{"broken", "@compute @workgroup_size(1) fn main() { nonsense(); }"},
                            plan};
    const auto program = stream.device().engine->load(code, "");
    std::array<std::byte, sizeof(LaunchHeader)> arguments{};
    stream.submit([&](runtime::Queue& queue) {
      queue.launch({*program, {1, 1, 1}, {1, 1, 1}, arguments, 0});
    });
    gpu.synchronize();
  };
  EXPECT_THAT(run_bad_shader, throws<DeviceError>("'broken'", "nonsense"));
  gpu.launch<increment>(2, values);
  EXPECT_THAT(values.download(), ElementsAre(2, 3));
}

TEST_P(WebGpuDevice, ALostDeviceFailsEverythingAndCanBeReplaced) {
  Accelerator small = adopt_small_device();
  for (Accelerator* doomed : {&gpu, &small}) {
    auto values = doomed->upload(ramp(4));
    doomed->launch<increment>(4, values);
    Task<std::vector<int>> pending = values.download_async();
    foreign::destroy_device(webgpu::native_device(*doomed));

    EXPECT_THAT([&] { doomed->synchronize(); }, throws<DeviceLost>("new accelerator"));
    EXPECT_THROW(run(std::move(pending)), DeviceLost);
    EXPECT_THROW(doomed->launch<increment>(4, values), DeviceLost);
    EXPECT_THROW((void)values.download(), DeviceLost);
    EXPECT_THROW((void)doomed->allocate<int>(4), DeviceLost);
  }
  Accelerator fresh = context.create_accelerator(Backend::webgpu);
  auto values = fresh.upload(ramp(2));
  fresh.launch<increment>(2, values);
  EXPECT_THAT(values.download(), ElementsAre(1, 2));
}

}  // namespace
}  // namespace kiln::testing
