#include "backends/debug/driver.hpp"

#include <limits>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "backends/debug/failure_handlers.hpp"
#include "backends/debug/fiber.hpp"
#include "backends/debug/group.hpp"
#include "backends/debug/halo_checks.hpp"
#include "backends/debug/own_thread.hpp"
#include "image/warp.hpp"
#include "kiln/error.hpp"
#include "os/standard_floats.hpp"
#include "passes/analysis/sizes.hpp"
#include "runtime/kernel_registry.hpp"
#include "runtime/kernels/fault.hpp"
#include "runtime/memory/host_memory.hpp"
#include "runtime/thread_pool.hpp"
#include "support/code_writer.hpp"
#include "support/format.hpp"

namespace kiln::debug {

using namespace runtime;

namespace {

struct Plan {
  const RegisteredKernel* kernel;
  int rank;
  int warp_size;
  std::uint32_t stack_bytes;
};
using Code = targets::CodeWith<Plan>;

struct HostProgram final : Program {
  explicit HostProgram(const Code& code)
      : name(code.name),
        entry(code.plan.kernel->host_entry),
        layout(code.plan.kernel->image.layout),
        rank(code.plan.rank),
        warp_size(code.plan.warp_size),
        uses(code.plan.kernel->image.uses),
        // The host's frames are larger, above all without optimisation.
        stack_bytes(std::max<std::size_t>(8 << 20, std::size_t{16} * code.plan.stack_bytes)) {}

  /// As the kernel expects to find a thread of the host's.
  void run_prepared(const Launch& launch, const std::function<void()>& work) const {
    const os::StandardFloats floats;
    const HaloChecks halos(layout, launch.arguments);
    work();
  }

  void run_on_own_thread(const Launch& launch, const std::function<void()>& work) const {
    OwnThread(stack_bytes).start([&] { run_prepared(launch, work); });
  }

  std::optional<ThreadFailure> run_group(const Launch& launch, const Extent& index) const {
    const bool has_threads = uses.stack || uses.thread_locals;
    const Group::Host host{[&]() -> std::shared_ptr<Strand> {
                             if (has_threads) return std::make_shared<OwnThread>(stack_bytes);
                             return Fiber::lease();
                           },
                           [&](const std::function<void()>& work) {
                             has_threads ? run_prepared(launch, work) : work();
                           }};
    return Group(entry, launch, rank, warp_size, index, host).run();
  }

  std::optional<ThreadFailure> run(const Launch& launch, const Extent& index) const {
    if (launch.over_groups) return run_group(launch, index);
    std::optional<std::string> cause;
    const auto run_index = [&] { cause = run_thread(entry, launch.arguments, index); };
    uses.thread_locals ? run_on_own_thread(launch, run_index) : run_index();
    if (!cause) return {};
    return ThreadFailure{index, std::move(*cause)};
  }

  std::string name;
  KernelEntry entry;
  const ArgumentLayout& layout;
  int rank;
  int warp_size;
  LanguageUse uses;
  std::size_t stack_bytes;
};

/// Keeps the failure of the lowest index, so that each run of a program reports the same one.
class FirstFailure {
 public:
  void add(std::int64_t position, ThreadFailure failure) {
    const std::lock_guard lock(mutex_);
    if (position > position_) return;
    position_ = position;
    failure_ = std::move(failure);
  }

  std::optional<std::string> describe(const HostProgram& program) const {
    if (!failure_) return {};
    return describe_fault(program.name, failure_->thread, program.rank, failure_->cause);
  }

 private:
  std::mutex mutex_;
  std::int64_t position_ = std::numeric_limits<std::int64_t>::max();
  std::optional<ThreadFailure> failure_;
};

/// Each stack takes two of the 65,530 mappings that Linux allows a process by default. So on a host
/// with many cores, only some may run large groups at once.
std::int64_t grain_of(const Launch& launch, std::int64_t count) {
  constexpr std::uint32_t most_stacks = 4096;
  const std::int64_t workers = most_stacks / (launch.group[0] * launch.group[1] * launch.group[2]);
  return workers < thread_count() ? (count + workers - 1) / workers : 1;
}

class DebugQueue final : public HostQueue {
 public:
  // As on a device, a thread that fails ends alone, and the others run to their ends.
  void launch(const Launch& launch) override {
    const auto& program = static_cast<const HostProgram&>(launch.program);
    const std::int64_t count = launch.extent[0] * launch.extent[1] * launch.extent[2];
    const FailureHandlers handlers;
    FirstFailure first;
    const auto run_range = [&](std::int64_t begin, std::int64_t end) {
      const auto run_all = [&] {
        for (std::int64_t position = begin; position < end; ++position) {
          auto failure = program.run(launch, index_at(position, launch.extent));
          if (failure) first.add(position, std::move(*failure));
        }
      };
      const bool may_overflow =
          program.uses.stack && !program.uses.thread_locals && !launch.over_groups;
      may_overflow ? program.run_on_own_thread(launch, run_all)
                   : program.run_prepared(launch, run_all);
    };
    parallel_for(count, run_range, grain_of(launch, count));
    if (!fault_) fault_ = first.describe(program);
  }

  std::optional<std::string> take_fault() override { return std::exchange(fault_, std::nullopt); }

 private:
  std::optional<std::string> fault_;
};

/// They may take half of a fiber's stack, or of a usual thread's. The host's code needs more than
/// the optimised kernel that they were counted in.
void check_locals(const targets::Kernel& kernel, std::uint64_t bytes) {
  const std::uint64_t most = kernel.over_groups ? 512 << 10 : 4 << 20;
  if (bytes <= most) return;
  throw UnsupportedFeature(
      format("kernel '{}' has {} bytes of local variables, and debug gives a thread at most {} in "
             "a launch over {}. Keep its large arrays in a buffer instead.",
             kernel.name, bytes, most, kernel.over_groups ? "groups" : "an extent"));
}

void check_places(const KernelImage& kernel) {
  if (kernel.function_out_of_place.empty()) return;
  throw UnsupportedFeature(
      format("kernel '{}' gets a shared array from another file through '{}', whose calls the "
             "optimiser may have merged or copied, so debug cannot tell its arrays apart. Compile "
             "that function's file with -O0, or define the helper in a header.",
             kernel.name, kernel.function_out_of_place));
}

class DebugEngine final : public HostEngine {
 public:
  std::unique_ptr<Queue> create_queue() override { return std::make_unique<DebugQueue>(); }
  GroupShape group_for(const Extent& /*extent*/) const override { return {1, 1, 1}; }
  bool needs_ir() const override { return false; }
  /// Sanitizers need to see each buffer allocated and freed.
  bool wants_pool() const override { return false; }

  SharedCode generate(const CodeRequest& request) const override {
    const targets::Kernel& kernel = request.kernel;
    check_locals(kernel, passes::local_bytes(request.runner.module));
    check_places(request.registered->image);
    const std::string note = format(
        "// The debug back end runs {} as the host compiler built it.\n", identifier(kernel.name));
    return share(Code{{kernel.name, note},
                      {request.registered, kernel.rank, request.warp_size, request.stack_bytes}});
  }

  std::unique_ptr<Program> load(const targets::Code& code, const std::string& /*binary*/) override {
    return std::make_unique<HostProgram>(static_cast<const Code&>(code));
  }
};

class DebugDriver final : public Driver {
 public:
  std::vector<Device> devices() override {
    DeviceProperties properties = host_properties(DeviceKind::debug);
    properties.warp_size = threads_in_warp;
    return {Device(Backend::debug, 0, std::move(properties))};
  }

  std::unique_ptr<Engine> open(std::size_t /*index*/) override {
    return std::make_unique<DebugEngine>();
  }
};

}  // namespace

std::unique_ptr<Driver> make_driver() { return std::make_unique<DebugDriver>(); }

}  // namespace kiln::debug
