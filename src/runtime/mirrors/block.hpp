#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "support/block_heap.hpp"

namespace kiln::runtime {

/// The host's memory of one mirror. It never moves, and lasts until its owner and all that was
/// allocated in it have gone.
class MirrorBlock {
 public:
  struct Abandon {
    void operator()(MirrorBlock* block) const;
  };
  using Owner = std::unique_ptr<MirrorBlock, Abandon>;

  /// Throws OutOfMemory.
  static Owner create(std::size_t capacity);

  /// While one lives, the thread's allocations come from the block, or with null from outside all.
  class Filling {
   public:
    explicit Filling(MirrorBlock* block);
    Filling(const Filling&) = delete;
    Filling& operator=(const Filling&) = delete;
    ~Filling();

   private:
    MirrorBlock* outer_;
  };

  std::span<std::byte> bytes() const { return bytes_; }
  bool contains(const void* pointer) const;
  /// Nothing is allocated beyond so many.
  std::size_t used_bytes() const;
  /// Whether an allocation has failed since the last call.
  bool take_overflow();

 private:
  friend class MirrorBlocks;
  using Heap = BlockHeap<std::size_t>;

  explicit MirrorBlock(std::size_t capacity);
  ~MirrorBlock();

  Heap heap() { return {bytes_.data(), bytes_.size(), state_}; }

  std::span<std::byte> bytes_;
  std::size_t committed_ = 0;
  Heap::State state_;
  std::size_t users_ = 1;  ///< Its owner, and each allocation.
  bool has_overflowed_ = false;
  MirrorBlock* next_ = nullptr;
};

}  // namespace kiln::runtime
