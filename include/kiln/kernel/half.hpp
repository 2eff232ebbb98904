// Floats of 16 bits, for the host and for kernels.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "kiln/detail/narrow_floats.hpp"

// In a kernel, each call becomes the device's form of the builtin of that name.
extern "C" {
constexpr float kiln_half_to_float(std::uint32_t bits) { return kiln::detail::half_to_float(bits); }
constexpr std::uint32_t kiln_float_to_half(float x) { return kiln::detail::float_to_half(x); }
constexpr std::uint32_t kiln_float_to_bfloat16(float x) {
  return kiln::detail::float_to_bfloat16(x);
}
}

namespace kiln {
// A namespace of its own, so that a call with such an argument finds nothing else of kiln's.
namespace detail::float16 {

/// Converts to and from other numbers as float does. Arithmetic between two of one type gives that
/// type, correctly rounded; anything else, comparison included, sees it as a float.
template <int Digits>
class Float16 {
 public:
  Float16() = default;

  /// Rounds to nearest even, once. What is too large becomes infinite.
  constexpr Float16(float value)
      : bits_(static_cast<std::uint16_t>(is_half ? kiln_float_to_half(value)
                                                 : kiln_float_to_bfloat16(value))) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  constexpr Float16(Number value) : Float16(round_to_odd(value)) {}
  template <int OtherDigits>
  constexpr explicit Float16(Float16<OtherDigits> other) : Float16(static_cast<float>(other)) {}

  /// Is exact.
  constexpr operator float() const {
    return is_half ? kiln_half_to_float(bits_) : std::bit_cast<float>(std::uint32_t{bits_} << 16);
  }

  static constexpr Float16 from_bits(std::uint16_t bits) { return std::bit_cast<Float16>(bits); }
  constexpr std::uint16_t bits() const { return bits_; }

  constexpr Float16 operator+() const { return *this; }
  constexpr Float16 operator-() const {
    return from_bits(static_cast<std::uint16_t>(bits_ ^ 0x8000));
  }

  constexpr Float16& operator+=(auto other) { return *this = *this + other; }
  constexpr Float16& operator-=(auto other) { return *this = *this - other; }
  constexpr Float16& operator*=(auto other) { return *this = *this * other; }
  constexpr Float16& operator/=(auto other) { return *this = *this / other; }

 private:
  static constexpr bool is_half = Digits == 11;

  std::uint16_t bits_;
};

// A float has over twice the digits, so rounding to it first never changes these results.
template <int Digits>
constexpr Float16<Digits> operator+(Float16<Digits> a, Float16<Digits> b) {
  return float{a} + float{b};
}
template <int Digits>
constexpr Float16<Digits> operator-(Float16<Digits> a, Float16<Digits> b) {
  return float{a} - float{b};
}
template <int Digits>
constexpr Float16<Digits> operator*(Float16<Digits> a, Float16<Digits> b) {
  return float{a} * float{b};
}
template <int Digits>
constexpr Float16<Digits> operator/(Float16<Digits> a, Float16<Digits> b) {
  return float{a} / float{b};
}

}  // namespace detail::float16

/// IEEE 754's binary16: 11 significant bits, and numbers up to 65,504.
using Half = detail::float16::Float16<11>;

/// The upper half of a float: 8 significant bits, and float's range.
using BFloat16 = detail::float16::Float16<8>;

}  // namespace kiln

/// What is not restated here is as for float.
template <int Digits>
// NOLINTNEXTLINE(bugprone-std-namespace-modification): a specialisation for a type of our own.
class std::numeric_limits<kiln::detail::float16::Float16<Digits>>
    : public std::numeric_limits<float> {
  using Number = kiln::detail::float16::Float16<Digits>;

  /// The number with this exponent, plus `steps` units in its last place.
  static constexpr Number at(int exponent, int steps = 0) {
    return Number::from_bits(
        static_cast<std::uint16_t>(((exponent + max_exponent - 1) << (Digits - 1)) + steps));
  }

 public:
  static constexpr bool is_iec559 = Digits == 11;
  static constexpr int digits = Digits;
  static constexpr int digits10 = is_iec559 ? 3 : 2;
  static constexpr int max_digits10 = digits10 + 2;
  static constexpr int max_exponent = 1 << (15 - Digits);
  static constexpr int min_exponent = 3 - max_exponent;
  static constexpr int max_exponent10 = is_iec559 ? 4 : 38;
  static constexpr int min_exponent10 = is_iec559 ? -4 : -37;

  static constexpr Number min() noexcept { return at(min_exponent - 1); }
  static constexpr Number max() noexcept { return at(max_exponent, -1); }
  static constexpr Number lowest() noexcept { return -max(); }
  static constexpr Number epsilon() noexcept { return at(1 - Digits); }
  static constexpr Number round_error() noexcept { return at(-1); }
  static constexpr Number infinity() noexcept { return at(max_exponent); }
  static constexpr Number quiet_NaN() noexcept { return at(max_exponent, 1 << (Digits - 2)); }
  static constexpr Number signaling_NaN() noexcept { return at(max_exponent, 1 << (Digits - 3)); }
  static constexpr Number denorm_min() noexcept { return Number::from_bits(1); }
};
