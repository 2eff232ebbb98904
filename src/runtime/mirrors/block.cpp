#include "runtime/mirrors/block.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "os/static_mutex.hpp"
#include "os/thread_slot.hpp"
#include "runtime/mirrors/address_space.hpp"
#include "runtime/mirrors/allocations.hpp"

namespace kiln::runtime {
namespace {

// None has a destructor, since memory is freed until the process ends.
constinit os::StaticMutex mutex;
constinit MirrorBlock* first_block = nullptr;

/// All blocks lie between these, so most calls of `free` need no lock.
constinit std::atomic<std::uintptr_t> lowest = UINTPTR_MAX;
constinit std::atomic<std::uintptr_t> highest = 0;

MirrorBlock* being_filled() { return static_cast<MirrorBlock*>(os::thread_slot()); }

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

bool may_be_in_a_block(const void* pointer) {
  return address_of(pointer) >= lowest.load(std::memory_order_relaxed) &&
         address_of(pointer) < highest.load(std::memory_order_relaxed);
}

}  // namespace

/// The list of all blocks, and their contents.
class MirrorBlocks {
 public:
  static void add(MirrorBlock& block) {
    const std::lock_guard lock(mutex);
    block.next_ = std::exchange(first_block, &block);
    find_bounds();
  }

  static void* allocate(MirrorBlock& block, std::size_t bytes, std::size_t alignment) {
    const std::lock_guard lock(mutex);
    const std::size_t offset =
        commit(block, bytes + alignment) ? block.heap().allocate(bytes, alignment) : 0;
    block.has_overflowed_ |= offset == 0;
    if (offset == 0) return nullptr;
    ++block.users_;
    return &block.bytes_[offset];
  }

  static bool free(void* pointer) {
    std::unique_lock lock(mutex);
    MirrorBlock* block = holder_of(pointer);
    if (block == nullptr) return false;
    block->heap().free(offset_in(*block, pointer));
    release(*block, std::move(lock));
    return true;
  }

  static std::size_t usable_bytes(void* pointer) {
    const std::lock_guard lock(mutex);
    MirrorBlock* block = holder_of(pointer);
    return block != nullptr ? block->heap().usable_bytes(offset_in(*block, pointer)) : 0;
  }

  static void release(MirrorBlock& block, std::unique_lock<os::StaticMutex> lock) {
    if (--block.users_ > 0) return;
    MirrorBlock** link = &first_block;
    while (*link != &block) link = &(*link)->next_;
    *link = block.next_;
    find_bounds();
    lock.unlock();
    delete &block;
  }

 private:
  /// Makes so many bytes above the top ready, and some more, as far as the block has them.
  static bool commit(MirrorBlock& block, std::size_t bytes) {
    constexpr std::size_t spare = 1 << 20;
    const std::size_t size = block.bytes_.size();
    if (bytes > size) return false;
    const auto end_with = [&](std::size_t more) {
      return std::min(block.state_.top + bytes + more, size);
    };
    if (end_with(spare) <= block.committed_) return true;
    const std::size_t end = end_with(2 * spare);
    if (!commit_addresses(block.bytes_.first(end).subspan(block.committed_))) return false;
    block.committed_ = end;
    return true;
  }

  static std::size_t offset_in(const MirrorBlock& block, const void* pointer) {
    return address_of(pointer) - address_of(block.bytes_.data());
  }

  static MirrorBlock* holder_of(const void* pointer) {
    MirrorBlock* block = first_block;
    while (block != nullptr && !block->contains(pointer)) block = block->next_;
    return block;
  }

  static void find_bounds() {
    std::uintptr_t low = UINTPTR_MAX;
    std::uintptr_t high = 0;
    for (const MirrorBlock* block = first_block; block != nullptr; block = block->next_) {
      low = std::min(low, address_of(block->bytes_.data()));
      high = std::max(high, address_of(block->bytes_.data()) + block->bytes_.size());
    }
    lowest = low;
    highest = high;
  }
};

MirrorBlock::MirrorBlock(std::size_t capacity) : bytes_(reserve_addresses(capacity)) {}
MirrorBlock::~MirrorBlock() { release_addresses(bytes_); }

MirrorBlock::Owner MirrorBlock::create(std::size_t capacity) {
  const Filling outside(nullptr);
  Owner block(new MirrorBlock(capacity));
  MirrorBlocks::add(*block);
  return block;
}

void MirrorBlock::Abandon::operator()(MirrorBlock* block) const {
  MirrorBlocks::release(*block, std::unique_lock(mutex));
}

MirrorBlock::Filling::Filling(MirrorBlock* block) : outer_(being_filled()) {
  os::set_thread_slot(block);
}
MirrorBlock::Filling::~Filling() { os::set_thread_slot(outer_); }

bool MirrorBlock::contains(const void* pointer) const {
  return address_of(pointer) - address_of(bytes_.data()) < bytes_.size();
}

std::size_t MirrorBlock::used_bytes() const {
  const std::lock_guard lock(mutex);
  return state_.top;
}

bool MirrorBlock::take_overflow() {
  const std::lock_guard lock(mutex);
  return std::exchange(has_overflowed_, false);
}

bool is_filling_mirror() noexcept { return being_filled() != nullptr; }

void* allocate_in_mirror(std::size_t bytes, std::size_t alignment) noexcept {
  return MirrorBlocks::allocate(*being_filled(), bytes, alignment);
}

bool free_in_mirror(void* pointer) noexcept {
  return may_be_in_a_block(pointer) && MirrorBlocks::free(pointer);
}

std::size_t usable_bytes_in_mirror(void* pointer) noexcept {
  return may_be_in_a_block(pointer) ? MirrorBlocks::usable_bytes(pointer) : 0;
}

}  // namespace kiln::runtime
