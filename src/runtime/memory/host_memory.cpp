#include "runtime/memory/host_memory.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>

#include "kiln/error.hpp"
#include "os/machine.hpp"
#include "os/memory.hpp"
#include "runtime/thread_pool.hpp"
#include "support/format.hpp"

namespace kiln::runtime {
namespace {

constexpr std::size_t least_alignment = 256;
constexpr std::size_t large_page = std::size_t{2} << 20;

// From here on, an allocation costs far more than asking the system about its memory.
constexpr std::size_t large_allocation = 8 * large_page;

// Pages that nothing has touched yet still look free to the system, so kiln keeps its own count.
std::atomic<std::size_t> bytes_in_use = 0;

std::size_t room_for(std::size_t bytes) {
  const auto limit = static_cast<std::size_t>(os::host_memory_bytes());
  const std::size_t room = limit - std::min(limit, bytes_in_use.load());
  if (bytes < large_allocation) return room;
  return std::min(room, static_cast<std::size_t>(os::available_host_memory_bytes()));
}

os::AlignedBytes allocate(std::size_t bytes) {
  if (const std::size_t room = room_for(bytes); bytes > room) {
    throw OutOfMemory(format("cannot allocate {} bytes: the host has room for {}", bytes, room));
  }
  const bool large = bytes >= large_allocation;
  os::AlignedBytes data = os::allocate_aligned(bytes, large ? large_page : least_alignment);
  if (!data) {
    throw OutOfMemory(format("cannot allocate {} bytes: the system refused them", bytes));
  }
  if (large) os::prefer_large_pages(data.get(), bytes);
  return data;
}

std::byte* data(const Memory& memory) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): on the host, a kernel's pointer is an ordinary one
  return reinterpret_cast<std::byte*>(memory.address());
}

/// Reached from the start, since a HostQueue has no work outstanding.
class HostMarker final : public Marker {
 public:
  bool is_reached() const override { return true; }
  void wait() const override {}
  double seconds_since(const Marker& start) const override {
    return std::chrono::duration<double>(time_ - static_cast<const HostMarker&>(start).time_)
        .count();
  }

 private:
  std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

class BorrowedMemory final : public Memory {
 public:
  explicit BorrowedMemory(std::uint64_t address) : address_(address) {}

  std::uint64_t address() const override { return address_; }

 private:
  std::uint64_t address_;
};

/// One core cannot use all of the memory's bandwidth.
void in_parallel_blocks(std::size_t bytes, auto handle_block) {
  const auto body = [&](std::int64_t begin, std::int64_t end) {
    handle_block(static_cast<std::size_t>(begin), static_cast<std::size_t>(end - begin));
  };
  parallel_for(static_cast<std::int64_t>(bytes), body, large_page);
}

}  // namespace

void copy_runs(std::byte* to, const std::byte* from, const Runs& runs) {
  if (runs.count == 1) {
    return in_parallel_blocks(runs.bytes, [&](std::size_t start, std::size_t bytes) {
      std::memcpy(to + start, from + start, bytes);
    });
  }
  for (std::size_t run = 0; run < runs.count; ++run) {
    std::memcpy(to + run * runs.to_pitch, from + run * runs.from_pitch, runs.bytes);
  }
}

HostMemory::HostMemory(std::size_t bytes) : data_(allocate(bytes)), bytes_(bytes) {
  bytes_in_use += bytes_;
}

HostMemory::~HostMemory() { bytes_in_use -= bytes_; }

void HostQueue::write(Memory& to, std::size_t offset, const std::byte* from, const Runs& runs) {
  copy_runs(data(to) + offset, from, runs);
}

void HostQueue::read(std::byte* to, const Memory& from, std::size_t offset, const Runs& runs) {
  copy_runs(to, data(from) + offset, runs);
}

void HostQueue::copy(Memory& to, std::size_t to_offset, const Memory& from, std::size_t from_offset,
                     const Runs& runs) {
  copy_runs(data(to) + to_offset, data(from) + from_offset, runs);
}

void HostQueue::zero(Memory& memory, std::size_t offset, std::size_t bytes) {
  in_parallel_blocks(bytes, [first = data(memory) + offset](std::size_t start, std::size_t size) {
    std::memset(first + start, 0, size);
  });
}

std::unique_ptr<Marker> HostQueue::mark() { return std::make_unique<HostMarker>(); }

std::unique_ptr<Memory> HostEngine::allocate(std::size_t bytes) {
  return std::make_unique<HostMemory>(bytes);
}

std::unique_ptr<PinnedMemory> HostEngine::allocate_pinned(std::size_t bytes) {
  return std::make_unique<HostMemory>(bytes);
}

std::unique_ptr<Memory> HostEngine::borrow_memory(NativePlace start, std::size_t /*bytes*/) {
  return std::make_unique<BorrowedMemory>(start.offset);
}

std::unique_ptr<Queue> HostEngine::borrow_queue(void* /*native*/) {
  throw InvalidArgument("the host has no native streams: use create_stream()");
}

DeviceProperties host_properties(DeviceKind kind) {
  return {.name = os::processor_name(),
          .kind = kind,
          .memory_bytes = os::host_memory_bytes(),
          .compute_units = thread_count(),
          .max_group_size = 1024,
          .shared_bytes_per_group = 1 << 20};
}

}  // namespace kiln::runtime
