#include "image/divisors.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace kiln {

Reciprocal reciprocal_of(std::uint64_t divisor, unsigned width) {
  const auto shift = static_cast<unsigned>(std::bit_width(divisor - 1));
  const __uint128_t excess = (__uint128_t{1} << shift) - divisor;
  return {static_cast<std::uint64_t>((excess << width) / divisor) + 1, shift};
}

void DivisorPlan::write_reciprocals(std::span<std::byte> arguments) const {
  std::array<std::uint64_t, most_formulas> bits;
  for (std::size_t number = 0; number < formulas.size(); ++number) {
    evaluate(formulas, number, {bits.data(), 1, 1}, arguments.data());
  }
  for (const auto [value, offset] : divisors) {
    const std::uint32_t bytes = byte_size(formulas[value].type);
    // Any quotient will do for a divisor of zero.
    const auto [multiplier, shift] =
        reciprocal_of(std::max<std::uint64_t>(bits[value], 1), 8 * bytes);
    std::memcpy(&arguments[offset], &multiplier, bytes);
    std::memcpy(&arguments[offset + bytes], &shift, bytes);
  }
}

}  // namespace kiln
