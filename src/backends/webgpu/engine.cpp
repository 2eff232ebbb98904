#include "backends/webgpu/engine.hpp"

#include <algorithm>
#include <utility>

#include "backends/webgpu/program.hpp"
#include "backends/webgpu/queue.hpp"
#include "backends/webgpu/session.hpp"
#include "image/warp.hpp"
#include "kiln/error.hpp"
#include "runtime/memory/host_memory.hpp"
#include "support/archive.hpp"
#include "targets/common/threads.hpp"
#include "targets/webgpu/pipeline.hpp"
#include "targets/webgpu/portable.hpp"

namespace kiln::webgpu {
namespace {

/// A ballot has 64 bits, and a subgroup may have 128 threads.
constexpr std::uint32_t widest_subgroup = 64;

/// Less what kiln itself cannot use.
Limits usable(Limits limits) {
  limits.buffer_bytes = std::min(limits.buffer_bytes, shader::largest_buffer) / 16 * 16;
  limits.uniform_bytes = std::min(limits.uniform_bytes, most_argument_bytes);
  if (limits.subgroup_size > widest_subgroup) limits.subgroup_size = 0;
  return limits;
}

Target target_for(const AdapterInfo& adapter) {
  const Limits limits = usable(adapter.limits);
  return {.shared_bytes = limits.shared_bytes,
          .uniform_bytes = limits.uniform_bytes,
          .subgroup_size = limits.subgroup_size,
          .enables_subgroups = limits.subgroup_size != 0 && adapter.enables_subgroups,
          .has_f16 = adapter.has_f16,
          .has_i64 = adapter.has_i64,
          .has_f64 = adapter.has_f64,
          .counts_every_loop = adapter.counts_every_loop,
          .is_software = adapter.is_software};
}

class WebGpuEngine final : public runtime::Engine {
 public:
  WebGpuEngine(std::unique_ptr<Gpu> gpu, const AdapterInfo& adapter)
      : session_(std::move(gpu), usable(adapter.limits)), target_(target_for(adapter)) {}

  std::unique_ptr<runtime::Memory> allocate(std::size_t bytes) override {
    return std::make_unique<runtime::BlockMemory>(
        runtime::BlockPlace{session_.create_buffer(bytes)}, bytes);
  }

  bool keeps_pointers() const override { return false; }
  bool has_device_fences() const override { return false; }
  bool allocates_zeros() const override { return true; }
  runtime::Packer* packer() override { return &session_; }

  /// WebGPU copies all that crosses to the host, so any memory will do.
  std::unique_ptr<runtime::PinnedMemory> allocate_pinned(std::size_t bytes) override {
    return std::make_unique<runtime::HostMemory>(bytes);
  }

  std::unique_ptr<runtime::Queue> create_queue() override {
    return make_queue(session_, deliveries_);
  }

  void* native() const override { return session_.gpu().device(); }

  std::unique_ptr<runtime::Memory> borrow_memory(runtime::NativePlace start,
                                                 std::size_t bytes) override {
    return std::make_unique<runtime::BlockMemory>(session_.borrow(start, bytes), bytes);
  }

  std::unique_ptr<runtime::Queue> borrow_queue(void* /*native*/) override {
    throw InvalidArgument("a WebGPU device has one queue, which all its streams use already");
  }

  runtime::GroupShape group_for(const runtime::Extent& extent) const override {
    // A device in compatibility mode may have only 128 threads.
    return targets::with_at_most(session_.limits.group_threads,
                                 targets::group_for(extent, target_.gpu()));
  }

  bool coarsens() const override { return true; }
  bool has_own_doubles() const override { return target_.has_f64 && target_.has_i64; }

#if !defined(__EMSCRIPTEN__)
  runtime::SharedCode generate(const runtime::CodeRequest& request) const override {
    Target target = target_;
    target.quirks = request.quirks;
    return runtime::share(compile(request.runner, request.kernel, target));
  }
#endif

  std::unique_ptr<runtime::Program> load(const targets::Code& code,
                                         const std::string& /*binary*/) override {
    return std::make_unique<LoadedShader>(session_, static_cast<const Code&>(code).plan,
                                          code.tiling.step, target_, code.source);
  }

  std::string identity() const override { return archived(target_); }
  void archive_code(Archive& archive, runtime::SharedCode& code) const override {
    runtime::archive_as<Code>(archive, code);
  }
  std::optional<targets::Order> portable(const targets::Order& order) const override {
    return portable_order(order);
  }

  bool has_clock() const override { return session_.gpu().has_clock(); }

 private:
  Session session_;
  Target target_;
  Deliveries deliveries_;
};

}  // namespace

DeviceProperties properties_of(const AdapterInfo& adapter) {
  const Limits limits = usable(adapter.limits);
  return {.name = adapter.name,
          .kind = adapter.is_software ? DeviceKind::software : DeviceKind::gpu,
          .architecture = adapter.architecture,
          .driver = adapter.driver,
          // WebGPU does not tell how much there is in all.
          .memory_bytes = static_cast<std::int64_t>(limits.buffer_bytes),
          .warp_size = threads_in_warp,
          .max_group_size = static_cast<int>(limits.group_threads),
          .shared_bytes_per_group = limits.shared_bytes,
          .missing_features = {Feature::atomics_64}};
}

std::unique_ptr<runtime::Engine> make_engine(std::unique_ptr<Gpu> gpu, const AdapterInfo& adapter) {
  return std::make_unique<WebGpuEngine>(std::move(gpu), adapter);
}

}  // namespace kiln::webgpu
