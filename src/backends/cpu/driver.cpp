#include "backends/cpu/driver.hpp"

#include <utility>

#include "backends/cpu/program.hpp"
#include "image/warp.hpp"
#include "kiln/error.hpp"
#include "runtime/host_system.hpp"
#include "runtime/memory/host_memory.hpp"
#include "runtime/shared_library.hpp"
#include "support/archive.hpp"
#include "support/format.hpp"
#include "targets/cpu/pipeline.hpp"

namespace kiln::cpu {
namespace {

const KilnCpuModule& load_module(const std::string& path) {
  decltype(&kiln_cpu_module) describe = nullptr;
  runtime::SharedLibrary(path, format("'{}'", path)).find(describe, "kiln_cpu_module");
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
  const auto value = runtime::environment_variable("KILN_CPU_LANES");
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
  CpuEngine(const KilnCpuModule& compiler, const Target& target)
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
    return std::make_unique<CompiledKernel>(compiler_, static_cast<const Code&>(code), binary);
  }

  std::string identity() const override {
    // The host's features and these decide the rest of the target.
    return archived(target_.vectors.lanes, target_.vectors.ignores_cost,
                    std::string(target_.processor), std::string(compiler_.host_features()),
                    runtime::library_identity(&compiler_));
  }

  void archive_code(Archive& archive, runtime::SharedCode& code) const override {
    runtime::archive_as<Code>(archive, code);
  }
  bool has_addresses() const override { return true; }

 private:
  const KilnCpuModule& compiler_;
  Target target_;
};

class CpuDriver final : public runtime::Driver {
 public:
  explicit CpuDriver(std::vector<std::string> paths) : paths_(std::move(paths)) {}

  std::vector<Device> devices() override {
    const KilnCpuModule& compiler = find_module();
    DeviceProperties properties = runtime::host_properties(DeviceKind::cpu);
    properties.architecture = compiler.host_architecture();
    properties.driver = compiler.compiler;
    properties.warp_size = threads_in_warp;
    return {Device(Backend::cpu, 0, std::move(properties))};
  }

  std::unique_ptr<runtime::Engine> open(std::size_t /*index*/) override {
    return std::make_unique<CpuEngine>(find_module(), target_);
  }

 private:
  const KilnCpuModule& find_module() const {
    std::vector<std::string> reasons;
    for (const std::string& path : paths_) {
      try {
        return load_module(path);
      } catch (const BackendUnavailable& error) {
        reasons.emplace_back(error.what());
      }
    }
    throw BackendUnavailable(
        format("no usable CPU module (libkiln_cpu.so) was found: {}", join(reasons, "; ")));
  }

  std::vector<std::string> paths_;
  Target target_ = chosen_target();
};

}  // namespace

std::unique_ptr<runtime::Driver> make_driver(std::vector<std::string> module_paths_to_try) {
  return std::make_unique<CpuDriver>(std::move(module_paths_to_try));
}

}  // namespace kiln::cpu
