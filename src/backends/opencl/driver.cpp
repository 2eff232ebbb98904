#include "backends/opencl/driver.hpp"

#include <algorithm>
#include <bit>
#include <mutex>

#include "backends/opencl/memory.hpp"
#include "backends/opencl/program.hpp"
#include "backends/opencl/queue.hpp"
#include "os/shared_library.hpp"
#include "support/archive.hpp"
#include "targets/common/threads.hpp"
#include "targets/opencl/pipeline.hpp"

namespace kiln::opencl {
namespace {

class OpenClEngine final : public runtime::Engine {
 public:
  OpenClEngine(const Api& api, const DeviceInfo& device) : context_(api, device) {}

  std::unique_ptr<runtime::Memory> allocate(std::size_t bytes) override {
    return opencl::allocate(context_, bytes);
  }

  std::unique_ptr<runtime::PinnedMemory> allocate_pinned(std::size_t bytes) override {
    return opencl::allocate_pinned(context_, bytes);
  }

  std::unique_ptr<runtime::Queue> create_queue() override { return make_queue(context_); }
  bool queues_overlap() const override { return true; }

  void* native() const override { return context_.handle(); }

  std::unique_ptr<runtime::Memory> borrow_memory(runtime::NativePlace start,
                                                 std::size_t bytes) override {
    return opencl::borrow_memory(context_, start, bytes);
  }

  std::unique_ptr<runtime::Queue> borrow_queue(void* native) override {
    return opencl::borrow_queue(context_, static_cast<cl_command_queue>(native));
  }

  runtime::GroupShape group_for(const runtime::Extent& extent) const override {
    runtime::GroupShape group = targets::group_for(extent, context_.device.target.gpu);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      group[axis] = std::min(group[axis], std::bit_floor(group_axis_limits()[axis]));
    }
    return targets::with_at_most(
        static_cast<std::uint64_t>(context_.device.properties.max_group_size), group);
  }

  runtime::GroupShape group_axis_limits() const override {
    return context_.device.group_axis_limits;
  }

  bool coarsens() const override { return true; }
  bool wants_scratch() const override { return true; }

  runtime::SharedCode generate(const runtime::CodeRequest& request) const override {
    Target target = context_.device.target;
    target.quirks = request.quirks;
    return runtime::share(compile(request.runner, request.kernel, target));
  }

  std::unique_ptr<runtime::Program> load(const targets::Code& code,
                                         const std::string& binary) override {
    return std::make_unique<BuiltKernel>(context_, static_cast<const Code&>(code), binary);
  }

  std::string identity() const override {
    const DeviceInfo& device = context_.device;
    // For the loader's sake, each of a driver's objects starts with a pointer to its functions.
    const void* functions = *reinterpret_cast<const void* const*>(device.platform);
    return archived(device.target, device.build_options, device.newer_build_options,
                    os::library_identity(functions));
  }

  void archive_code(Archive& archive, runtime::SharedCode& code) const override {
    runtime::archive_as<Code>(archive, code);
  }

 private:
  DeviceContext context_;
};

class OpenClDriver final : public runtime::Driver {
 public:
  explicit OpenClDriver(const std::string& loader_path)
      : api_(loader_path), devices_(find_devices(api_)) {}

  /// Mesa has OpenCL too.
  runtime::Quirks possible_quirks() const override { return {.cuts_loops = true}; }

  std::vector<Device> devices() override {
    std::vector<Device> found;
    found.reserve(devices_.size());
    for (const DeviceInfo& device : devices_) {
      found.emplace_back(Backend::opencl, found.size(), device.properties);
    }
    return found;
  }

  std::unique_ptr<runtime::Engine> open(std::size_t index) override {
    return std::make_unique<OpenClEngine>(api_, devices_.at(index));
  }

 private:
  Api api_;
  std::vector<DeviceInfo> devices_;
};

}  // namespace

std::unique_ptr<runtime::Driver> make_driver(const std::string& loader_path) {
  // Some drivers fail if two threads list their devices for the first time at once.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  return std::make_unique<OpenClDriver>(loader_path);
}

}  // namespace kiln::opencl
