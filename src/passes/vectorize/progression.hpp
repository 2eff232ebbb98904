// How a value differs between the lanes that compute it together.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <utility>

#include "ir/function.hpp"
#include "passes/analysis/known_bits.hpp"

namespace kiln::passes {

/// Unless the value is varying, active lane n holds `base + n * stride`, with wrapping. The base is
/// a scalar. It is what lane 0 would hold, though that lane need not be active.
struct Progression {
  enum class Kind : std::uint8_t {
    strided,
    likely,  ///< Strided whenever a scalar condition holds, which can be tested as the code runs.
    varying,
  };

  Kind kind = Kind::strided;
  /// Of an i32 with a stride: sign extension keeps the stride, given a base computed as an i64.
  bool extends = false;
  std::uint8_t zeros = 0;  ///< Low bits of the base that are zero, if there is a stride.
  std::int32_t stride = 0;

  static constexpr Progression varying() { return {Kind::varying}; }
  bool is_uniform() const { return kind == Kind::strided && stride == 0; }
  bool is_varying() const { return kind == Kind::varying; }
  bool operator==(const Progression&) const = default;

  /// From the first lane's value to the last's.
  std::int64_t span(unsigned lanes) const { return std::int64_t{stride} * (lanes - 1); }

  /// Whether the lanes differ only in bits that are zero in the base, so that nothing carries.
  bool is_aligned(unsigned lanes) const {
    return stride > 0 && zeros >= std::bit_width(static_cast<std::uint64_t>(span(lanes)));
  }
};

/// Whether lanes with such a pointer access one item of that size, or consecutive ones.
inline bool is_together(Progression pointer, std::uint32_t bytes) {
  return !pointer.is_varying() && (pointer.stride == 0 || std::cmp_equal(pointer.stride, bytes));
}

/// The progression of a value that is one or the other, as all lanes choose together. It is not
/// `likely`.
Progression either(Progression a, Progression b);

/// The progression of a pure operation's result, and how its base comes from the operands' bases.
struct Derivation {
  Progression progression;
  ir::Op op{};
  bool adds_condition = false;  ///< To those of the operands that are `likely`.

  bool operator==(const Derivation&) const = default;
};

struct OperandFacts {
  Progression progression;
  KnownBits bits;
};

Derivation derive_progression(const ir::Function& function, const ir::Instruction& instruction,
                              std::span<const OperandFacts> operands, unsigned lanes);

}  // namespace kiln::passes
