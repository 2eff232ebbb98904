#include "backends/cpu/driver.hpp"

#include <utility>

#include "backends/cpu/program.hpp"
#include "image/warp.hpp"
#include "kiln/error.hpp"
#include "os/process.hpp"
#include "os/shared_library.hpp"
#include "runtime/memory/host_memory.hpp"
#include "support/archive.hpp"
#include "support/format.hpp"
#include "targets/cpu/pipeline.hpp"

namespace kiln::cpu {
namespace {

const KilnCpuModule& load_module(const std::string& path) {
  decltype(&kiln_cpu_module) describe = nullptr;
  os::SharedLibrary(path, format("'{}'", path)).find(describe, "kiln_cpu_module");
  const KilnCpuModule& module = *describe();
  if (module.abi_version != module_abi_version) {
    throw BackendUnavailable(
        format("'{}' is from another version of kiln: its interface is {}, and this one needs {}",
               path, module.abi_version, module_abi_version));
  }
  return module;
}

/// The host's widest vectors, unless KILN_CPU_LANES asks for others.
Target chosen_target() {
  const auto value = os::environment_variable("KILN_CPU_LANES");
  if (!value) return host_target();
  for (const std::uint32_t lanes : {1U, 4U, 8U, 16U}) {
    if (value == std::to_string(lanes)) return target_with_lanes(lanes);
  }
  throw InvalidArgument(format("KILN_CPU_LANES is '{}': use 1, 4, 8 or 16", *value));
}

class CpuQueue final : public runtime::HostQueue {
 public:
  void launch(const runtime::Launch& launch) override {
    static_cast<const CompiledKernel&>(launch.program).run(launch);
  }
};

class CpuEngine final : public runtime::HostEngine {
 public:
  /// With no compiler, the target is direct.
  CpuEngine(const KilnCpuModule* compiler, const Target& target)
      : compiler_(compiler), target_(target) {}

  std::unique_ptr<runtime::Queue> create_queue() override { return std::make_unique<CpuQueue>(); }

  runtime::GroupShape group_for(const runtime::Extent& /*extent*/) const override {
    return {1, 1, 1};
  }

  runtime::SharedCode generate(const runtime::CodeRequest& request) const override {
    return runtime::share(compile(request.runner, request.kernel, target_));
  }

  std::unique_ptr<runtime::Program> load(const targets::Code& code,
                                         const std::string& binary) override {
    const auto& own = static_cast<const Code&>(code);
    return std::make_unique<CompiledKernel>(
        own, compiler_ != nullptr ? load_with_module(*compiler_, own, binary) : load_directly(own));
  }

  std::string identity() const override {
    std::string vectors = archived(target_.vectors.lanes, target_.vectors.ignores_cost);
    if (compiler_ == nullptr) return vectors;
    // The host's features and these decide the rest of the target.
    return vectors + archived(std::string(target_.processor),
                              std::string(compiler_->host_features()),
                              os::library_identity(compiler_));
  }

  void archive_code(Archive& archive, runtime::SharedCode& code) const override {
    runtime::archive_as<Code>(archive, code);
  }
  bool has_addresses() const override { return true; }

 private:
  const KilnCpuModule* compiler_;
  Target target_;
};

class CpuDriver final : public runtime::Driver {
 public:
  CpuDriver(const std::vector<std::string>& paths, const Notes& note) {
    std::vector<std::string> reasons;
    for (const std::string& path : paths) {
      try {
        compiler_ = &load_module(path);
        return;
      } catch (const BackendUnavailable& error) {
        reasons.emplace_back(error.what());
      }
    }
    const std::string why = "no usable CPU module was found: " + join(reasons, "; ");
    const std::optional<Target> own = without_llvm(target_);
    if (!own) throw BackendUnavailable("the processor has no AVX2, and " + why);
    target_ = *own;
    if (note) note("cpu: kiln's own compiler is used, since " + why);
  }

  std::vector<Device> devices() override {
    DeviceProperties properties = runtime::host_properties(DeviceKind::cpu);
    properties.architecture = compiler_ != nullptr ? compiler_->host_architecture() : host_level();
    properties.driver = compiler_ != nullptr ? compiler_->compiler : "kiln " KILN_VERSION;
    properties.warp_size = threads_in_warp;
    return {Device(Backend::cpu, 0, std::move(properties))};
  }

  std::unique_ptr<runtime::Engine> open(std::size_t /*index*/) override {
    return std::make_unique<CpuEngine>(compiler_, target_);
  }

 private:
  Target target_ = chosen_target();
  const KilnCpuModule* compiler_ = nullptr;
};

}  // namespace

std::unique_ptr<runtime::Driver> make_driver(const std::vector<std::string>& module_paths_to_try,
                                             const Notes& note) {
  return std::make_unique<CpuDriver>(module_paths_to_try, note);
}

}  // namespace kiln::cpu
