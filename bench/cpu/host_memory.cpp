// The memory of the peers that are loops on the host.

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "../peer.hpp"

namespace bench::peer {

bool is_on_host() { return true; }

/// In large pages, as kiln's large buffers are.
std::shared_ptr<void> allocate(std::size_t bytes) {
  constexpr std::size_t large_page = std::size_t{2} << 20;
  void* memory = nullptr;
  if (posix_memalign(&memory, large_page, bytes) != 0) throw std::runtime_error("out of memory");
  madvise(memory, bytes, MADV_HUGEPAGE);
  return {memory, std::free};
}

void copy(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }

void synchronize() {}

}  // namespace bench::peer
