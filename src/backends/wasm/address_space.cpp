#include "backends/wasm/address_space.hpp"

#include <iterator>

#include "support/bits.hpp"

namespace kiln::wasm {

std::optional<std::uint32_t> AddressSpace::allocate(std::uint64_t bytes) {
  if (bytes > largest_free()) return {};
  const std::uint32_t wanted = round_up(static_cast<std::uint32_t>(bytes), granule);
  const auto [size, start] = *by_size_.lower_bound({wanted, 0});
  remove(start, size);
  if (size > wanted) add(start + wanted, size - wanted);
  return start;
}

void AddressSpace::release(std::uint32_t start, std::uint32_t bytes) {
  std::uint32_t end = start + round_up(bytes, granule);
  if (const auto after = sizes_.find(end); after != sizes_.end()) {
    end += after->second;
    remove(after->first, after->second);
  }
  if (const auto after = sizes_.lower_bound(start); after != sizes_.begin()) {
    if (const auto [before, size] = *std::prev(after); before + size == start) {
      remove(before, size);
      start = before;
    }
  }
  add(start, end - start);
}

void AddressSpace::add(std::uint32_t start, std::uint32_t size) {
  sizes_.emplace(start, size);
  by_size_.emplace(size, start);
}

void AddressSpace::remove(std::uint32_t start, std::uint32_t size) {
  sizes_.erase(start);
  by_size_.erase({size, start});
}

}  // namespace kiln::wasm
