#include "backends/cuda/driver.hpp"

#include <array>

#include "backends/cuda/graph.hpp"
#include "backends/cuda/queue.hpp"
#include "kiln/error.hpp"
#include "runtime/environment.hpp"
#include "support/archive.hpp"
#include "support/format.hpp"
#include "targets/common/threads.hpp"
#include "targets/cuda/pipeline.hpp"

namespace kiln::cuda {
namespace {

int attribute(int device, Attribute which) {
  int value = 0;
  check(api().device_attribute(&value, which, device), "describe a device");
  return value;
}

int driver_version() {
  int version = 0;
  check(api().driver_version(&version), "give its version");
  return version;
}

Target target_of(int device) {
  constexpr int first_driver_with_wgmma = 12'060;  // Earlier ones get a tensor map's strides wrong.
  return {.compute_capability = 10 * attribute(device, Attribute::compute_capability_major) +
                                attribute(device, Attribute::compute_capability_minor),
          .shared_bytes = static_cast<std::uint32_t>(
              attribute(device, Attribute::max_shared_memory_per_block_on_request)),
          .allows_wgmma =
              driver_version() >= first_driver_with_wgmma && runtime::wgmma_from_environment()};
}

DeviceProperties properties_of(int device) {
  std::array<char, 256> name{};
  std::size_t memory = 0;
  const int version = driver_version();
  const Target target = target_of(device);
  check(api().device_name(name.data(), int{name.size()} - 1, device), "name a device");
  check(api().device_memory(&memory, device), "measure a device's memory");
  return {.name = name.data(),
          .kind = DeviceKind::gpu,
          .architecture = format("sm_{}", target.compute_capability),
          .driver = format("CUDA {}.{}", version / 1000, version % 1000 / 10),
          .memory_bytes = static_cast<std::int64_t>(memory),
          .compute_units = attribute(device, Attribute::multiprocessor_count),
          .warp_size = attribute(device, Attribute::warp_size),
          .max_group_size = attribute(device, Attribute::max_threads_per_block),
          .shared_bytes_per_group = target.shared_bytes};
}

/// The driver's handles of the devices that are new enough.
std::vector<int> usable_devices() {
  int count = 0;
  check(api().device_count(&count), "count the devices");
  std::vector<int> usable;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    check(api().device(&device, ordinal), "find a device");
    if (target_of(device).compute_capability >= oldest_compute_capability) usable.push_back(device);
  }
  if (usable.empty()) {
    throw BackendUnavailable(format("NVIDIA's driver has {} devices, and none is sm_{} or later",
                                    count, oldest_compute_capability));
  }
  return usable;
}

class CudaEngine final : public runtime::Engine {
 public:
  explicit CudaEngine(int device) : context_(device), target_(target_of(device)) {}

  std::unique_ptr<runtime::Memory> allocate(std::size_t bytes) override {
    return std::make_unique<DeviceMemory>(reclaimer_, bytes);
  }

  std::unique_ptr<runtime::Queue> create_queue() override { return make_queue(reclaimer_); }
  std::unique_ptr<runtime::Graph> create_graph() override { return make_graph(reclaimer_); }

  std::unique_ptr<runtime::PinnedMemory> allocate_pinned(std::size_t bytes) override {
    return std::make_unique<PageLockedMemory>(reclaimer_, bytes);
  }

  bool queues_overlap() const override { return true; }
  void finish_freeing() override { reclaimer_.free_now(); }

  /// All devices share one address space, so a copy needs no telling whose memory it has.
  bool connect_to(runtime::Engine& other) override {
    const auto peer = static_cast<ContextHandle>(other.native());
    if (peer == context_.handle()) return true;
    const Status status = context_.call(api().enable_peer_access, peer, 0U);
    return status == Status::success || status == Status::peer_access_already_enabled;
  }

  void* native() const override { return context_.handle(); }

  void push_context() override {
    check(api().push_context(context_.handle()), "make the device's context current");
  }

  void pop_context() override {
    ContextHandle popped = nullptr;
    api().pop_context(&popped);
  }

  std::unique_ptr<runtime::Memory> borrow_memory(runtime::NativePlace start,
                                                 std::size_t bytes) override {
    return std::make_unique<BorrowedMemory>(context_, start.offset, bytes);
  }

  std::unique_ptr<runtime::Queue> borrow_queue(void* native) override {
    return cuda::borrow_queue(reclaimer_, static_cast<StreamHandle>(native));
  }

  runtime::GroupShape group_for(const runtime::Extent& extent) const override {
    return targets::group_for(extent, target_.gpu);
  }

  runtime::GroupShape group_axis_limits() const override {
    return {1024, 1024, target_.gpu.deepest_group};
  }

  bool coarsens() const override { return true; }
  bool wants_scratch() const override { return true; }

  runtime::SharedCode generate(const runtime::CodeRequest& request) const override {
    return runtime::share(compile(request.runner, request.kernel, target_));
  }

  /// The driver keeps the machine code, in a cache of its own. It hands a cubin out only through
  /// its linker, which compiles for separate linking, and so with more registers.
  std::unique_ptr<runtime::Program> load(const targets::Code& code,
                                         const std::string& /*binary*/) override {
    const Plan& plan = static_cast<const Code&>(code).plan;
    return std::make_unique<LoadedKernel>(context_, code.name, code.source, plan.shared_bytes,
                                          code.tiling);
  }

  std::string identity() const override { return archived(target_); }
  void archive_code(Archive& archive, runtime::SharedCode& code) const override {
    runtime::archive_as<Code>(archive, code);
  }

  bool has_addresses() const override { return true; }

 private:
  PrimaryContext context_;
  Reclaimer reclaimer_{context_};
  Target target_;
};

class CudaDriver final : public runtime::Driver {
 public:
  std::vector<Device> devices() override {
    std::vector<Device> found;
    try {
      for (const int device : usable_devices()) {
        found.emplace_back(Backend::cuda, found.size(), properties_of(device));
      }
    } catch (const DeviceError& error) {  // A broken driver must not cost the other back ends.
      throw BackendUnavailable(error.what());
    }
    return found;
  }

  std::unique_ptr<runtime::Engine> open(std::size_t index) override {
    return std::make_unique<CudaEngine>(usable_devices().at(index));
  }
};

}  // namespace

std::unique_ptr<runtime::Driver> make_driver() { return std::make_unique<CudaDriver>(); }

}  // namespace kiln::cuda
