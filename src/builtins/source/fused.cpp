// a * b + c with one rounding, for devices that have no such instruction. Floats are bits.
#include "builtins/source/product_error.hpp"
#include "builtins/source/soft_products.hpp"

namespace kiln::builtins {
namespace {

using std::uint32_t;
using std::uint64_t;

[[gnu::noinline]] uint32_t float_in_integers(uint32_t a, uint32_t b, uint32_t c) {
  return soft::fused_multiply_add(a, b, c);
}

[[gnu::noinline]] uint64_t double_in_integers(uint64_t a, uint64_t b, uint64_t c) {
  return soft::fused_multiply_add(a, b, c);
}

/// a + b, cut towards zero and made odd if it is inexact, so that it can be rounded again safely.
double sum_to_odd(double a, double b) {
  const auto [sum, error] = exact_sum(a, b);
  const uint64_t bits = bits_of(sum);
  return magnitude(error) > 0 ? std::bit_cast<double>((bits - ((bits ^ bits_of(error)) >> 63)) | 1)
                              : sum;
}

}  // namespace

KILN_BUILTIN(uint32_t, kiln_soft_fmaf)(uint32_t a, uint32_t b, uint32_t c) {
  return float_in_integers(a, b, c);
}

KILN_BUILTIN(uint64_t, kiln_soft_fma)(uint64_t a, uint64_t b, uint64_t c) {
  return double_in_integers(a, b, c);
}

/// A kernel that calls it by name gets a true one too, and not the kind that builtins use.
KILN_BUILTIN(float, fmaf_shader)(float a, float b, float c) {
  return std::bit_cast<float>(float_in_integers(bits_of(a), bits_of(b), bits_of(c)));
}

// With IEEE doubles, after Boldo and Melquiond, "Emulation of FMA and correctly rounded sums".

KILN_BUILTIN(uint32_t, kiln_fmaf_by_doubles)(uint32_t a, uint32_t b, uint32_t c) {
  const auto wide = [](uint32_t bits) -> double { return std::bit_cast<float>(bits); };
  return bits_of(static_cast<float>(sum_to_odd(wide(a) * wide(b), wide(c))));
}

KILN_BUILTIN(uint64_t, kiln_fma_by_doubles)(uint64_t a, uint64_t b, uint64_t c) {
  const auto x = std::bit_cast<double>(a);
  const auto y = std::bit_cast<double>(b);
  const double product = x * y;
  const auto [high, low] = exact_sum(product, std::bit_cast<double>(c));
  const double result = high + sum_to_odd(low, product_error(x, y, product));
  // Otherwise a step may have overflowed or underflowed.
  if (magnitude(x) > 0x1p-450 && magnitude(y) > 0x1p-450 && is_finite(result)) {
    return bits_of(result);
  }
  return double_in_integers(a, b, c);
}

}  // namespace kiln::builtins
