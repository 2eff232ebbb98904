#pragma once

#include <cstdint>

#include "backends/wasm/address_space.hpp"
#include "backends/wasm/browser/pool.hpp"
#include "runtime/backend.hpp"
#include "targets/wasm/target.hpp"

namespace kiln::wasm {

/// Without the last page, no pointer past the end of a buffer wraps.
inline constexpr std::uint32_t highest_address = (most_pages - 1) * page_bytes;

/// Shares out a pool's memory, and grows it as need be. A pool does all its work in order, so a
/// range can be given out again while earlier commands still use it.
class Heap {
 public:
  explicit Heap(Pool& pool) : pool_(pool) {}

  /// Throws OutOfMemory, and is then as it was.
  std::uint32_t allocate(std::uint64_t bytes);
  void release(std::uint32_t start, std::uint32_t bytes) { space_.release(start, bytes); }

  /// Call it before any command that writes, other than `zero`.
  void expect_writes() { written_end_ = allocated_end_; }
  /// Leaves out memory that is new, which costs nothing until it is touched.
  void zero(std::uint32_t start, std::uint32_t bytes);

 private:
  Pool& pool_;
  AddressSpace space_{lowest_address, highest_address};
  std::uint32_t pages_ = 0;
  std::uint32_t allocated_end_ = 0;  ///< Of all ranges so far.
  std::uint32_t written_end_ = 0;
};

/// A range of a heap.
class Block final : public runtime::Memory {
 public:
  /// `alignment` is a power of two.
  Block(Heap& heap, std::uint64_t bytes, std::uint32_t alignment = 1);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() override { heap_.release(start_, bytes_); }

  std::uint64_t address() const override;

 private:
  Heap& heap_;
  std::uint32_t alignment_;
  std::uint64_t bytes_;
  std::uint32_t start_;
};

}  // namespace kiln::wasm
