// A kernel divides by what its arguments decide with a multiplication. The host works out the
// multiplier at each launch, and passes it after the arguments.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "image/formula.hpp"

namespace kiln {

/// In bytes. It serves 16 divisors of 32 bits.
inline constexpr std::uint32_t room_for_divisors = 128;

/// For unsigned numbers of N bits, `x / d` is `(x + umul_high(x, multiplier)) >> shift`, if the sum
/// has a bit to spare. See Granlund and Montgomery, "Division by invariant integers using
/// multiplication".
struct Reciprocal {
  std::uint64_t multiplier;
  std::uint64_t shift;
};

/// `divisor` is not zero, and has no more than `width` bits.
Reciprocal reciprocal_of(std::uint64_t divisor, unsigned width);

struct DivisorPlan {
  static constexpr std::size_t most_formulas = 128;

  struct Divisor {
    Formula::Number value;  ///< Taken as unsigned.
    std::uint32_t offset;   ///< Of its Reciprocal in the arguments, as two of its own type.
  };

  std::vector<Formula> formulas{};
  std::vector<Divisor> divisors{};

  void write_reciprocals(std::span<std::byte> arguments) const;
};

}  // namespace kiln
