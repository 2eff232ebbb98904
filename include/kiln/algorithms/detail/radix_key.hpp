// Keys and values as a radix sort sees them. Only their sizes tell its kernels apart, so that
// `int`, `unsigned` and `float` share theirs.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "kiln/kernel/half.hpp"
#include "kiln/kernel/specialized.hpp"

namespace kiln::detail {

template <std::size_t bytes>
using UnsignedOfSize = std::conditional_t<
    bytes == 1, std::uint8_t,
    std::conditional_t<bytes == 2, std::uint16_t,
                       std::conditional_t<bytes == 4, std::uint32_t, std::uint64_t>>>;

template <class T>
concept FloatKey = std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, Half> ||
                   std::same_as<T, BFloat16>;

template <class T>
concept RadixKey = FloatKey<T> || ((std::integral<T> || std::is_enum_v<T>) && sizeof(T) <= 8);

/// Gives each key a rank: an unsigned number of the same width, which rises in the sort's order.
/// Keys stay as they are in memory, since those that differ may have one rank.
template <class Bits>
class KeyOrder {
 public:
  static constexpr int width = 8 * sizeof(Bits);

  /// A device that `compares_floats` does so as IEEE 754 says, even with subnormals and NaNs.
  template <RadixKey Key>
  static KeyOrder of(bool descending, bool compares_floats = false) {
    KeyOrder order;
    if constexpr (std::is_enum_v<Key>) {
      return of<std::underlying_type_t<Key>>(descending);
    } else if constexpr (FloatKey<Key>) {
      order.infinity_ = std::bit_cast<Bits>(std::numeric_limits<Key>::infinity());
      order.flipped_ = descending ? top : Bits{0};
      order.compares_floats_ = compares_floats;
    } else {
      order.flipped_ =
          static_cast<Bits>((std::is_signed_v<Key> ? top : 0) ^ (descending ? all : 0));
    }
    return order;
  }

  Bits rank(Bits key) const {
    const auto bits = static_cast<Bits>(key ^ flipped_);
    if (infinity_ == 0) return bits;
    const auto magnitude = static_cast<Bits>(bits & ~top);
    const auto number = static_cast<Bits>((bits & top) != 0 ? top - magnitude : top + magnitude);
    return magnitude > infinity_ ? all : number;  // The zeros are equal, and every NaN is last.
  }

  /// Whether one key comes before another.
  bool operator()(Bits key, Bits other) const {
    if constexpr (sizeof(Bits) >= sizeof(float)) {
      if (compares_floats_) return float_precedes(key, other);
    }
    return rank(key) < rank(other);
  }

  /// The `bits` of the rank from `shift` up.
  std::uint32_t digit(Bits key, int shift, int bits = 8) const {
    return static_cast<std::uint32_t>(rank(key) >> shift) & ((1U << bits) - 1);
  }

  /// A key whose rank has all bits set.
  Bits last() const { return static_cast<Bits>(all ^ flipped_); }

 private:
  static constexpr Bits all = std::numeric_limits<Bits>::max();
  static constexpr Bits top = Bits{1} << (width - 1);

  /// Two instructions, where two ranks take ten.
  bool float_precedes(Bits key, Bits other) const {
#if __FINITE_MATH_ONLY__
    return rank(key) < rank(other);  // The compiler would assume that neither is a NaN.
#else
    using Float = std::conditional_t<sizeof(Bits) == sizeof(float), float, double>;
    const auto a = std::bit_cast<Float>(key);
    const auto b = std::bit_cast<Float>(other);
    return !(flipped_ == 0 ? a >= b : a <= b) && !__builtin_isnan(a);
#endif
  }

  Specialized<Bits> flipped_;
  Specialized<Bits> infinity_;  ///< Zero for integers.
  Specialized<bool> compares_floats_;
};

/// The bytes of a value that goes with a key.
template <class Unit, std::size_t count>
struct Payload {
  Unit units[count];
};

template <class T, std::size_t unit = std::min<std::size_t>(alignof(T), 4)>
using PayloadOf = Payload<UnsignedOfSize<unit>, sizeof(T) / unit>;

/// The payload of a sort of keys alone, whose view of them is empty.
struct NoPayload {};

template <class T>
inline constexpr bool is_payload = !std::same_as<std::remove_const_t<T>, NoPayload>;

}  // namespace kiln::detail
