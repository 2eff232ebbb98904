#pragma once

#include <cstdint>

namespace kiln {

/// A mask of the lowest `count` bits, for any count from 0 to 64.
constexpr std::uint64_t low_bits(unsigned count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

template <class T>
constexpr T divide_rounding_up(T value, T divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

template <class T>
constexpr T round_up(T value, T multiple) {
  return divide_rounding_up(value, multiple) * multiple;
}

/// A digest that takes in one more number.
constexpr std::uint64_t mixed(std::uint64_t digest, std::uint64_t number) {
  const std::uint64_t product = (digest ^ number) * 0x9E37'79B9'7F4A'7C15;
  return product ^ product >> 32;
}

/// The alignment of an address `offset` bytes past one that is aligned to `alignment`.
constexpr std::uint32_t alignment_after(std::uint32_t alignment, std::uint64_t offset) {
  const std::uint64_t both = alignment | offset;
  return static_cast<std::uint32_t>(both & (~both + 1));
}

}  // namespace kiln
