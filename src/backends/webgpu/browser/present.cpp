#include "backends/webgpu/browser/present.hpp"

#include "backends/webgpu/browser/page_gpu.hpp"
#include "backends/webgpu/transfers.hpp"

namespace kiln::webgpu {

using runtime::browser::Picture;

// From webgpu_present.js.
extern "C" void kiln_webgpu_present(Handle queue, Handle buffer, std::uint32_t bytes,
                                    std::uint32_t first_word, const Picture::Layout* layout,
                                    void* canvas, double number);

void present(runtime::Engine& engine, const runtime::Memory& memory, std::uint64_t offset,
             const Picture& picture) {
  auto& session = static_cast<Session&>(*engine.packer());
  const auto lock = session.lock();
  const Place from = Place(static_cast<const runtime::BlockMemory&>(memory).place()) + offset;
  const auto [buffer, bytes] = from.buffer.range();
  kiln_webgpu_present(live_queue_of(session.gpu()), buffer, bytes,
                      static_cast<std::uint32_t>(from.offset / sizeof(std::uint32_t)),
                      &picture.layout, picture.canvas.get(), picture.number);
}

}  // namespace kiln::webgpu
