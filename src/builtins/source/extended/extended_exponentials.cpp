// Exponentials, logarithms and what is made of them, for emulated doubles.
#include "builtins/source/extended/extended.hpp"
#include "builtins/source/power.hpp"

namespace kiln::builtins::extended {
namespace {

constexpr Extended log2_e = constant(std::numbers::log2e_v<long double>);
constexpr Extended log10_e = constant(std::numbers::log10e_v<long double>);

/// The head has 32 bits, so its product with any exponent is exact.
constexpr Split ln_2{constant(0x1.62e42feep-1), constant(1.908214929270587816144e-10L)};

// The heads have ten bits.
constexpr Split short_ln_2{constant(0x1.628p-1), constant(7.643680599453094172321e-4L)};
constexpr Split short_ln_10{constant(0x1.268p+1), constant(1.803842994045684017991e-3L)};

constexpr long double next_inverse_factorial(int k) { return inverse_factorial(k + 1); }
constexpr long double next_inverse_odd(int k) { return inverse_odd(k + 1); }

/// e^x = 2^power * (1 + excess).
struct Growth {
  int power;
  Extended excess;

  Extended total() const { return scaled(one + excess, power); }
};

[[gnu::always_inline]] inline Growth growth(Extended head, Extended tail, bool has_tail) {
  constexpr int out_of_range = 12;
  const bool is_huge = head.exponent >= out_of_range;
  head.exponent = std::min(head.exponent, out_of_range);
  if (is_huge) tail = zero;
  const int power = nearest_int((has_tail ? head + tail : head) * log2_e);
  const Extended correction = widen(-power) * ln_2.tail;
  const Extended rest =
      head - widen(power) * ln_2.head + (has_tail ? tail + correction : correction);
  return {power, rest * series<14, next_inverse_factorial>(rest)};
}

[[gnu::always_inline]] inline Growth growth(Extended x) {
  return growth(x, zero, /*has_tail=*/false);
}

/// e^x - 1.
Extended exponential_excess(Extended x) {
  const Growth parts = growth(x);
  return with_sign(x.sign, parts.power == 0 ? parts.excess : parts.total() - one);
}

Extended power_of(Split logarithm, Extended y) {
  return exponential(logarithm.head * y, logarithm.tail * y);
}

/// The n for which x / 2^n is between the square roots of 1/2 and 2.
int nearest_power(Extended x) { return x.exponent + (x.significand >> 32 > 0xB504'F333 ? 1 : 0); }

/// log x = log m + n log 2, and log m = 2 atanh((m - 1) / (m + 1)). `excess` is x - 1, which may
/// have digits that `x` has lost.
[[gnu::noinline]] Extended logarithm(Extended x, Extended excess) {
  const int n = nearest_power(x);
  if (n != 0) excess = scaled(x, -n) - one;
  const Extended s = excess / (excess + two);
  const Extended of_m = scaled(s, 1) * series<12, inverse_odd>(s * s);
  return n == 0 ? of_m : of_m + widen(n) * constant(std::numbers::ln2_v<long double>);
}

Extended logarithm_of_one_plus(Extended x) { return logarithm(one + x, x); }

/// A zero and infinity are too far out for a double, but their logarithms are not.
Extended unbounded(Extended logarithm) {
  return logarithm.exponent >= 12 ? scaled(logarithm, far_exponent) : logarithm;
}

double finish_logarithm(double x, Extended factor) {
  return finish(x, unbounded(logarithm(widen(x))) * factor, x < 0);
}

}  // namespace

[[gnu::noinline]] Extended exponential(Extended head, Extended tail) {
  return growth(head, tail, /*has_tail=*/true).total();
}

Extended logarithm(Extended x) { return logarithm(x, x - one); }

/// As `logarithm`, with the larger terms kept so short that they are exact.
[[gnu::always_inline]] Split split_logarithm(Extended x) {
  const int n = nearest_power(x);
  const Extended above = scaled(x, -n) - one;
  const Extended below = above + two;
  const Extended inverse = reciprocal(below);
  const Extended s = above * inverse;
  const Extended s_head = leading(9, s);
  const Extended s_tail = (above - s_head * below) * inverse;
  const Extended square = s * s;
  const Extended rest = s_tail + s * square * series<12, next_inverse_odd>(square);

  const Extended whole = widen(n) * ln_2.head;
  const Extended head = leading(10, whole + scaled(s_head, 1));
  return {head, whole - head + scaled(s_head, 1) + (scaled(rest, 1) + widen(n) * ln_2.tail)};
}

KILN_BUILTIN(double, exp_extended)(double x) { return finish(x, growth(widen(x)).total()); }
KILN_BUILTIN(double, exp2_extended)(double x) { return finish(x, power_of(short_ln_2, widen(x))); }
KILN_BUILTIN(double, exp10_extended)(double x) {
  return finish(x, power_of(short_ln_10, widen(x)));
}
KILN_BUILTIN(double, expm1_extended)(double x) { return finish(x, exponential_excess(widen(x))); }

KILN_BUILTIN(double, log_extended)(double x) { return finish_logarithm(x, one); }
KILN_BUILTIN(double, log2_extended)(double x) { return finish_logarithm(x, log2_e); }
KILN_BUILTIN(double, log10_extended)(double x) { return finish_logarithm(x, log10_e); }
KILN_BUILTIN(double, log1p_extended)(double x) {
  return finish(x, unbounded(logarithm_of_one_plus(widen(x))), x < -1);
}

KILN_BUILTIN(double, pow_extended)(double x, double y) {
  Split logarithm = split_logarithm(size_of(widen(x)));
  logarithm.head = unbounded(logarithm.head);
  return signed_power(x, y, finish(x, power_of(logarithm, widen(y)), is_nan(y)));
}

KILN_BUILTIN(double, sinh_extended)(double x) {
  const Extended wide = widen(x);
  const Extended excess = exponential_excess(size_of(wide));
  return finish(x, with_sign(wide.sign, scaled(excess + excess / (excess + one), -1)));
}

KILN_BUILTIN(double, cosh_extended)(double x) {
  const Extended power = growth(widen(x)).total();
  return finish(x, scaled(power + reciprocal(power), -1));
}

KILN_BUILTIN(double, tanh_extended)(double x) {
  const Extended wide = widen(x);
  const Extended excess = exponential_excess(scaled(size_of(wide), 1));
  return finish(x, with_sign(wide.sign, excess / (excess + two)));
}

KILN_BUILTIN(double, asinh_extended)(double x) {
  const Extended wide = widen(x);
  const Extended square = wide * wide;
  const Extended excess = size_of(wide) + square / (one + square_root(one + square));
  return finish(x, with_sign(wide.sign, unbounded(logarithm_of_one_plus(excess))));
}

KILN_BUILTIN(double, acosh_extended)(double x) {
  const Extended above = widen(x) - one;
  return finish(x, unbounded(logarithm_of_one_plus(above + square_root(above * (above + two)))),
                x < 1);
}

KILN_BUILTIN(double, atanh_extended)(double x) {
  const Extended wide = widen(x);
  const Extended excess = scaled(size_of(wide), 1) / (one - size_of(wide));
  return finish(x, with_sign(wide.sign, scaled(unbounded(logarithm_of_one_plus(excess)), -1)),
                magnitude(x) > 1);
}

}  // namespace kiln::builtins::extended
