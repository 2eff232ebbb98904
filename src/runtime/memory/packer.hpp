// Memory for devices on which a kernel can reach only a few objects: WebGPU's bindings, or WebGL's
// texture units. When a launch has more, the smallest move into one object, and stay there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <span>
#include <vector>

#include "image/kernel_image.hpp"
#include "runtime/backend.hpp"

namespace kiln::runtime {

class BlockMemory;

/// One of the device's objects. A driver derives from it, to own the object.
class Block : public std::enable_shared_from_this<Block> {
 public:
  /// What is in a fixed block is known to other code, and may not move for good.
  Block(Packer& packer, void* its_object, std::uint64_t its_bytes, bool is_fixed);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  virtual ~Block();

  void* const object;
  const std::uint64_t bytes;

 private:
  friend class BlockMemory;
  friend class Packer;

  Packer& packer_;
  std::uint64_t tag_;
  bool is_fixed_;
  std::vector<BlockMemory*> residents_;
};

struct BlockPlace {
  std::shared_ptr<Block> block;
  std::uint64_t offset = 0;
};

/// Its address is a tagged pointer, whose tag is its block's.
class BlockMemory final : public Memory {
 public:
  BlockMemory(BlockPlace place, std::size_t bytes);
  BlockMemory(const BlockMemory&) = delete;
  BlockMemory& operator=(const BlockMemory&) = delete;
  ~BlockMemory() override;

  std::uint64_t address() const override;
  NativePlace native() const override;
  std::uint32_t granule() const override;
  bool is_as_allocated() const override;
  /// Good while the packer is locked.
  const BlockPlace& place() const { return place_; }

 private:
  friend class Packer;

  void settle(BlockPlace place);

  Packer& packer_;
  BlockPlace place_;
  std::uint64_t bytes_;
};

/// Decides what lies in which block. All of its engine's memory is BlockMemory, and all of its
/// engine's queues run their work in one order.
class Packer {
 public:
  /// Keeps memories where they are, for one launch.
  class Hold {
   public:
    Hold() = default;
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold();

   private:
    friend class Packer;

    struct Visit {
      BlockMemory* memory;
      BlockPlace home;
    };

    std::shared_lock<std::shared_mutex> staying_;
    std::unique_lock<std::shared_mutex> moving_;
    std::vector<Visit> visits_;  ///< Of fixed memories, which go home afterwards.
  };

  virtual ~Packer() = default;

  /// Brings a launch's memories into few enough blocks, as far as their sizes allow, and into one
  /// if the kernel picks among many. Null stands for empty views. The memories must outlive `hold`.
  void gather(std::span<Memory* const> memories, std::size_t argument_bytes, ShaderNeeds needs,
              Hold& hold);
  /// Gives the memory a block of its own for good, which other code may then use.
  void expose(Memory& memory);
  /// Gives back the room that freed memories have left in blocks.
  void tidy();

  /// No memory moves while this is held.
  std::shared_lock<std::shared_mutex> hold_still() { return std::shared_lock(layout_mutex_); }
  /// How often memory has moved. It needs the above, or a Hold.
  std::uint64_t moves() const { return moves_; }

  /// A driver holds this while it works on blocks.
  std::unique_lock<std::recursive_mutex> lock() { return std::unique_lock(mutex_); }
  /// Null for a null pointer.
  Block* block_at(std::uint64_t pointer) const;
  /// Null unless the object is some block's.
  std::shared_ptr<Block> block_of(const void* object) const;

 private:
  friend class Block;
  friend class BlockMemory;

  /// Memories that are to share a block.
  struct Party;

  /// How many blocks any kernel with that many bytes of arguments can reach.
  virtual std::size_t most_blocks(std::size_t argument_bytes) const = 0;
  virtual std::uint64_t largest_block() const = 0;
  virtual std::shared_ptr<Block> create_block(std::uint64_t bytes) = 0;
  virtual void copy(const BlockPlace& to, const BlockPlace& from, std::uint64_t bytes) = 0;
  /// Puts the work so far ahead of whatever other code gives to the device next.
  virtual void flush() = 0;

  static std::vector<Party> parties_of(std::span<Memory* const> memories, bool with_neighbours);
  std::vector<Party> merged(std::span<const Party> parties, std::size_t& excess) const;
  void unite(std::span<Memory* const> memories);
  void house(const Party& party, std::vector<Hold::Visit>* visits);
  void move(BlockMemory& memory, BlockPlace to);

  std::shared_mutex layout_mutex_;  ///< Shared by launches, and taken before `mutex_`.
  std::recursive_mutex mutex_;
  std::vector<Block*> blocks_;  ///< By tag.
  std::vector<std::uint64_t> free_tags_;
  std::uint64_t moves_ = 0;
  bool has_gaps_ = false;
};

}  // namespace kiln::runtime
