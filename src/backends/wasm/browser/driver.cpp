#include "backends/wasm/browser/driver.hpp"

#include "backends/wasm/browser/program.hpp"
#include "image/warp.hpp"
#include "kiln/error.hpp"
#include "runtime/memory/host_memory.hpp"
#include "runtime/tasks/browser/page.hpp"
#include "targets/wasm/assembler.hpp"

namespace kiln::wasm {
namespace {

using runtime::Memory;
using runtime::Runs;

/// One launch can use every worker, so all of an accelerator's queues share one order.
class WasmQueue final : public runtime::Queue {
 public:
  explicit WasmQueue(Machine& machine) : pool_(machine.pool), heap_(machine.heap) {}

  void write(Memory& to, std::size_t offset, const std::byte* from, const Runs& runs) override {
    heap_.expect_writes();
    pool_.copy(Direction::to_device, to.address() + offset, number(from), runs);
  }

  void read(std::byte* to, const Memory& from, std::size_t offset, const Runs& runs) override {
    pool_.copy(Direction::to_host, number(to), from.address() + offset, runs);
  }

  void copy(Memory& to, std::size_t to_offset, const Memory& from, std::size_t from_offset,
            const Runs& runs) override {
    heap_.expect_writes();
    pool_.copy(Direction::within_device, to.address() + to_offset, from.address() + from_offset,
               runs);
  }

  void zero(Memory& memory, std::size_t offset, std::size_t bytes) override {
    heap_.zero(memory.address() + offset, bytes);
  }

  void launch(const runtime::Launch& launch) override {
    static_cast<const LoadedProgram&>(launch.program).launch(launch);
  }

  void wait() override { pool_.mark()->wait(); }
  std::unique_ptr<runtime::Marker> mark() override { return pool_.mark(); }
  void wait_for(const runtime::Marker& /*marker*/) override {}

 private:
  static std::uintptr_t number(const std::byte* host) {
    return reinterpret_cast<std::uintptr_t>(host);
  }

  Pool& pool_;
  Heap& heap_;
};

class WasmEngine final : public runtime::Engine {
 public:
  WasmEngine(int workers, Target target) : machine_(workers, target.shared), target_(target) {}

  std::unique_ptr<Memory> allocate(std::size_t bytes) override {
    return std::make_unique<Block>(machine_.heap, bytes);
  }

  /// Its heap is one already.
  bool wants_pool() const override { return false; }

  std::unique_ptr<runtime::PinnedMemory> allocate_pinned(std::size_t bytes) override {
    return std::make_unique<runtime::HostMemory>(bytes);
  }

  std::unique_ptr<runtime::Queue> create_queue() override {
    return std::make_unique<WasmQueue>(machine_);
  }

  std::unique_ptr<Memory> borrow_memory(runtime::NativePlace /*start*/,
                                        std::size_t /*bytes*/) override {
    throw InvalidArgument("wasm reaches only its own memory: upload the data instead");
  }

  std::unique_ptr<runtime::Queue> borrow_queue(void* /*native*/) override {
    throw InvalidArgument("wasm has no native streams: use create_stream()");
  }

  runtime::GroupShape group_for(const runtime::Extent& /*extent*/) const override {
    return {1, 1, 1};
  }

  std::string identity() const override { return archived(target_); }
  void archive_code(Archive& archive, runtime::SharedCode& code) const override {
    runtime::archive_as<Code>(archive, code);
  }

  std::unique_ptr<runtime::Program> load(const targets::Code& code,
                                         const std::string& binary) override {
    check_in_browser(binary, code.name);
    return std::make_unique<LoadedProgram>(machine_, static_cast<const Code&>(code), binary);
  }

  bool has_addresses() const override { return true; }

 private:
  Machine machine_;
  Target target_;
};

class FeaturesMarker final : public runtime::Marker {
 public:
  bool is_reached() const override { return browser_simd() != Simd::not_yet_known; }
  void wait() const override {
    runtime::browser::block_until([this] { return is_reached(); });
  }
  double seconds_since(const Marker& /*start*/) const override { return 0; }
};

class WasmDriver final : public runtime::Driver {
 public:
  explicit WasmDriver(std::optional<int> workers)
      : target_{.shared = can_share_memory(), .fuses = false},
        workers_(target_.shared ? workers.value_or(browser_cores()) : 1) {}

  std::unique_ptr<runtime::Marker> start_finding() override {
    if (browser_simd() != Simd::not_yet_known) return nullptr;
    return std::make_unique<FeaturesMarker>();
  }

  std::vector<Device> devices() override {
    if (browser_cores() == 0) {
      throw BackendUnavailable("there are no workers here. Node.js needs version 20.16 or later");
    }
    if (browser_simd() == Simd::none)
      throw BackendUnavailable("this browser has no WebAssembly SIMD");
    target_.fuses = browser_simd() == Simd::fused;
    return {Device(Backend::wasm, 0,
                   {.name = "WebAssembly",
                    .kind = DeviceKind::cpu,
                    .architecture = target_.fuses ? "simd128+fma" : "simd128",
                    .driver = target_.shared ? "workers on shared memory"
                                             : "one worker, as the page has no shared memory",
                    .memory_bytes = highest_address - lowest_address,
                    .compute_units = workers_,
                    .warp_size = threads_in_warp,
                    .max_group_size = 1024,
                    .shared_bytes_per_group = 1 << 20})};
  }

  std::unique_ptr<runtime::Engine> open(std::size_t /*index*/) override {
    return std::make_unique<WasmEngine>(workers_, target_);
  }

 private:
  Target target_;
  int workers_;
};

}  // namespace

std::unique_ptr<runtime::Driver> make_driver(std::optional<int> workers) {
  return std::make_unique<WasmDriver>(workers);
}

}  // namespace kiln::wasm
