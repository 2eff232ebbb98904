#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace kiln {

/// A hash map from which entries leave in the reverse of the order in which they came, as those of
/// nested scopes do. It is two arrays, where std::unordered_map has a node for each entry and so
/// spends a large function's time waiting for memory. `Key::hash()` need not mix its bits.
template <class Key, class Mapped>
class StackMap {
 public:
  /// Adds a default value for a new key. The reference lasts until another is added.
  Mapped& operator[](const Key& key) {
    if (2 * entries_.size() >= slots_.size()) reserve(entries_.size() + 1);
    const std::uint32_t hash = mixed(key.hash());
    Slot& slot = find(hash, [&](const Entry& entry) { return entry.key == key; });
    if (slot.count == 0) {
      entries_.push_back({key, {}, hash});
      slot = {hash, static_cast<std::uint32_t>(entries_.size())};
    }
    return entries_[slot.count - 1].mapped;
  }

  std::size_t size() const { return entries_.size(); }

  void reserve(std::size_t count) {
    constexpr std::size_t fewest_slots = 16;
    const std::size_t slots = std::max(fewest_slots, std::bit_ceil(2 * count));
    if (slots <= slots_.size()) return;
    entries_.reserve(slots / 2);
    slots_.assign(slots, {});
    std::uint32_t placed = 0;
    for (const Entry& entry : entries_) slot_for(entry) = {entry.hash, ++placed};
  }

  /// Removes all but the oldest `count` entries. No search for those passes a newer one's slot.
  void keep_first(std::size_t count) {
    for (; entries_.size() > count; entries_.pop_back()) slot_for(entries_.back()) = {};
  }

 private:
  struct Entry {
    Key key;
    Mapped mapped;
    std::uint32_t hash;
  };
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t count = 0;  ///< Of the entries up to its own. Zero if it is free.
  };

  static std::uint32_t mixed(std::uint64_t hash) {
    constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
    return static_cast<std::uint32_t>((hash ^ hash >> 32) * golden_ratio >> 32);
  }

  /// The slot of the entry that is sought, or else the free one where it belongs.
  Slot& find(std::uint32_t hash, auto is_sought) {
    for (std::size_t place = hash;; ++place) {
      Slot& slot = slots_[place & (slots_.size() - 1)];
      if (slot.count == 0 || (slot.hash == hash && is_sought(entries_[slot.count - 1])))
        return slot;
    }
  }

  Slot& slot_for(const Entry& entry) {
    return find(entry.hash, [&](const Entry& other) { return &other == &entry; });
  }

  std::vector<Entry> entries_;
  std::vector<Slot> slots_;  ///< A power of two, at most half of them in use.
};

}  // namespace kiln
