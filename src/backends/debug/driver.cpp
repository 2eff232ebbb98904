#include "backends/debug/driver.hpp"

#include <limits>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "backends/debug/failure_handlers.hpp"
#include "backends/debug/kernel_thread.hpp"
#include "kiln/error.hpp"
#include "runtime/fault.hpp"
#include "runtime/host_memory.hpp"
#include "runtime/thread_pool.hpp"
#include "support/format.hpp"

namespace kiln::debug {

using namespace runtime;

namespace {

struct HostProgram final : Program {
  explicit HostProgram(const KernelCode& kernel)
      : name(kernel.name), entry(kernel.host_entry), rank(kernel.rank) {}

  std::string name;
  KernelEntry entry;
  int rank;
};

Extent index_at(std::int64_t position, const Extent& extent) {
  const std::int64_t row = position / extent[0];
  return {position % extent[0], row % extent[1], row / extent[1]};
}

/// Keeps the failure of the lowest thread, so that each run of a program reports the same one.
class FirstFailure {
 public:
  void add(std::int64_t position, std::string cause) {
    const std::lock_guard lock(mutex_);
    if (position > position_) return;
    position_ = position;
    cause_ = std::move(cause);
  }

  std::optional<std::string> describe(const HostProgram& program, const Extent& extent) const {
    if (!cause_) return {};
    return describe_fault(program.name, index_at(position_, extent), program.rank, *cause_);
  }

 private:
  std::mutex mutex_;
  std::int64_t position_ = std::numeric_limits<std::int64_t>::max();
  std::optional<std::string> cause_;
};

class DebugQueue final : public HostQueue {
 public:
  // As on a device, a thread that fails ends alone, and the others run to their ends.
  void launch(const Launch& launch) override {
    const auto& program = static_cast<const HostProgram&>(launch.program);
    const Extent& extent = launch.extent;
    const FailureHandlers handlers;
    FirstFailure failure;
    parallel_for(extent[0] * extent[1] * extent[2], [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t position = begin; position < end; ++position) {
        auto cause = run_thread(program.entry, launch.arguments.data(), index_at(position, extent));
        if (cause) failure.add(position, std::move(*cause));
      }
    });
    if (!fault_) fault_ = failure.describe(program, extent);
  }

  std::optional<std::string> take_fault() override { return std::exchange(fault_, std::nullopt); }

 private:
  std::optional<std::string> fault_;
};

class DebugEngine final : public HostEngine {
 public:
  std::unique_ptr<Queue> create_queue() override { return std::make_unique<DebugQueue>(); }
  GroupShape group_for(const Extent& /*extent*/) const override { return {1, 1, 1}; }
  bool needs_ir() const override { return false; }

  std::string generate(KernelCode& kernel) const override {
    return format("// The debug back end runs {} as the host compiler built it.\n", kernel.name);
  }

  std::unique_ptr<Program> load(const KernelCode& kernel, const std::string& /*source*/) override {
    return std::make_unique<HostProgram>(kernel);
  }
};

class DebugDriver final : public Driver {
 public:
  std::vector<Device> devices() override {
    return {Device(Backend::debug, 0, host_properties(DeviceKind::debug))};
  }

  std::unique_ptr<Engine> open(std::size_t /*index*/) override {
    return std::make_unique<DebugEngine>();
  }
};

}  // namespace

std::unique_ptr<Driver> make_driver() { return std::make_unique<DebugDriver>(); }

}  // namespace kiln::debug
