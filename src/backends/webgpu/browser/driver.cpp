#include "backends/webgpu/driver.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "backends/webgpu/browser/imports.hpp"
#include "backends/webgpu/browser/page_gpu.hpp"
#include "backends/webgpu/engine.hpp"
#include "kiln/error.hpp"
#include "runtime/tasks/browser/page.hpp"
#include "support/format.hpp"

namespace kiln::webgpu {
namespace {

bool is_settled(const Object& request) { return kiln_webgpu_is_settled(request.get()); }

class RequestMarker final : public runtime::Marker {
 public:
  explicit RequestMarker(Object request) : request_(std::move(request)) {}

  bool is_reached() const override { return is_settled(request_); }
  void wait() const override {
    runtime::browser::block_until([this] { return is_reached(); });
  }
  double seconds_since(const Marker& /*start*/) const override { return 0; }

 private:
  Object request_;
};

AdapterInfo describe(const Object& request) {
  const std::string refusal = take(kiln_webgpu_refusal(request.get()));
  if (!refusal.empty()) throw BackendUnavailable(refusal);
  Description found{};
  std::string name = take(kiln_webgpu_describe(request.get(), &found));
  return {.name = std::move(name),
          .architecture = "WGSL",
          .driver = "the browser's WebGPU",
          .is_software = found.is_software != 0,
          .enables_subgroups = true,
          .has_f16 = found.has_f16 != 0,
          .limits = {found.buffer_bytes, found.storage_bindings, found.uniform_bytes,
                     found.shared_bytes, found.group_threads, found.subgroup_size}};
}

/// A page is offered one adapter.
class PageDriver final : public runtime::Driver {
 public:
  explicit PageDriver(Handle adopted)
      : is_adopting_(adopted != nullptr),
        found_(take(is_adopting_ ? kiln_webgpu_adopt(adopted) : kiln_webgpu_find())) {
    if (is_adopting_ && !take(kiln_webgpu_refusal(found_.get())).empty()) {
      throw InvalidArgument(
          "the handle is of no live GPUDevice. Get one from Module.kilnWebGPU.handleOf");
    }
  }

  std::unique_ptr<runtime::Marker> start_finding() override {
    return std::make_unique<RequestMarker>(found_);
  }

  runtime::Quirks possible_quirks() const override { return webgpu::possible_quirks; }

  std::vector<Device> devices() override {
    return {{Backend::webgpu, 0, properties_of(describe(found_))}};
  }

  std::unique_ptr<runtime::Marker> start_opening(std::size_t /*index*/) override {
    return std::make_unique<RequestMarker>(openings_.emplace_back(take(kiln_webgpu_open())));
  }

  std::unique_ptr<runtime::Engine> open(std::size_t /*index*/) override {
    const Object request = is_adopting_ ? found_ : take_opening();
    const AdapterInfo adapter = describe(request);
    // After a loss the browser may turn to another adapter, and kernels are compiled for the first.
    if (adapter.limits.subgroup_size != describe(found_).limits.subgroup_size) {
      throw DeviceError(
          format("the browser now offers another device, {}. Create a new Context", adapter.name));
    }
    return make_engine(make_gpu(request.get()), adapter);
  }

 private:
  /// They are all alike, so any will do that is ready.
  Object take_opening() {
    const auto settled = std::ranges::find_if(openings_, is_settled);
    Object request = std::move(*settled);
    openings_.erase(settled);
    return request;
  }

  bool is_adopting_;
  Object found_;
  std::vector<Object> openings_;
};

}  // namespace

std::unique_ptr<runtime::Driver> make_driver(const runtime::DriverSettings& settings) {
  return std::make_unique<PageDriver>(settings.adopted_device);
}

}  // namespace kiln::webgpu
