#pragma once

#include <cstdint>

#include "passes/optimize/folding/folder.hpp"

namespace kiln::passes {

/// Emits one of the four integer divisions as shifts and multiplications.
class Divider {
 public:
  /// `dividend` may be a vector, if the divisor is constant.
  Divider(Folder& folder, ir::Op op, ir::Value dividend, bool is_non_negative);

  /// None if the divisor is zero.
  ir::Value by_constant(ir::Constant divisor);

  /// The other two are the Reciprocal of the divisor, or for a signed division of its magnitude.
  ir::Value by_reciprocal(ir::Value divisor, ir::Value multiplier, ir::Value shift);

 private:
  ir::Value unsigned_quotient(std::uint64_t divisor);
  ir::Value signed_quotient(std::uint64_t divisor);
  ir::Value full_quotient(ir::Value multiplier, ir::Value first_shift, ir::Value second_shift);
  ir::Value remainder(ir::Value quotient, ir::Value divisor);
  ir::Value negated_if(ir::Value sign, ir::Value value);
  ir::Value sign_of(ir::Value value) { return shift(ir::Op::ashr, value, width_ - 1); }
  ir::Value short_multiplier(std::uint64_t divisor);
  ir::Value constant(std::uint64_t bits) { return folder_.build.constant(type_, bits); }
  ir::Value shift(ir::Op op, ir::Value value, unsigned count);

  Folder& folder_;
  ir::Value x_;
  ir::Type type_;
  unsigned width_;
  bool is_signed_;
  bool is_remainder_;
  bool is_non_negative_;
};

inline bool is_signed_division(ir::Op op) { return op == ir::Op::sdiv || op == ir::Op::srem; }

/// Of a divisor, as that operation takes it.
std::uint64_t magnitude_of(ir::Constant divisor, ir::Op op);

}  // namespace kiln::passes
