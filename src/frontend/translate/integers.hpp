#pragma once

#include <llvm/ADT/APInt.h>
#include <llvm/IR/InstrTypes.h>

#include "ir/builder.hpp"

namespace kiln::frontend {

/// An integer of any width, as one i32 or as i64 limbs from the lowest up. The bits above its width
/// are zero.
struct Integer {
  ir::Values limbs;
  unsigned width;
};

/// Arithmetic on integers of any width. It counts on the simplifier to fold what is constant.
class IntegerBuilder {
 public:
  explicit IntegerBuilder(ir::Builder& build) : build_(build) {}

  static ir::Types limb_types(unsigned width);

  Integer constant(const llvm::APInt& value);
  Integer resize(const Integer& value, unsigned width, bool is_signed = false);

  /// Any of LLVM's binary operations on integers. Division needs a width of at most 64.
  Integer binary(unsigned opcode, const Integer& a, const Integer& b, bool no_signed_wrap = false);
  ir::Value compare(llvm::CmpInst::Predicate predicate, const Integer& a, const Integer& b);

  /// smin, smax, umin or umax.
  Integer extreme(ir::Op op, const Integer& a, const Integer& b);

  /// count_ones, leading_zeros or trailing_zeros.
  Integer count(ir::Op op, const Integer& value);

  /// The `width` bits that start at bit `first`.
  Integer extract(const Integer& value, unsigned first, unsigned width);

  /// `value` with `part` in place of the zeros that start at bit `first`.
  Integer insert(const Integer& value, unsigned first, const Integer& part);

  /// The limbs with the sign, not zeros, above the width.
  ir::Values sign_filled(const Integer& value);

 private:
  Integer masked(ir::Values limbs, unsigned width);
  ir::Value zero_like(ir::Value value) { return build_.constant(build_.type(value), 0); }
  ir::Value bit(ir::Value condition);
  ir::Values add(ir::Values sum, const ir::Values& addend, ir::Value carry);
  ir::Values multiply(const ir::Values& a, const ir::Values& b);
  ir::Values shift(ir::Op op, ir::Values limbs, ir::Value count);

  ir::Builder& build_;
};

}  // namespace kiln::frontend
