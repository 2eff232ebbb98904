#include "backends/cpu/driver.hpp"

#include <utility>

#include "backends/cpu/program.hpp"
#include "kiln/error.hpp"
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

  std::string generate(runtime::KernelCode& kernel) const override {
    return cpu::generate(kernel, target_);
  }

  std::unique_ptr<runtime::Program> load(const runtime::KernelCode& kernel,
                                         const std::string& source) override {
    return std::make_unique<CompiledKernel>(compiler_, kernel, source);
  }

  std::string identity() const override {
    // The host's features and these decide the rest of the target.
    return archived(target_.vectors.lanes, target_.vectors.ignores_cost,
                    std::string(target_.processor), std::string(compiler_.host_features()),
                    runtime::library_identity(&compiler_));
  }

  void archive_plan(Archive& archive, std::any& plan) const override { archive.as<Plan>(plan); }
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
    properties.warp_size = static_cast<int>(target_.vectors.lanes);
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
  Target target_ = host_target();
};

}  // namespace

std::unique_ptr<runtime::Driver> make_driver(std::vector<std::string> module_paths_to_try) {
  return std::make_unique<CpuDriver>(std::move(module_paths_to_try));
}

}  // namespace kiln::cpu
