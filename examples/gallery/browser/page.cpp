#include "page.hpp"

#include <algorithm>

namespace gallery {
namespace {

std::string describe(const kiln::Device& device) {
  const kiln::DeviceProperties& properties = device.properties();
  if (properties.kind == kiln::DeviceKind::software) return device.name() + ", in software";
  if (properties.kind != kiln::DeviceKind::cpu) return device.name();
  const int workers = properties.compute_units;
  return device.name() + ", " + std::to_string(workers) + (workers == 1 ? " worker" : " workers");
}

}  // namespace

std::string_view kind_of(const std::exception& error) {
  if (dynamic_cast<const kiln::DeviceLost*>(&error) != nullptr) return "lost";
  if (dynamic_cast<const kiln::OutOfMemory*>(&error) != nullptr) return "memory";
  if (dynamic_cast<const kiln::BackendUnavailable*>(&error) != nullptr) return "unavailable";
  if (dynamic_cast<const kiln::UnsupportedFeature*>(&error) != nullptr) return "unsupported";
  return "failed";
}

kiln::Task<> report_backends(const kiln::Context& context) {
  for (const kiln::Backend backend : page_backends) {
    const auto device = std::ranges::find(context.devices(), backend, &kiln::Device::backend);
    if (device != context.devices().end()) {
      report("available", name(backend), describe(*device));
      continue;
    }
    try {
      // The error is what holds the reason.
      static_cast<void>(co_await context.create_accelerator_async(backend));
    } catch (const kiln::Error& error) {
      report("missing", name(backend), error.what());
    }
  }
}

void report_code(kiln::Queue& gpu, const Listing& listing) {
  report("code", listing.name, listing.code(gpu));
}

}  // namespace gallery
