// What the C interface has only in a page: pictures, and the objects of WebGPU. Each `void*` is a
// key that JavaScript gave for one of its objects.
#include "bindings/conversions.hpp"
#include "bindings/outcome.hpp"
#include "kiln/webgpu.hpp"
#include "presenter/browser/pictures.hpp"

using namespace kiln;
using namespace kiln::bindings;

extern "C" {

/// It is over once the device has drawn it. `surface` is released.
kiln_outcome* kiln_show(kiln_accelerator* accelerator, const kiln_view* image, void* surface,
                        int has_alpha) {
  return attempt([&] {
    return runtime::wait_async(presenter::show(accelerator->stream(), region_from(*image),
                                               presenter::own_surface(surface), has_alpha != 0));
  });
}

/// Takes a copy of a picture as it is now. False if the back end can get its pixels only from the
/// host.
bool kiln_capture(kiln_accelerator* accelerator, void* picture) try {
  return presenter::capture(accelerator->stream(), picture);
} catch (const Error&) {
  return false;  // The upload will meet the same error.
}

/// Queues a copy of what was captured, to pixels that lie side by side.
kiln_outcome* kiln_store_capture(kiln_accelerator* accelerator, const kiln_view* image,
                                 void* picture) {
  return attempt([&] { presenter::store(accelerator->stream(), region_from(*image), picture); });
}

kiln_outcome* kiln_gpu_device(kiln_accelerator* accelerator, void** device) {
  return attempt([&] { *device = webgpu::native_device(accelerator->accelerator); });
}

kiln_outcome* kiln_gpu_buffer(std::uint64_t buffer, void** object, std::uint32_t* offset) {
  return attempt([&] {
    const auto place = webgpu::native_buffer(
        detail::ViewAccess::make<View<std::byte>>({buffer, 0}, std::int64_t{0}));
    *object = place.buffer;
    *offset = static_cast<std::uint32_t>(place.byte_offset);
  });
}

/// The `loan` goes to kiln_end_loan, in place of the buffer to kiln_free.
kiln_outcome* kiln_borrow(kiln_accelerator* accelerator, void* object, std::int64_t offset,
                          std::int64_t bytes, std::uint64_t* buffer, Buffer<std::byte>** loan) {
  return attempt([&] {
    const webgpu::NativeBuffer start{static_cast<webgpu::BufferHandle>(object),
                                     detail::as_unsigned(offset)};
    *loan = new Buffer<std::byte>(
        webgpu::borrow_buffer<std::byte>(accelerator->accelerator, start, bytes));
    *buffer = detail::ViewAccess::origin((*loan)->view()).handle;
  });
}

void kiln_end_loan(Buffer<std::byte>* loan) { delete loan; }
}
