// What a back end implements. The run time has checked every argument before it calls any of this,
// and errors leave as the typed exceptions of <kiln/error.hpp>.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "image/kernel_image.hpp"
#include "kiln/device.hpp"
#include "passes/runner.hpp"
#include "support/archive.hpp"
#include "targets/common/kernel.hpp"
#include "targets/common/order.hpp"
#include "targets/common/quirks.hpp"

namespace kiln {
namespace detail {
struct RegisteredKernel;
}
}  // namespace kiln

namespace kiln::runtime {

class Packer;

using targets::Coarsening;
using targets::Extent;
using targets::GroupShape;
using targets::Quirks;
using targets::Tiling;

/// A byte as the driver names it: in a cl_mem, say, or in no object where memory has addresses.
struct NativePlace {
  void* object = nullptr;
  std::uint64_t offset = 0;
};

/// Memory on the device. Work already given to any queue may still use it when it is destroyed, and
/// must be unharmed.
class Memory {
 public:
  virtual ~Memory() = default;

  /// The bits of a kernel's pointer to its first byte.
  virtual std::uint64_t address() const = 0;
  /// Where it starts. Memory in different objects must not overlap, so a sub-buffer gives its
  /// parent.
  virtual NativePlace native() const { return {nullptr, address()}; }
  /// What the size of its object is a multiple of. A shader sees only whole elements of an array.
  virtual std::uint32_t granule() const { return 16; }
  /// Whether it would serve another buffer as well as new memory.
  virtual bool is_as_allocated() const { return true; }
};

/// Host memory that the device copies to and from while the host goes on. It is aligned to 256
/// bytes, and the run time keeps it until those copies are done.
class PinnedMemory {
 public:
  virtual ~PinnedMemory() = default;

  virtual std::byte* data() const = 0;
};

/// A point in a queue's work. Any thread may use it, and it may outlive its queue.
class Marker {
 public:
  virtual ~Marker() = default;

  /// Whether the work before it is done. Never blocks.
  virtual bool is_reached() const = 0;
  virtual void wait() const = 0;
  /// By the device's clock. Both are reached, and are from one engine.
  virtual double seconds_since(const Marker& start) const = 0;
};

/// `count` runs of `bytes` bytes. On each side, one run starts a pitch after the last.
struct Runs {
  std::size_t bytes = 0;
  std::size_t count = 1;
  std::size_t to_pitch = 0;
  std::size_t from_pitch = 0;
};

/// Of one that other code has opened, and that tells nothing of itself.
inline constexpr std::string_view name_of_adopted_device = "an adopted device";

/// One variant of a kernel, on its way to a back end.
struct CodeRequest {
  passes::Runner& runner;  ///< Has its IR, which is specialised if `Engine::needs_ir`.
  targets::Kernel kernel;
  Quirks quirks{};

  // For a back end that needs no IR.
  const detail::RegisteredKernel* registered = nullptr;
  int warp_size = 1;
  std::uint32_t stack_bytes = 0;
};

/// What an engine has generated. It is that back end's own kind of Code.
using SharedCode = std::shared_ptr<targets::Code>;

template <class Plan>
SharedCode share(targets::CodeWith<Plan> code) {
  return std::make_shared<targets::CodeWith<Plan>>(std::move(code));
}

/// For Engine::archive_code.
template <class Code>
void archive_as(Archive& archive, SharedCode& code) {
  if (archive.is_reading()) code = std::make_shared<Code>();
  archive(static_cast<Code&>(*code));
}

/// A kernel in the form that one engine runs.
class Program {
 public:
  virtual ~Program() = default;

  /// What the driver made of the source, for the disk cache. Empty if the driver does not tell.
  virtual std::string binary() const { return {}; }
};

struct Launch {
  const Program& program;
  /// Never empty. It counts indices, or groups if `over_groups`, and so does the header's. There
  /// are fewer than 2^31 groups on each axis.
  Extent extent;
  GroupShape group;  ///< As proposed to `Engine::generate`.

  /// The user's arguments with views patched, then a LaunchHeader. The queue may change the header,
  /// and copies what it needs before it returns.
  std::span<std::byte> arguments;
  std::uint32_t header_offset;

  bool over_groups = false;
  std::uint32_t dynamic_shared_bytes = 0;
};

/// Runs work in order. One thread uses it at a time.
class Queue {
 public:
  virtual ~Queue() = default;

  /// Is done with `from` on return.
  virtual void write(Memory& to, std::size_t offset, const std::byte* from, const Runs& runs) = 0;
  /// The same from PinnedMemory, which stays as it is until the copy is done. Does not block.
  virtual void write_pinned(Memory& to, std::size_t offset, const std::byte* from,
                            const Runs& runs) {
    write(to, offset, from, runs);
  }
  /// The same for a few bytes. Is done with them on return, and does not wait for earlier work.
  virtual void write_few(Memory& to, std::span<const std::byte> bytes) {
    write(to, 0, bytes.data(), {bytes.size()});
  }
  /// `to` is complete after the next `wait` or marker. Does not block if `to` is PinnedMemory.
  virtual void read(std::byte* to, const Memory& from, std::size_t offset, const Runs& runs) = 0;
  /// The two sides do not overlap.
  virtual void copy(Memory& to, std::size_t to_offset, const Memory& from, std::size_t from_offset,
                    const Runs& runs) = 0;
  virtual void zero(Memory& memory, std::size_t offset, std::size_t bytes) = 0;
  virtual void launch(const Launch& launch) = 0;
  /// `work` gives this queue many copies and launches, which may cost less together.
  virtual void batch(const std::function<void()>& work) { work(); }
  virtual void wait() = 0;
  /// Has the device start on what is queued.
  virtual void flush() {}

  /// The point after all work so far, which is reached with no further call to the queue.
  virtual std::unique_ptr<Marker> mark() = 0;
  /// Holds later work back until a marker of this engine is reached. Does not block, and the marker
  /// may be destroyed on return.
  virtual void wait_for(const Marker& marker) = 0;

  /// For a back end that needs no IR, and so has no FaultRecord: the message of the first fault
  /// since the last call.
  virtual std::optional<std::string> take_fault() { return {}; }

  /// The driver's own queue: a CUstream or a cl_command_queue.
  virtual void* native() const { return nullptr; }

  /// The back end's own queue, where the run time has wrapped it to time its work.
  virtual Queue& unprofiled() { return *this; }
};

/// Work that the driver prepares once, and then runs in order as a whole. It is given that work as
/// a queue is. A run may still be under way when it is destroyed, and must be unharmed.
class Graph {
 public:
  virtual ~Graph() = default;

  virtual void copy(Memory& to, std::size_t to_offset, const Memory& from, std::size_t from_offset,
                    const Runs& runs) = 0;
  virtual void zero(Memory& memory, std::size_t offset, std::size_t bytes) = 0;
  virtual void launch(const Launch& launch) = 0;

  /// Comes after all its work, and before the first run.
  virtual void finish() = 0;
  virtual void run(Queue& queue) = 0;
};

/// An open device, safe to use from any thread. It outlives all that it makes.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Aligned to at least 256 bytes. `bytes` is not zero, here and below.
  virtual std::unique_ptr<Memory> allocate(std::size_t bytes) = 0;
  virtual std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) = 0;
  virtual std::unique_ptr<Queue> create_queue() = 0;
  /// Null where the driver has no such thing.
  virtual std::unique_ptr<Graph> create_graph() { return nullptr; }

  /// Whether two queues can have work under way at once, and not in the order given.
  virtual bool queues_overlap() const { return false; }
  /// Whether the run time is to keep freed memory for later buffers.
  virtual bool wants_pool() const { return true; }
  /// Waits, if need be, until other engines can have the memory that was destroyed.
  virtual void finish_freeing() {}
  /// Whether new memory holds zeros already.
  virtual bool allocates_zeros() const { return false; }
  /// Lets its queues copy from the memory of another engine of its back end, if they can. Then the
  /// queues of each can wait for the other's markers.
  virtual bool connect_to(Engine& /*other*/) { return false; }
  /// Null unless a kernel can reach only so many of the device's objects.
  virtual Packer* packer() { return nullptr; }

  /// The driver's context.
  virtual void* native() const { return nullptr; }
  /// Where each thread has a current context, these make it this one, and restore the earlier one.
  /// They are for other libraries that take the device's addresses. kiln's own calls need neither.
  virtual void push_context() {}
  virtual void pop_context() {}
  /// Memory or a queue that other code made and will release. Each throws InvalidArgument if it can
  /// tell that the handle is not one that this device can use.
  virtual std::unique_ptr<Memory> borrow_memory(NativePlace start, std::size_t bytes) = 0;
  virtual std::unique_ptr<Queue> borrow_queue(void* native) = 0;

  /// Part of a variant's key, so there should be few.
  virtual GroupShape group_for(const Extent& extent) const = 0;

  /// Whether `generate` heeds Kernel::coarsening.
  virtual bool coarsens() const { return false; }

  /// Whether it heeds Kernel::scratch. Otherwise a stack and a heap are local variables like
  /// others.
  virtual bool wants_scratch() const { return false; }

  /// The most threads on each axis of a group, where that is less than the most in all.
  virtual GroupShape group_axis_limits() const { return {UINT32_MAX, UINT32_MAX, UINT32_MAX}; }

  /// Whether its queues finish all work before they return, on any of the host's memory.
  virtual bool is_host() const { return false; }
  virtual bool needs_ir() const { return true; }
  /// Lowers and prints the kernel, with no help from the driver. A page asks a PageCompiler
  /// instead.
  virtual SharedCode generate(const CodeRequest& /*request*/) const { return nullptr; }
  /// Hands what `generate` gave to the driver. `binary` is empty, or what `Program::binary` gave
  /// for this code, which spares the driver the compiling.
  virtual std::unique_ptr<Program> load(const targets::Code& code, const std::string& binary) = 0;

  /// For the disk cache: all that `generate` and `load` depend on, but for the kernel and kiln's
  /// own build. Empty if nothing is to be kept. In a page it is the archived Target.
  virtual std::string identity() const { return {}; }
  /// Writes what `generate` gave, or reads it back. Only for an engine that has an identity.
  virtual void archive_code(Archive& /*archive*/, SharedCode& /*code*/) const {}
  /// One that differs from this order only in ways that cost speed, and that many devices and
  /// launches share. So kilnc can have carried it out ahead of time.
  virtual std::optional<targets::Order> portable(const targets::Order& /*order*/) const {
    return {};
  }
  /// Whether a kernel's pointers are plain addresses, so that it need not know which views share a
  /// buffer.
  virtual bool has_addresses() const { return false; }
  /// Whether a pointer that one launch stores means the same to the next.
  virtual bool keeps_pointers() const { return true; }
  /// Whether its language has a way to order memory between groups.
  virtual bool has_device_fences() const { return true; }
  /// If not, no fault of the device's doubles can matter.
  virtual bool has_own_doubles() const { return true; }

  /// If not, its markers have the host's time.
  virtual bool has_clock() const { return true; }

  /// Fills in what an order says of the device, but for its quirks.
  void describe_in(targets::Order& order) const {
    order.target = identity();
    order.keeps_pointers = keeps_pointers();
    order.has_device_fences = has_device_fences();
  }
};

/// Finds and opens the devices of one back end.
class Driver {
 public:
  virtual ~Driver() = default;

  /// A page finds and opens devices in the background. If one of these gives a marker, the matching
  /// call below comes once it is reached, and does not block.
  virtual std::unique_ptr<Marker> start_finding() { return nullptr; }
  virtual std::unique_ptr<Marker> start_opening(std::size_t /*index*/) { return nullptr; }

  /// Throws BackendUnavailable, with the reason, rather than return none.
  virtual std::vector<Device> devices() = 0;
  virtual std::unique_ptr<Engine> open(std::size_t index) = 0;

  /// Those that its devices are to be examined for.
  virtual Quirks possible_quirks() const { return {}; }
};

}  // namespace kiln::runtime
