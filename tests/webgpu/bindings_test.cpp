#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <tuple>

#include "webgpu/fixture.hpp"

namespace kiln::testing {
namespace {

using WebGpuBindings = OnWebGpu;
KILN_ON_WEBGPU(WebGpuBindings);

template <std::size_t count>
using Views = std::array<View<int>, count>;

/// Each view gets the sum of itself and those before it.
template <std::size_t count>
void accumulate(Index1D i, Views<count> views) {
  int sum = 0;
  std::apply([&](auto... view) { ((view[i] = sum += view[i]), ...); }, views);
}

template <std::size_t count>
Views<count> views_of(std::span<Buffer<int>> buffers) {
  Views<count> views;
  std::ranges::transform(buffers.first(count), views.begin(),
                         [](Buffer<int>& buffer) { return buffer.view(); });
  return views;
}

std::vector<Buffer<int>> upload_ones(Accelerator& gpu, std::size_t count) {
  std::vector<Buffer<int>> buffers(count);
  for (std::size_t index = 0; index < count; ++index) {
    buffers[index] = gpu.upload(std::vector(3 + index * 7 % 100, 1));
  }
  return buffers;
}

TEST_P(WebGpuBindings, ALaunchTakesFortyBuffers) {
  Accelerator small = adopt_small_device();
  for (Accelerator* device : {&gpu, &small}) {
    auto buffers = upload_ones(*device, 40);
    device->launch<accumulate<40>>(2, views_of<40>(buffers));
    device->launch<accumulate<40>>(1, views_of<40>(buffers));
    for (int index = 0; index < 40; ++index) {
      std::vector expected(buffers[index].size(), 1);
      expected[0] = (index + 1) * (index + 2) / 2;
      expected[1] = index + 1;
      EXPECT_EQ(buffers[index].download(), expected);
    }
  }
}

TEST_P(WebGpuBindings, PackedBuffersStillActAsTheirOwn) {
  Accelerator small = adopt_small_device({.checked = true});
  auto buffers = upload_ones(small, 12);
  const View<int> tail = buffers[0].view().subview(1);
  small.launch<accumulate<12>>(3, views_of<12>(buffers));

  small.copy(buffers[1].view().subview(0, 2), tail);
  small.launch<add_to>(3, buffers[0], buffers[2]);
  buffers.resize(1);
  const auto fresh = small.allocate<int>(100);
  EXPECT_THAT(buffers[0].download(), ElementsAre(4, 5, 5));
  EXPECT_THAT(fresh.download(), Each(0));
}

TEST_P(WebGpuBindings, ViewsOfOneBufferMayOverlap) {
  auto buffer = gpu.upload(std::vector(4, 1));
  const View<int> all = buffer.view();
  gpu.launch<accumulate<4>>(1, Views<4>{all, all, all.subview(1), all});
  EXPECT_THAT(buffer.download(), ElementsAre(5, 3, 1, 1));
}

TEST_P(WebGpuBindings, BorrowedAndExposedBuffersAreCopiedInAndOut) {
  Accelerator small = adopt_small_device();
  const webgpu::DeviceHandle device = webgpu::native_device(small);
  std::vector<Buffer<int>> buffers(12);
  std::vector<webgpu::NativeBuffer> places(12);
  for (std::size_t index = 0; index < 12; index += 2) {
    places[index] = {foreign::create_buffer(device, {-1, 1, -1}), 4};
    buffers[index] = webgpu::borrow_buffer<int>(small, places[index], 1);
    buffers[index + 1] = small.upload(std::vector{1});
    places[index + 1] = webgpu::native_buffer(buffers[index + 1]);
  }
  small.launch<accumulate<12>>(1, views_of<12>(buffers));
  small.flush();
  for (int index = 0; index < 12; ++index) {
    EXPECT_THAT(foreign::read(device, places[index], 1), ElementsAre(index + 1));
  }
  EXPECT_THAT(foreign::read(device, {places[2].buffer}, 3), ElementsAre(-1, 3, -1));
}

TEST_P(WebGpuBindings, APackedBufferIsExposedAlone) {
  Accelerator small = adopt_small_device();
  auto buffers = upload_ones(small, 12);
  small.launch<accumulate<12>>(1, views_of<12>(buffers));
  const webgpu::NativeBuffer second = webgpu::native_buffer(buffers[1]);
  EXPECT_EQ(second.byte_offset, 0);
  EXPECT_NE(second.buffer, webgpu::native_buffer(buffers[0]).buffer);
  EXPECT_THAT(foreign::read(webgpu::native_device(small), second, 2), ElementsAre(2, 1));
}

TEST_P(WebGpuBindings, BuffersTooLargeToShareAreRefusedClearly) {
  Accelerator small = adopt_small_device();
  std::vector<Buffer<int>> buffers(9);
  for (Buffer<int>& buffer : buffers) buffer = small.allocate<int>((16 << 20) + 64);
  EXPECT_THAT([&] { small.launch<accumulate<9>>(1, views_of<9>(buffers)); },
              throws<UnsupportedFeature>("needs 9 bindings", "has 8"));
}

using Table = std::array<int, 20'000>;

void look_up(Index1D i, const Table& table, View<int> found) { found[i] = table[found[i]]; }

TEST_P(WebGpuBindings, ArgumentsMayOutgrowAUniform) {
  const auto table = std::make_unique<Table>();
  std::iota(table->begin(), table->end(), 1);
  auto found = gpu.upload(std::vector{0, 19'000});
  gpu.launch<look_up>(2, *table, found);
  (*table)[1] = -7;
  gpu.launch<look_up>(2, *table, found);
  EXPECT_THAT(found.download(), ElementsAre(-7, 19'002));
}

}  // namespace
}  // namespace kiln::testing
