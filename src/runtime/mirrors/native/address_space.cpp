#include "runtime/mirrors/address_space.hpp"

#include <link.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>

#include <bit>

#include "kiln/error.hpp"
#include "support/format.hpp"

namespace kiln::runtime {

std::size_t usual_mirror_capacity() {
  rlimit addresses{};
  getrlimit(RLIMIT_AS, &addresses);
  return std::min<std::size_t>(std::size_t{16} << 30, addresses.rlim_cur / 16);
}

std::span<std::byte> reserve_addresses(std::size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start != MAP_FAILED) return {static_cast<std::byte*>(start), bytes};
  throw OutOfMemory(
      format("cannot reserve {} bytes of addresses for a mirror. Give it a smaller "
             "MirrorOptions::capacity",
             bytes));
}

void release_addresses(std::span<std::byte> bytes) { munmap(bytes.data(), bytes.size()); }

std::span<const std::byte> constants_beside(const char* table) {
  struct Search {
    std::uintptr_t address;
    std::span<const std::byte> segment;
  } search{std::bit_cast<std::uintptr_t>(table), {}};
  const auto look_in = [](dl_phdr_info* object, std::size_t /*size*/, void* data) {
    auto& [address, segment] = *static_cast<Search*>(data);
    for (const auto& header : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const std::uintptr_t start = object->dlpi_addr + header.p_vaddr;
      if (header.p_type != PT_LOAD || address - start >= header.p_memsz) continue;
      segment = {std::bit_cast<const std::byte*>(start), header.p_memsz};
      return 1;
    }
    return 0;
  };
  dl_iterate_phdr(look_in, &search);
  return search.segment;
}

}  // namespace kiln::runtime
