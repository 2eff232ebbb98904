#include "backends/wasm/browser/heap.hpp"

#include <algorithm>

#include "kiln/error.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"

namespace kiln::wasm {

std::uint32_t Heap::allocate(std::uint64_t bytes) {
  const std::optional<std::uint32_t> start = space_.allocate(bytes);
  if (!start) {
    throw OutOfMemory(format("cannot allocate {} bytes: WebAssembly's 4 GiB have room for {}",
                             bytes, space_.largest_free()));
  }
  const std::uint64_t end = *start + bytes;
  constexpr std::uint64_t pages_per_step = 16;
  const std::uint32_t pages = round_up(divide_rounding_up(end, page_bytes), pages_per_step);
  if (pages > pages_ && !pool_.grow(pages)) {
    release(*start, bytes);
    throw OutOfMemory(
        format("cannot allocate {} bytes: the browser refused to grow the memory to {}", bytes,
               pages * page_bytes));
  }
  pages_ = std::max(pages_, pages);
  allocated_end_ = std::max<std::uint32_t>(allocated_end_, end);
  return *start;
}

void Heap::zero(std::uint32_t start, std::uint32_t bytes) {
  if (start < written_end_) pool_.zero(start, std::min(bytes, written_end_ - start));
}

Block::Block(Heap& heap, std::uint64_t bytes, std::uint32_t alignment)
    : heap_(heap),
      alignment_(std::max(alignment, AddressSpace::granule)),
      bytes_(bytes + alignment_ - AddressSpace::granule),
      start_(heap.allocate(bytes_)) {}

std::uint64_t Block::address() const { return round_up(start_, alignment_); }

}  // namespace kiln::wasm
