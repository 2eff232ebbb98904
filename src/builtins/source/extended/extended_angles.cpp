// The trigonometric functions and their inverses, for emulated doubles.
#include "builtins/source/extended/extended.hpp"

namespace kiln::builtins::extended {
namespace {

/// 2 / pi, after 64 zeros, far enough for the largest double.
constexpr uint32_t two_over_pi[] = {
    0,          0,          0xA2F9836E, 0x4E441529, 0xFC2757D1, 0xF534DDC0, 0xDB629599, 0x3C439041,
    0xFE5163AB, 0xDEBBC561, 0xB7246E3A, 0x424DD2E0, 0x06492EEA, 0x09D1921C, 0xFE1DEB1C, 0xB129A73E,
    0xE88235F5, 0x2EBB4484, 0xE99C7026, 0xB45F7E41, 0x3991D639, 0x835339F4, 0x9C845F8B, 0xBDF9283B,
    0x1FF897FF, 0xDE05980F, 0xEF2F118B, 0x5A0A6D1F, 0x6D367ECF, 0x27CB09B7, 0x4F463F66, 0x9E5FEA2D,
    0x7527BAC7, 0xEBE5F17B, 0x3D0739F7, 0x8A5292EA, 0x6BFB5FB1, 0x1F8D5D08, 0x56033046, 0xFC7B6BAB};

/// 64 bits of that table, from any position.
uint64_t bits_from(uint32_t first) {
  const auto word = [&](uint32_t index) {
    const uint32_t* at = two_over_pi + first / 32 + index;
    return at[0] << first % 32 | at[1] >> 1 >> (31 - first % 32);
  };
  return uint64_t{word(0)} << 32 | word(1);
}

/// angle + quarters * pi / 2, modulo a turn.
struct Reduced {
  Extended angle;
  uint32_t quarters;
};

/// After Payne and Hanek: the earlier bits of 2 / pi only add whole turns. `x` is not negative.
[[gnu::always_inline]] inline Reduced reduce(Extended x) {
  if (x.exponent < -1) return {x, 0};
  const auto first = static_cast<uint32_t>(std::min(x.exponent, bias<double>) + 10);
  const __uint128_t whole = x.significand >> 11;
  const __uint128_t turns = (whole * bits_from(first) << 64) + whole * bits_from(first + 64) +
                            (whole * bits_from(first + 128) >> 64);
  const auto sign = static_cast<uint32_t>(turns >> 125 & 1);
  const __uint128_t size = (sign != 0 ? ~turns : turns) << 2;
  // No double is so near a multiple of pi / 2 that the upper half is zero.
  const auto high = static_cast<uint64_t>(size >> 64);
  const int zeros = __builtin_clzll(high | 1);
  const Extended fraction{high << zeros | static_cast<uint64_t>(size) >> 1 >> (63 - zeros),
                          -2 - zeros, sign};
  return {fraction * pi, static_cast<uint32_t>(turns >> 126) + sign};
}

/// atan(k / 8).
constexpr auto eighths = coefficients<9>([](int k) {
  return std::array{0.L,
                    0.124354994546761435031L,
                    0.244978663126864154172L,
                    0.358770670270572220396L,
                    0.463647609000806116214L,
                    0.558599315343562435972L,
                    0.643501108793284386803L,
                    0.718829999621624505417L,
                    0.785398163397448309616L}[k];
});

/// The angle of the point (x, y). Turning it back by a known angle leaves little for the series.
[[gnu::noinline]] Extended angle_of(Extended y, Extended x) {
  const bool is_steep = is_smaller(x, y);
  const Extended rise = size_of(is_steep ? x : y);
  const Extended run = size_of(is_steep ? y : x);
  const auto top = [](uint64_t significand) { return static_cast<uint32_t>(significand >> 48); };
  const uint32_t aligned = top(shifted_down(rise.significand, run.exponent - rise.exponent));
  const auto k = static_cast<int>((16 * aligned / top(run.significand) + 1) / 2);
  const Extended slope = scaled(widen(k), -3);
  const Extended rest = (k == 0 ? rise : rise - slope * run) / (run + slope * rise);
  Extended angle = rest * series<8, inverse_odd>(-(rest * rest));
  if (k != 0) angle = angle + normalized(eighths[k], 0, 0);
  if (is_steep || x.sign != 0) {
    const bool adds = is_steep && x.sign != 0;
    angle = scaled(pi, is_steep ? -1 : 0) + with_sign(adds ? 0 : 1, angle);
  }
  return with_sign(y.sign, angle);
}

/// sqrt(1 - x^2).
Extended other_side(Extended x) { return square_root((one - x) * (one + x)); }

Extended negated_if(uint32_t sign, Extended x) { return with_sign(x.sign ^ sign, x); }

}  // namespace

[[gnu::noinline]] Extended sine(Extended angle, uint32_t quarters) {
  static constexpr auto odd = coefficients<10>([](int k) { return inverse_factorial(2 * k + 1); });
  static constexpr auto even = coefficients<10>([](int k) { return inverse_factorial(2 * k); });
  const bool is_cosine = quarters % 2 != 0;
  const Extended sum =
      series<10>(-(angle * angle), [&](int k) { return is_cosine ? even[k] : odd[k]; });
  return negated_if(quarters / 2 % 2, is_cosine ? sum : sum * angle);
}

KILN_BUILTIN(double, sin_extended)(double x) {
  const Extended wide = widen(x);
  const auto [angle, quarters] = reduce(size_of(wide));
  return finish(x, negated_if(wide.sign, sine(angle, quarters)), wide.exponent == far_exponent);
}

KILN_BUILTIN(double, cos_extended)(double x) {
  const Extended wide = widen(x);
  const auto [angle, quarters] = reduce(size_of(wide));
  return finish(x, sine(angle, quarters + 1), wide.exponent == far_exponent);
}

KILN_BUILTIN(double, tan_extended)(double x) {
  const Extended wide = widen(x);
  const auto [angle, quarters] = reduce(size_of(wide));
  return finish(x, negated_if(wide.sign, sine(angle, quarters) / sine(angle, quarters + 1)),
                wide.exponent == far_exponent);
}

KILN_BUILTIN(double, atan_extended)(double x) { return finish(x, angle_of(widen(x), one)); }

KILN_BUILTIN(double, atan2_extended)(double y, double x) {
  // Of two zeros, x counts as the larger.
  return finish(x, angle_of(scaled(widen(y), y == 0 ? -far_exponent : 0), widen(x)), is_nan(y));
}

KILN_BUILTIN(double, asin_extended)(double x) {
  const Extended wide = widen(x);
  return finish(x, angle_of(wide, other_side(wide)), magnitude(x) > 1);
}

KILN_BUILTIN(double, acos_extended)(double x) {
  const Extended wide = widen(x);
  return finish(x, angle_of(other_side(wide), wide), magnitude(x) > 1);
}

}  // namespace kiln::builtins::extended
