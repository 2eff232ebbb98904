#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace kiln::wasm {

/// Hands out ranges of addresses: the smallest free one that is large enough, and the lowest of
/// those. A range that comes back joins its free neighbours.
class AddressSpace {
 public:
  /// Each range is a multiple of this, so all are aligned to it if `start` is.
  static constexpr std::uint32_t granule = 256;

  AddressSpace(std::uint32_t start, std::uint32_t end) { add(start, end - start); }

  /// `bytes` is not zero.
  std::optional<std::uint32_t> allocate(std::uint64_t bytes);
  void release(std::uint32_t start, std::uint32_t bytes);

  /// The most that `allocate` can give now.
  std::uint32_t largest_free() const { return by_size_.empty() ? 0 : by_size_.rbegin()->first; }

 private:
  void add(std::uint32_t start, std::uint32_t size);
  void remove(std::uint32_t start, std::uint32_t size);

  std::map<std::uint32_t, std::uint32_t> sizes_;               ///< Of the free ranges, by start.
  std::set<std::pair<std::uint32_t, std::uint32_t>> by_size_;  ///< The same, as size and start.
};

}  // namespace kiln::wasm
