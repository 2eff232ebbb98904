// The only list of the back ends.
#include "runtime/drivers.hpp"

#include "backends/cpu/driver.hpp"
#include "backends/cuda/driver.hpp"
#include "backends/debug/driver.hpp"
#include "backends/opencl/driver.hpp"
#include "backends/wasm/browser/driver.hpp"
#include "backends/webgl/browser/capture.hpp"
#include "backends/webgl/browser/present.hpp"
#include "backends/webgl/driver.hpp"
#include "backends/webgpu/browser/capture.hpp"
#include "backends/webgpu/browser/present.hpp"
#include "backends/webgpu/driver.hpp"
#include "kiln/error.hpp"

namespace kiln::runtime {

std::unique_ptr<Driver> make_driver(Backend backend, const DriverSettings& settings) {
  switch (backend) {
    case Backend::webgpu: return webgpu::make_driver(settings);
#if defined(_WIN32)
    case Backend::webgl: throw BackendUnavailable("Windows has no OpenGL ES");
#else
    case Backend::webgl: return webgl::make_driver();
#endif
#if defined(__EMSCRIPTEN__)
    case Backend::wasm: return wasm::make_driver(settings.wasm_workers);
    case Backend::cuda:
    case Backend::opencl:
    case Backend::cpu:
    case Backend::debug: throw BackendUnavailable("it does not run in a browser");
#else
    case Backend::wasm: throw BackendUnavailable("it runs only in a browser");
    case Backend::cuda: return cuda::make_driver();
    case Backend::opencl: return opencl::make_driver();
    case Backend::cpu: return cpu::make_driver(settings.cpu_module_paths(), settings.note);
    case Backend::debug: return debug::make_driver();
#endif
  }
  throw BackendUnavailable("there is no such back end");
}

#if defined(__EMSCRIPTEN__)
DrawPicture picture_drawer(Backend backend) {
  if (backend == Backend::webgpu) return webgpu::present;
  return backend == Backend::webgl ? webgl::present : nullptr;
}

const PictureReader* picture_reader(Backend backend) {
  if (backend == Backend::webgpu) return &webgpu::picture_reader;
  return backend == Backend::webgl ? &webgl::picture_reader : nullptr;
}
#endif

}  // namespace kiln::runtime
