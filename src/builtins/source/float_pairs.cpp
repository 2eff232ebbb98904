// The IR's operations on f64 for DoubleMode::float_pair.
#include "builtins/source/float_pair.hpp"
#include "builtins/source/soft_float.hpp"

namespace kiln::builtins::pairs {
namespace {

using std::int32_t;
using std::uint32_t;
using std::uint64_t;

/// What a double's fraction has more than a float's.
constexpr int extra_bits = fraction_bits<double> - fraction_bits<float>;
constexpr uint64_t rebias = uint64_t{bias<double> - bias<float>} << fraction_bits<double>;

/// x * 2^n, for an n that one float could not hold.
float scaled(float x, int n) {
  return x * power_of_two<float>(n >> 1) * power_of_two<float>(n - (n >> 1));
}

int exponent_of(uint64_t bits) { return soft::exponent_field(bits) - bias<double>; }

Pair floor(Pair x) {
  const float whole = __builtin_floorf(x.high);
  const float rest = whole == x.high ? __builtin_floorf(x.low) : 0;
  return finish(whole, rest, whole == x.high && rest != 0 ? whole + rest : whole);
}

Pair trunc(Pair x) { return x.high < 0 ? -floor(-x) : floor(x); }

Pair square_root(Pair x) {
  const float root = __builtin_sqrtf(x.high);
  return finish(root, left_over(x, {root, 0}, root) / (2 * root), root);
}

}  // namespace

KILN_BUILTIN(Pair, kiln_pair_from_bits)(uint64_t bits) {
  const auto sign = static_cast<uint32_t>(soft::sign_of(bits) >> 32);
  const uint64_t size = soft::size_of(bits);
  const uint64_t kept =
      (size + (1U << (extra_bits - 1)) - 1 + (size >> extra_bits & 1)) >> extra_bits;
  const int exponent = static_cast<int>(kept >> fraction_bits<float>) - bias<double>;
  if (exponent < 1 - bias<float> || exponent > bias<float>) [[unlikely]] {
    const uint32_t huge =
        soft::is_nan_bits(bits) ? soft::quiet_nan<uint32_t> : soft::infinite<uint32_t>;
    return {std::bit_cast<float>(sign | (exponent < 0 ? 0 : huge)), 0};
  }
  const auto high =
      std::bit_cast<float>(sign | static_cast<uint32_t>(kept - (rebias >> extra_bits)));
  const auto rest = static_cast<int32_t>(size - (kept << extra_bits));
  const float low = scaled(static_cast<float>(sign != 0 ? -rest : rest),
                           exponent_of(bits) - fraction_bits<double>);
  return finish(high, is_normal(low) ? low : 0, high);
}

KILN_BUILTIN(uint64_t, kiln_pair_to_bits)(float high, float low) {
  const uint64_t sign = uint64_t{soft::sign_of(bits_of(high))} << 32;
  const uint64_t size = uint64_t{soft::size_of(bits_of(high))} << extra_bits;
  if (!is_normal(high)) [[unlikely]] {
    return soft::is_nan_or_infinite(bits_of(high)) ? sign | size | soft::infinite<uint64_t> : sign;
  }
  // Just below a power of two, the steps between doubles are half as large.
  const float outwards = sign != 0 ? -low : low;
  const int exponent = exponent_of(size + rebias - (bits_of(outwards) >> 31));
  const float steps = __builtin_rintf(scaled(outwards, fraction_bits<double> - exponent));
  return sign | (size + rebias + static_cast<int32_t>(steps));
}

#define KILN_PAIR_UNARY(Result, name, result)                     \
  KILN_BUILTIN(Result, kiln_pair_##name)(float high, float low) { \
    const Pair a{high, low};                                      \
    return result;                                                \
  }
#define KILN_PAIR_BINARY(Result, name, result)                                                   \
  KILN_BUILTIN(Result, kiln_pair_##name)(float a_high, float a_low, float b_high, float b_low) { \
    const Pair a{a_high, a_low};                                                                 \
    const Pair b{b_high, b_low};                                                                 \
    return result;                                                                               \
  }

KILN_PAIR_BINARY(Pair, fadd, a + b)
KILN_PAIR_BINARY(Pair, fsub, a - b)
KILN_PAIR_BINARY(Pair, fmul, a* b)
KILN_PAIR_BINARY(Pair, fdiv, a / b)
KILN_PAIR_BINARY(Pair, fmin, b < a || is_nan(a.high) ? b : a)
KILN_PAIR_BINARY(Pair, fmax, a < b || is_nan(a.high) ? b : a)
KILN_PAIR_BINARY(bool, feq, a.high == b.high && a.low == b.low)
KILN_PAIR_BINARY(bool, fne, a.high != b.high || a.low != b.low)
KILN_PAIR_BINARY(bool, flt, a < b)
KILN_PAIR_BINARY(bool, fle, a.high == b.high ? a.low <= b.low : a.high < b.high)

KILN_PAIR_UNARY(Pair, sqrt, square_root(a))
KILN_PAIR_UNARY(Pair, fneg, -a)
KILN_PAIR_UNARY(Pair, fabs, __builtin_signbit(a.high) ? -a : a)
KILN_PAIR_UNARY(Pair, floor, floor(a))
KILN_PAIR_UNARY(Pair, ceil, -floor(-a))
KILN_PAIR_UNARY(Pair, trunc, trunc(a))

KILN_BUILTIN(Pair, sqrt_pair)(float high, float low) { return square_root({high, low}); }

KILN_BUILTIN(Pair, kiln_pair_signed_to_float)(int32_t x) {
  return finish(static_cast<float>(x & ~0xFF), static_cast<float>(x & 0xFF), 0);
}

KILN_BUILTIN(uint32_t, kiln_pair_float_to_signed)(float high, float low) {
  // The high part alone may be 2^31, so it converts in halves.
  const Pair whole = trunc({high, low});
  const float half = __builtin_truncf(whole.high / 2);
  const float rest = whole.high - 2 * half + whole.low;
  return 2U * static_cast<int32_t>(half) + static_cast<int32_t>(rest);
}

}  // namespace kiln::builtins::pairs
