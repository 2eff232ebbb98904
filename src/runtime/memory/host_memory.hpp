// Memory and a queue for the back ends whose device is the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "os/memory.hpp"
#include "runtime/backend.hpp"

namespace kiln::runtime {

class HostMemory final : public Memory, public PinnedMemory {
 public:
  /// Throws OutOfMemory for a size that the system might promise and then fail to give.
  explicit HostMemory(std::size_t bytes);
  HostMemory(const HostMemory&) = delete;
  HostMemory& operator=(const HostMemory&) = delete;
  ~HostMemory() override;

  std::uint64_t address() const override { return reinterpret_cast<std::uintptr_t>(data()); }
  std::byte* data() const override { return data_.get(); }

 private:
  os::AlignedBytes data_;
  std::size_t bytes_;
};

/// Finishes each piece of work, on HostMemory, before it returns. A back end adds `launch`.
class HostQueue : public Queue {
 public:
  void write(Memory& to, std::size_t offset, const std::byte* from, const Runs& runs) override;
  void read(std::byte* to, const Memory& from, std::size_t offset, const Runs& runs) override;
  void copy(Memory& to, std::size_t to_offset, const Memory& from, std::size_t from_offset,
            const Runs& runs) override;
  void zero(Memory& memory, std::size_t offset, std::size_t bytes) override;
  void wait() override {}
  std::unique_ptr<Marker> mark() override;
  void wait_for(const Marker& /*marker*/) override {}
};

/// The memory of such a back end.
class HostEngine : public Engine {
 public:
  std::unique_ptr<Memory> allocate(std::size_t bytes) override;
  std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) override;
  std::unique_ptr<Memory> borrow_memory(NativePlace start, std::size_t bytes) override;
  std::unique_ptr<Queue> borrow_queue(void* native) override;
  bool is_host() const override { return true; }
};

void copy_runs(std::byte* to, const std::byte* from, const Runs& runs);

/// The host's name, memory, thread count and limits. A back end fills in the rest.
DeviceProperties host_properties(DeviceKind kind);

}  // namespace kiln::runtime
