// The error and gamma functions, for emulated doubles.
#include "builtins/source/extended/extended.hpp"

namespace kiln::builtins::extended {
namespace {

/// Horner's rule, highest power first.
template <long double... Coefficients>
[[gnu::always_inline]] inline Extended polynomial(Extended x) {
  Extended sum{};
  bool is_first = true;
  ((sum =
        std::exchange(is_first, false) ? constant(Coefficients) : sum * x + constant(Coefficients)),
   ...);
  return sum;
}

constexpr long double erf_coefficient(int k) { return inverse_factorial(k) * inverse_odd(k); }

/// erf x for |x| < 1/2, and erfc |x| for any other.
[[gnu::noinline]] Extended error_function(Extended x) {
  if (x.exponent < -1) {
    return x * series<12, erf_coefficient>(-(x * x)) *
           constant(2 * std::numbers::inv_sqrtpi_v<long double>);
  }
  x = x.exponent < 5 ? size_of(x) : constant(32);
  // A Chebyshev fit of (1 + 2x) e^(x^2) erfc x, as Shepherd and Laframboise proposed.
  const Extended beyond = x + constant(4);
  const Extended odd = one + scaled(x, 1);
  const Extended inverse = reciprocal(beyond * odd);
  const Extended fit =
      polynomial<-9.6601787271264450777e-9L, -1.1734866979582734858e-8L, 1.0333414315144358068e-7L,
                 6.5667303120908943616e-8L, -8.1968082958703848515e-7L, 3.0115479224781584331e-7L,
                 5.706673996274275509e-6L, -1.1225769876129989575e-5L, -2.4398162216616648193e-5L,
                 1.5062290141258273569e-4L, -1.9925692871620627074e-4L, -7.577735468172129425e-4L,
                 5.0319700107272887597e-3L, -1.6197734023887806133e-2L, 3.7167515534774059921e-2L,
                 -6.6330365814811799415e-2L, 9.3732834998468221489e-2L, -1.0103906603620274828e-1L,
                 6.8097054254690466555e-2L, 1.5379652102618193643e-2L, -1.3962111684056250324e-1L,
                 1.2329951186255525136L>((x - constant(4)) * odd * inverse);
  const Extended head = leading(26, x);
  return fit * beyond * inverse * exponential(-(head * head), (head - x) * (head + x));
}

/// Gamma(x) = factor * e^exponent.
struct Gamma {
  Split exponent;
  Extended factor;
};

/// From here on, eight terms of Stirling's series are enough.
constexpr Extended stirling_start = constant(12);

constexpr long double stirling_coefficient(int k) {
  return std::array{1.L / 12,   1.L / 360,      1.L / 1260, 1.L / 1680,
                    1.L / 1188, 691.L / 360360, 1.L / 156,  3617.L / 122400}[k];
}

/// x (x + 1) ... (x + 11), with its factors paired from both ends.
Extended rising_product(Extended x) {
  const Extended ends = x * (x + constant(11));
  return ends * (ends + constant(10)) * (ends + constant(18)) * (ends + constant(24)) *
         (ends + constant(28)) * (ends + constant(30));
}

/// For a magnitude below 2^52.
Extended sine_of_pi_times(double x) {
  const Extended halves = scaled(widen(x), 1);
  const int place = 62 - std::clamp(halves.exponent, -1, 62);
  const uint64_t nearest = halves.exponent < -1 ? 0 : ((halves.significand >> place) + 1) / 2;
  const Extended rest = halves - normalized(nearest, 63, halves.sign);
  const auto quarters = static_cast<uint32_t>(halves.sign != 0 ? 0 - nearest : nearest);
  return sine(scaled(rest, -1) * pi, quarters);
}

[[gnu::always_inline]] inline Gamma gamma(double x) {
  constexpr Extended half_log_of_two_pi = constant(0.9189385332046727417803L);
  const Extended size = size_of(widen(x));
  const bool is_small = is_smaller(size, stirling_start);
  const Extended z = is_small ? size + stirling_start : size;
  const Extended inverse = reciprocal(z);
  const Extended rest = inverse * series<8, stirling_coefficient>(-(inverse * inverse));
  const Split log_z = split_logarithm(z);
  const Extended power = z - half;
  const Split exponent{power * log_z.head - z, power * log_z.tail + (half_log_of_two_pi + rest)};

  // Gamma(z) = Gamma(z + 1) / z, and Gamma(x) Gamma(-x) = pi / (|x| sin(pi x)).
  const Extended divisor = is_small ? rising_product(size) : one;
  const bool reflects = x < 0;
  const Extended factor = reciprocal(reflects ? size * sine_of_pi_times(x) : divisor);
  if (!reflects) return {exponent, factor};
  return {{-exponent.head, -exponent.tail}, factor * pi * divisor};
}

/// The sum of n^-s from `first` on, by Euler and Maclaurin.
constexpr long double zeta_from(int first, int s) {
  constexpr int last = 256;
  const auto term = [](long double n, int power) {
    long double product = 1;
    for (; power > 0; --power) product /= n;
    return product;
  };
  const long double third = s * (s + 1) * (s + 2);
  long double sum = term(last, s - 1) / (s - 1) + term(last, s) / 2 + s * term(last, s + 1) / 12 -
                    third * term(last, s + 3) / 720 +
                    third * (s + 3) * (s + 4) * term(last, s + 5) / 30240;
  for (int n = last - 1; n >= first; --n) sum += term(n, s);
  return sum;
}

/// log Gamma(zero + d), for |d| < 1/8 and the zero 1 or 2, where Stirling's terms would cancel.
Extended log_gamma_near_zero(Extended d, bool at_two) {
  static constexpr auto of_one =
      coefficients<18>([](int k) { return zeta_from(1, k + 2) / (k + 2); });
  static constexpr auto of_two =
      coefficients<18>([](int k) { return zeta_from(2, k + 2) / (k + 2); });
  constexpr long double euler = std::numbers::egamma_v<long double>;
  const Extended sum = series<18>(-d, [&](int k) { return at_two ? of_two[k] : of_one[k]; });
  return d * (d * sum + (at_two ? constant(1 - euler) : constant(-euler)));
}

Extended log_gamma_by_stirling(double x) {
  const auto [exponent, factor] = gamma(x);
  return exponent.head + logarithm(size_of(factor)) + exponent.tail;
}

}  // namespace

KILN_BUILTIN(double, erf_extended)(double x) {
  const Extended wide = widen(x);
  const Extended result = error_function(wide);
  return finish(x, with_sign(wide.sign, wide.exponent < -1 ? result : one - result));
}

KILN_BUILTIN(double, erfc_extended)(double x) {
  const Extended wide = widen(x);
  const Extended result = error_function(wide);
  const bool is_small = wide.exponent < -1;
  return finish(x, is_small || wide.sign != 0 ? (is_small ? one : two) - result : result);
}

KILN_BUILTIN(double, tgamma_extended)(double x) {
  const auto [exponent, factor] = gamma(x);
  const Extended result = factor * exponential(exponent.head, exponent.tail);
  return finish(x, x == 0 ? with_sign(bits_of(x) >> 63, result) : result, x < 0 && is_whole(x));
}

KILN_BUILTIN(double, lgamma_extended)(double x) {
  const bool at_two = x > 1.5;
  const Extended d = widen(x) - (at_two ? two : one);
  const double result =
      finish(x, d.exponent < -3 ? log_gamma_near_zero(d, at_two) : log_gamma_by_stirling(x));
  if (x <= 0 && is_whole(x)) return infinity<double>;
  return d.exponent == -far_exponent ? 0 : result;
}

}  // namespace kiln::builtins::extended
