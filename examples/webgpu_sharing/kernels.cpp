// kiln as a library of a page that has WebGPU code of its own. page.js is in charge, and nothing
// here waits or copies through the host.
//
//   cd examples/webgpu_sharing && ../../scripts/run --browser kernels.cpp -- --pre-js page.js

#include <emscripten.h>

#include <kiln/kiln.hpp>
#include <kiln/webgpu.hpp>
#include <optional>

namespace {

void square(kiln::Index1D i, kiln::View<const float> values, kiln::View<float> squares) {
  squares[i] = values[i] * values[i];
}

std::optional<kiln::Accelerator> gpu;
kiln::Buffer<float> squares;

}  // namespace

extern "C" {

EMSCRIPTEN_KEEPALIVE void use_device(kiln::webgpu::DeviceHandle device) {
  gpu = kiln::webgpu::adopt_device(kiln::Context(), device);
}

/// Reads the page's buffer, and gives it one of kiln's, which lasts until the next call.
EMSCRIPTEN_KEEPALIVE kiln::webgpu::BufferHandle squares_of(kiln::webgpu::BufferHandle buffer,
                                                           int count) {
  const auto values = kiln::webgpu::borrow_buffer<float>(*gpu, {buffer}, count);
  squares = gpu->allocate<float>(count);
  gpu->launch<square>(count, values, squares);
  return kiln::webgpu::native_buffer(squares).buffer;  // This submits the launch too.
}

EMSCRIPTEN_KEEPALIVE void finish(int status) { emscripten_force_exit(status); }
}
