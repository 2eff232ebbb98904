#include "os/memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "os/linux/segments.hpp"

namespace kiln::os {

void FreeAligned::operator()(std::byte* memory) const { std::free(memory); }

AlignedBytes allocate_aligned(std::size_t bytes, std::size_t alignment) {
  void* memory = nullptr;
  if (posix_memalign(&memory, std::max(alignment, sizeof(void*)), bytes) != 0) return nullptr;
  return AlignedBytes(static_cast<std::byte*>(memory));
}

void prefer_large_pages(void* start, std::size_t bytes) { madvise(start, bytes, MADV_HUGEPAGE); }

std::size_t address_limit() {
  rlimit addresses{};
  getrlimit(RLIMIT_AS, &addresses);
  return addresses.rlim_cur;
}

std::span<std::byte> reserve(std::size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return {};
  return {static_cast<std::byte*>(start), bytes};
}

bool commit(std::span<std::byte> /*reserved*/) { return true; }  // A page's first use does it.

bool make_executable(std::span<std::byte> committed) {
  auto* const start = reinterpret_cast<char*>(committed.data());
  __builtin___clear_cache(start, start + committed.size());
  return mprotect(start, committed.size(), PROT_READ | PROT_EXEC) == 0;
}

void release(std::span<std::byte> pages) { munmap(pages.data(), pages.size()); }

std::span<const std::byte> segment_around(const void* address) {
  std::span<const std::byte> bytes;
  with_segment_around(address, [&](const dl_phdr_info& file, const Segment& segment) {
    bytes = {std::bit_cast<const std::byte*>(file.dlpi_addr + segment.p_vaddr), segment.p_memsz};
  });
  return bytes;
}

}  // namespace kiln::os
