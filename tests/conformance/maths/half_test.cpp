// Half and BFloat16 on every value, against the definition of their formats.

#include <array>
#include <cmath>
#include <limits>

#include "conformance/maths/samples.hpp"
#include "support/backends.hpp"
#include "support/format.hpp"
#include "support/slow_tests.hpp"

namespace kiln::testing {
namespace {

static_assert(sizeof(Half) == 2 && std::is_trivially_copyable_v<Half>);
static_assert(sizeof(BFloat16) == 2 && std::is_trivially_copyable_v<BFloat16>);
static_assert(std::is_same_v<decltype(Half{} * Half{}), Half>);
static_assert(std::is_same_v<decltype(Half{} * 2), float>);
static_assert(std::is_same_v<decltype(Half{} * BFloat16{}), float>);
static_assert(Half(1.5) + Half(2) == 3.5F && BFloat16(Half(3)) == 3 && (Half(1) += 2) == 3);

using HalfLimits = std::numeric_limits<Half>;
static_assert(HalfLimits::max() == 65504 && HalfLimits::lowest() == -65504);
static_assert(HalfLimits::min() == 0x1p-14F && HalfLimits::denorm_min() == 0x1p-24F);
static_assert(HalfLimits::epsilon() == 0x1p-10F && HalfLimits::round_error() == 0.5F);
static_assert(HalfLimits::infinity().bits() == 0x7C00 && HalfLimits::quiet_NaN().bits() == 0x7E00);

using BFloatLimits = std::numeric_limits<BFloat16>;
static_assert(BFloatLimits::max() == 0x1.FEp127F && BFloatLimits::epsilon() == 0x1p-7F);
static_assert(BFloatLimits::min() == 0x1p-126F && BFloatLimits::denorm_min() == 0x1p-133F);
static_assert(BFloatLimits::infinity().bits() == 0x7F80 &&
              BFloatLimits::quiet_NaN().bits() == 0x7FC0);

constexpr int value_count = 1 << 16;

template <int Digits>
struct Format {
  static constexpr int bias = (1 << (15 - Digits)) - 1;

  static double value(int bits) {
    constexpr int one = 1 << (Digits - 1);
    const int exponent = (bits & 0x7FFF) / one;
    const int fraction = bits % one;
    if (exponent > 2 * bias && fraction != 0) return std::nan("");
    const double size = exponent > 2 * bias
                            ? HUGE_VAL
                            : std::ldexp(fraction + (exponent == 0 ? 0 : one),
                                         std::max(exponent, 1) - bias - (Digits - 1));
    return bits < 0x8000 ? size : -size;
  }

  /// The distance between the values around `x`.
  static double spacing(long double x) {
    return std::ldexp(1.0, std::clamp(std::ilogb(x), 1 - bias, bias) - (Digits - 1));
  }

  static double rounded(long double x) {
    const auto nearest = static_cast<double>(std::nearbyint(x / spacing(x)) * spacing(x));
    return std::abs(nearest) >= std::ldexp(2.0, bias) ? nearest * HUGE_VAL : nearest;
  }
};

/// One value, and numbers at and around the tie between it and the next.
struct Case {
  std::uint16_t bits;
  std::uint16_t other_bits;
  std::array<float, 4> floats;
  std::array<double, 4> doubles;
  std::array<std::int64_t, 3> integers;
};

template <int Digits>
Case case_for(int bits) {
  const double value = Format<Digits>::value(bits);
  const double tie = value + std::copysign(Format<Digits>::spacing(value) / 2, value);
  const auto float_tie = static_cast<float>(tie);
  const auto whole = static_cast<std::int64_t>(std::abs(tie) < 0x1p63 ? tie : 0);
  const auto scattered = static_cast<std::uint32_t>(bits) * 0x9E37'79B1U;
  return {static_cast<std::uint16_t>(bits),
          static_cast<std::uint16_t>(bits % 3 == 0 ? bits + (scattered >> 29) : scattered >> 16),
          {float_tie, std::nextafter(float_tie, 0.F), std::nextafter(float_tie, 2 * float_tie),
           std::bit_cast<float>(scattered)},
          {tie, std::nextafter(tie, 0.0), std::nextafter(tie, 2 * tie),
           std::bit_cast<double>(std::uint64_t{scattered} << 32)},
          {whole, whole - 1, whole + 1}};
}

/// Gives `see` every result that needs rounding, from operands of type Operand.
template <class Operand>
void for_each_result(const Case& in, Operand a, Operand b, auto see) {
  see(a);
  see(-a);
  see(a + b);
  see(a - b);
  see(a * b);
  see(a / b);
  see(a < b);
  see(a == b);
  for (const float x : in.floats) see(x);
  for (const double x : in.doubles) see(x);
  for (const std::int64_t x : in.integers) {
    see(x);
    see(static_cast<std::uint64_t>(x));
    see(static_cast<std::int32_t>(x));
    see(static_cast<std::int16_t>(x));
  }
}

template <class Narrow>
struct Results {
  float widened;
  std::array<Narrow, 28> narrowed;
};

template <class Narrow>
void convert(Index1D i, View<const Case> in, View<Results<Narrow>> out) {
  const Narrow a = Narrow::from_bits(in[i].bits);
  out[i].widened = a;
  std::size_t next = 0;
  for_each_result(in[i], a, Narrow::from_bits(in[i].other_bits),
                  [&](auto result) { out[i].narrowed[next++] = result; });
}

class NarrowFloats : public OnEachBackend {
 protected:
  template <class Narrow, int Digits>
  void check() {
    using Exact = Format<Digits>;
    std::vector<Case> in;
    in.reserve(value_count);
    for (int bits = 0; bits < value_count; ++bits) in.push_back(case_for<Digits>(bits));
    auto out = gpu.allocate<Results<Narrow>>(value_count);
    gpu.launch<convert<Narrow>>(out.extent(), gpu.upload(in), out);
    const std::vector<Results<Narrow>> found = out.download();

    for (int bits = 0; bits < value_count && !HasFailure(); ++bits) {
      EXPECT_TRUE(is_identical(found[bits].widened, Exact::value(bits))) << bits;
      const bool flushes = is_shader(GetParam()) && std::is_same_v<Narrow, BFloat16>;
      const bool has_tiny_operand =
          has_subnormal<float>({found[bits].widened, found[in[bits].other_bits].widened});
      std::size_t next = 0;
      for_each_result(
          in[bits], Exact::value(bits), Exact::value(in[bits].other_bits), [&](long double exact) {
            const double result = Exact::value(found[bits].narrowed[next++].bits());
            const bool is_arithmetic = next > 2 && next <= 8;
            if (flushes && is_arithmetic && (has_tiny_operand || std::abs(exact) < 0x1p-126)) {
              return;
            }
            EXPECT_TRUE(is_identical(result, Exact::rounded(exact))) << format(
                "result {} of {:#x} is {} for {}", next, bits, result, static_cast<double>(exact));
          });
    }
  }
};
KILN_ON_EACH_BACKEND(NarrowFloats);

TEST_P(NarrowFloats, HalfRoundsCorrectly) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page && GetParam() == Backend::webgl);
  check<Half, 11>();
}
TEST_P(NarrowFloats, BFloat16RoundsCorrectly) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page && GetParam() == Backend::webgl);
  check<BFloat16, 8>();
}

}  // namespace
}  // namespace kiln::testing
