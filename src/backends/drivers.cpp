// The only list of the back ends.
#include "runtime/drivers.hpp"

#include "backends/debug/driver.hpp"
#include "kiln/error.hpp"

namespace kiln::runtime {

std::unique_ptr<Driver> make_driver(Backend backend, const DriverSettings& /*settings*/) {
  switch (backend) {
    case Backend::debug: return debug::make_driver();
    default: throw BackendUnavailable("this build of kiln does not include it");
  }
}

}  // namespace kiln::runtime
