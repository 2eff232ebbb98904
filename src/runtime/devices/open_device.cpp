#include "runtime/devices/open_device.hpp"

#include <utility>

#include "kiln/accelerator.hpp"
#include "kiln/error.hpp"
#include "runtime/environment.hpp"
#include "runtime/kernels/native/kernel_store.hpp"
#include "runtime/native/background.hpp"
#include "runtime/profiling/profiler.hpp"
#include "runtime/tasks/blocking.hpp"
#include "support/format.hpp"

namespace kiln::runtime {
namespace {

int max_variants(const AcceleratorOptions& options) {
  constexpr int usual = 64;
  if (!options.max_variants) return max_variants_from_environment().value_or(usual);
  if (*options.max_variants >= 0) return *options.max_variants;
  throw InvalidArgument(
      format("max_variants cannot be negative, and is {}", *options.max_variants));
}

}  // namespace

OpenDevice::OpenDevice(Device device, std::shared_ptr<Driver> its_driver,
                       std::unique_ptr<Engine> its_engine, std::shared_ptr<Log> its_log,
                       CodeOptions code, const AcceleratorOptions& options,
                       std::shared_ptr<const DiskCache> folder,
                       std::shared_ptr<const PageCompiler> compiler,
                       FeatureGate::ListDevices list_devices)
    : OpenEngine{std::move(device), std::move(its_driver), std::move(its_engine)},
      is_checked(code.checked),
      features(description, std::move(list_devices)),
      log(std::move(its_log)),
      profiler(make_profiler(options, description, *engine)),
      kernels(*engine, description.properties(), *log, code,
              {max_variants(options),
               in_page ? nullptr : open_store(std::move(folder), *engine, description, code),
               std::move(compiler), profiler.get()}) {}

OpenDevice::~OpenDevice() {
  if constexpr (!in_page) dismiss_jobs(this);
}

}  // namespace kiln::runtime
