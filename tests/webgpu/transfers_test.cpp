#include <algorithm>
#include <cstdint>

#include "runtime/streams/stream.hpp"
#include "webgpu/fixture.hpp"

namespace kiln::testing {
namespace {

using Bytes = std::vector<std::uint8_t>;
using runtime::Runs;

/// Mirrors each transfer on the host, through the interface that the run time uses.
class WebGpuTransfers : public OnWebGpu {
 protected:
  static constexpr std::size_t size = 61;

  struct Mirrored {
    std::unique_ptr<runtime::Memory> memory;
    Bytes expected;
  };

  runtime::Engine& engine() { return *detail::handle_of(gpu).get().device().engine; }

  Mirrored upload(std::uint8_t first) {
    Mirrored made{engine().allocate(size), ramp<std::uint8_t>(size, first)};
    queue->write(*made.memory, 0, as_bytes(made.expected), {size});
    return made;
  }

  void expect_mirrored(const Mirrored& buffer) {
    Bytes found(size);
    queue->read(as_bytes(found), *buffer.memory, 0, {size});
    queue->wait();
    ASSERT_EQ(found, buffer.expected);
  }

  static std::byte* as_bytes(Bytes& bytes) { return reinterpret_cast<std::byte*>(bytes.data()); }

  static void mirror(std::uint8_t* to, const std::uint8_t* from, const Runs& runs) {
    for (std::size_t run = 0; run < runs.count; ++run) {
      std::copy_n(from + run * runs.from_pitch, runs.bytes, to + run * runs.to_pitch);
    }
  }

  /// Each way for a run to meet the words at its ends, alone and among others.
  static void for_each_shape(auto visit) {
    for (const Runs& runs : {Runs{1}, Runs{2}, Runs{4}, Runs{7}, Runs{13}, Runs{1, 9, 2, 3},
                             Runs{3, 4, 5, 3}, Runs{4, 3, 8, 4}, Runs{2, 5, 2, 0}}) {
      for (std::size_t offset = 0; offset < 4; ++offset) visit(offset, runs);
    }
  }

  std::unique_ptr<runtime::Queue> queue = engine().create_queue();
};
KILN_ON_WEBGPU(WebGpuTransfers);

TEST_P(WebGpuTransfers, WritesLeaveNeighboursAlone) {
  Bytes source = ramp<std::uint8_t>(size, 100);
  for_each_shape([&](std::size_t offset, const Runs& runs) {
    Mirrored buffer = upload(1);
    queue->write(*buffer.memory, offset, as_bytes(source), runs);
    mirror(&buffer.expected[offset], source.data(), runs);
    expect_mirrored(buffer);
  });
}

TEST_P(WebGpuTransfers, ReadsLeaveNeighboursAlone) {
  const Mirrored buffer = upload(1);
  for_each_shape([&](std::size_t offset, const Runs& runs) {
    Bytes found(size, 255);
    Bytes expected = found;
    queue->read(as_bytes(found) + 1, *buffer.memory, offset, runs);
    queue->wait();
    mirror(&expected[1], &buffer.expected[offset], runs);
    ASSERT_EQ(found, expected);
  });
}

TEST_P(WebGpuTransfers, CopiesGoBetweenBuffersAndWithinOne) {
  const Mirrored source = upload(100);
  for_each_shape([&](std::size_t offset, const Runs& runs) {
    Mirrored buffer = upload(1);
    queue->copy(*buffer.memory, offset, *source.memory, 1, runs);
    mirror(&buffer.expected[offset], &source.expected[1], runs);
    queue->copy(*buffer.memory, 34, *buffer.memory, offset, runs);
    mirror(&buffer.expected[34], &buffer.expected[offset], runs);
    expect_mirrored(buffer);
  });
}

TEST_P(WebGpuTransfers, ZeroingLeavesNeighboursAlone) {
  for_each_shape([&](std::size_t offset, const Runs& runs) {
    Mirrored buffer = upload(1);
    queue->zero(*buffer.memory, offset, runs.bytes);
    std::fill_n(&buffer.expected[offset], runs.bytes, 0);
    expect_mirrored(buffer);
  });
}

TEST_P(WebGpuTransfers, AMisalignedCopyMayNeedMoreThanOneRowOfGroups) {
  constexpr std::size_t count = (17 << 20) + 3;
  Bytes values(count);
  for (std::size_t at = 0; at < count; ++at) values[at] = static_cast<std::uint8_t>(at % 251);
  const auto from = gpu.upload(values);
  auto to = gpu.allocate<std::uint8_t>(count + 1);
  gpu.copy(from, to.view().subview(1));
  values.insert(values.begin(), 0);
  EXPECT_TRUE(to.download() == values);
}

}  // namespace
}  // namespace kiln::testing
