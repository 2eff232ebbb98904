// A kernel's code serves every launch with the same views and shape. Often better code could be
// made if more were known, such as the length of a short loop. The compiler notes each such fact as
// a wish. If the run time sees that it stays the same, it asks for a steady variant that knows it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "support/bits.hpp"

namespace kiln::targets {

using Extent = std::array<std::int64_t, 3>;

/// An extent as one number, if it fits: 31 bits for x, 21 for y and 12 for z.
inline std::optional<std::uint64_t> packed(const Extent& extent) {
  const auto [x, y, z] = extent;
  if (x >> 31 != 0 || y >> 21 != 0 || z >> 12 != 0) return {};
  return static_cast<std::uint64_t>(x | y << 31) | static_cast<std::uint64_t>(z) << 52;
}

inline Extent unpacked(std::uint64_t bits) {
  const auto field = [&](unsigned first, unsigned count) {
    return static_cast<std::int64_t>(bits >> first & low_bits(count));
  };
  return {field(0, 31), field(31, 21), field(52, 12)};
}

struct Wish {
  enum class Kind : std::uint8_t {
    integer,      ///< The `bytes` bytes of the arguments at `place`.
    extent,       ///< Its three axes, as `packed` gives them.
    few_threads,  ///< Always 1. It is granted if the launch has no more than `largest` threads.
    room,         ///< The bytes from the start of the view at `place` to the end of its buffer.
  };

  Kind kind = Kind::integer;
  std::uint32_t place = 0;
  std::uint32_t bytes = 0;
  std::uint64_t largest = UINT64_MAX;  ///< Knowing a larger value would gain nothing.

  bool operator==(const Wish&) const = default;
};

struct SteadyValue {
  Wish wish;
  std::uint64_t value = 0;

  bool operator==(const SteadyValue&) const = default;
};

/// Only what the first variant has asked for can be granted to a steady one.
class Wishlist {
 public:
  Wishlist(const std::vector<SteadyValue>& granted, std::vector<Wish>& asked)
      : granted_(granted), asked_(asked) {}

  /// The value, if this variant has it.
  std::optional<std::uint64_t> ask(const Wish& wish) const {
    if (std::ranges::count(asked_, wish) == 0) asked_.push_back(wish);
    const auto found = std::ranges::find(granted_, wish, &SteadyValue::wish);
    return found == granted_.end() ? std::nullopt : std::optional(found->value);
  }

  std::optional<Extent> ask_for_extent() const {
    const std::optional<std::uint64_t> bits = ask({Wish::Kind::extent});
    return bits ? std::optional(unpacked(*bits)) : std::nullopt;
  }

 private:
  const std::vector<SteadyValue>& granted_;
  std::vector<Wish>& asked_;
};

}  // namespace kiln::targets
