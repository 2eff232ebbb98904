#include "backends/webgpu/browser/capture.hpp"

#include "backends/webgpu/browser/page_gpu.hpp"
#include "backends/webgpu/transfers.hpp"

namespace kiln::webgpu {

// From webgpu_capture.js.
extern "C" bool kiln_webgpu_capture(Handle queue, void* picture);
extern "C" void kiln_webgpu_store_capture(Handle queue, Handle buffer, std::uint32_t bytes,
                                          std::uint32_t first_word, void* picture);

namespace {

bool capture(runtime::Engine& engine, void* picture) {
  return kiln_webgpu_capture(live_queue_of(static_cast<Session&>(*engine.packer()).gpu()), picture);
}

void store(runtime::Engine& engine, const runtime::Memory& memory, std::uint64_t offset,
           void* picture, std::uint32_t /*width*/, std::uint32_t /*height*/) {
  auto& session = static_cast<Session&>(*engine.packer());
  const auto lock = session.lock();
  const Place to = Place(static_cast<const runtime::BlockMemory&>(memory).place()) + offset;
  const auto [buffer, bytes] = to.buffer.range();
  kiln_webgpu_store_capture(live_queue_of(session.gpu()), buffer, bytes,
                            static_cast<std::uint32_t>(to.offset / sizeof(std::uint32_t)), picture);
}

}  // namespace

const runtime::PictureReader picture_reader{capture, store};

}  // namespace kiln::webgpu
