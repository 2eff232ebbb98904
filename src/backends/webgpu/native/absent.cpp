// Takes the place of this folder's other files in a build that has no webgpu.h.
#include "backends/webgpu/driver.hpp"
#include "kiln/error.hpp"

namespace kiln::webgpu {

std::unique_ptr<runtime::Driver> make_driver(const runtime::DriverSettings& /*settings*/) {
  throw BackendUnavailable(
      "kiln was built without the headers of wgpu-native. Install it, and configure kiln again "
      "with KILN_WGPU_ROOT set to its folder");
}

}  // namespace kiln::webgpu
