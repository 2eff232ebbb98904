#include "frontend/translate/integers.hpp"

#include <llvm/IR/Instruction.h>

#include "support/bits.hpp"
#include "support/internal_error.hpp"

namespace kiln::frontend {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;
using ir::Values;

/// The bits of the top limb that lie above the width.
unsigned spare_bits(unsigned width) { return round_up(width, width <= 32 ? 32U : 64U) - width; }

Op op_for(unsigned opcode) {
  switch (opcode) {
    case llvm::Instruction::Add: return Op::add;
    case llvm::Instruction::Sub: return Op::sub;
    case llvm::Instruction::Mul: return Op::mul;
    case llvm::Instruction::SDiv: return Op::sdiv;
    case llvm::Instruction::UDiv: return Op::udiv;
    case llvm::Instruction::SRem: return Op::srem;
    case llvm::Instruction::URem: return Op::urem;
    case llvm::Instruction::And: return Op::bit_and;
    case llvm::Instruction::Or: return Op::bit_or;
    case llvm::Instruction::Xor: return Op::bit_xor;
    case llvm::Instruction::Shl: return Op::shl;
    case llvm::Instruction::LShr: return Op::lshr;
    case llvm::Instruction::AShr: return Op::ashr;
    default: throw InternalError("not an operation on integers");
  }
}

}  // namespace

ir::Types IntegerBuilder::limb_types(unsigned width) {
  return width <= 32 ? ir::Types{Type::i32} : ir::Types(divide_rounding_up(width, 64U), Type::i64);
}

Integer IntegerBuilder::constant(const llvm::APInt& value) {
  Integer result{{}, value.getBitWidth()};
  for (const Type type : limb_types(result.width)) {
    result.limbs.push_back(build_.constant(type, value.getRawData()[result.limbs.size()]));
  }
  return result;
}

Integer IntegerBuilder::masked(Values limbs, unsigned width) {
  if (const unsigned spare = spare_bits(width)) {
    const Type type = build_.type(limbs.back());
    limbs.back() = build_.op(
        Op::bit_and, {limbs.back(), build_.constant(type, low_bits(bit_width(type) - spare))});
  }
  return {std::move(limbs), width};
}

Values IntegerBuilder::sign_filled(const Integer& value) {
  Values limbs = value.limbs;
  if (const unsigned spare = spare_bits(value.width)) {
    const Value count = build_.i32(spare);
    limbs.back() = build_.op(Op::ashr, {build_.op(Op::shl, {limbs.back(), count}), count});
  }
  return limbs;
}

Integer IntegerBuilder::resize(const Integer& value, unsigned width, bool is_signed) {
  if (width == value.width) return value;
  is_signed &= width > value.width;
  Values limbs = is_signed ? sign_filled(value) : value.limbs;
  if (value.width <= 32 && width > 32) limbs[0] = build_.op(is_signed ? Op::sext : Op::zext, limbs);
  if (value.width > 32 && width <= 32) limbs[0] = build_.op(Op::low_word, {limbs[0]});
  const std::size_t count = limb_types(width).size();
  const Value filler = is_signed && count > limbs.size()
                           ? build_.op(Op::ashr, {limbs.back(), build_.i32(63)})
                           : build_.i64(0);
  limbs.resize(count, filler);
  return is_signed || width < value.width ? masked(limbs, width) : Integer{limbs, width};
}

Integer IntegerBuilder::binary(unsigned opcode, const Integer& a, const Integer& b,
                               bool no_signed_wrap) {
  const Op op = op_for(opcode);
  const bool is_signed = op == Op::sdiv || op == Op::srem || op == Op::ashr;
  const bool is_shift = op == Op::shl || op == Op::lshr || op == Op::ashr;
  const bool is_bitwise = op == Op::bit_and || op == Op::bit_or || op == Op::bit_xor;
  Values limbs = is_signed ? sign_filled(a) : a.limbs;
  Values right = is_shift ? resize(b, 32).limbs : is_signed ? sign_filled(b) : b.limbs;
  if (limbs.size() == 1 || is_bitwise) {
    const ir::Attributes attributes{.no_signed_wrap = no_signed_wrap && spare_bits(a.width) == 0};
    for (std::size_t index = 0; index < limbs.size(); ++index) {
      limbs[index] = build_.op(op, {limbs[index], right[index]}, attributes);
    }
  } else if (is_shift) {
    limbs = shift(op, limbs, right[0]);
  } else if (op == Op::mul) {
    limbs = multiply(limbs, right);
  } else {
    ensure(op == Op::add || op == Op::sub, "wide division has been expanded");
    if (op == Op::sub) {
      for (Value& limb : right) limb = build_.op(Op::bit_xor, {limb, build_.i64(-1)});
    }
    limbs = add(limbs, right, build_.boolean(op == Op::sub));
  }
  const bool stays_in_width = is_bitwise || op == Op::lshr || op == Op::udiv || op == Op::urem;
  return stays_in_width ? Integer{limbs, a.width} : masked(limbs, a.width);
}

Value IntegerBuilder::bit(Value condition) {
  return build_.select(condition, build_.i64(1), build_.i64(0));
}

Values IntegerBuilder::add(Values sum, const Values& addend, Value carry) {
  for (std::size_t index = 0; index < sum.size(); ++index) {
    const Value partial = build_.op(Op::add, {sum[index], addend[index]});
    sum[index] = build_.op(Op::add, {partial, bit(carry)});
    carry = build_.op(Op::bit_or, {build_.op(Op::ult, {partial, addend[index]}),
                                   build_.op(Op::ult, {sum[index], partial})});
  }
  return sum;
}

Values IntegerBuilder::multiply(const Values& a, const Values& b) {
  const std::size_t count = a.size();
  Values product(count, build_.i64(0));
  for (std::size_t row = 0; row < count; ++row) {
    Values low(count, build_.i64(0));
    Values high = low;
    for (std::size_t at = row; at < count; ++at) {
      low[at] = build_.op(Op::mul, {a[row], b[at - row]});
      if (at + 1 < count) high[at + 1] = build_.op(Op::umul_high, {a[row], b[at - row]});
    }
    product = add(add(product, low, build_.boolean(false)), high, build_.boolean(false));
  }
  return product;
}

Values IntegerBuilder::shift(Op op, Values limbs, Value count) {
  const auto size = static_cast<std::ptrdiff_t>(limbs.size());
  const std::ptrdiff_t source = op == Op::shl ? -1 : 1;
  const Value filler =
      op == Op::ashr ? build_.op(Op::ashr, {limbs.back(), build_.i32(63)}) : build_.i64(0);
  const auto limb = [&](std::ptrdiff_t at) { return at >= 0 && at < size ? limbs[at] : filler; };

  for (std::ptrdiff_t step = 1; step < size; step *= 2) {  // By whole limbs.
    const Value taken =
        build_.op(Op::ne, {build_.op(Op::bit_and, {count, build_.i32(64 * step)}), build_.i32(0)});
    Values moved;
    for (std::ptrdiff_t at = 0; at < size; ++at) {
      moved.push_back(build_.select(taken, limb(at + source * step), limbs[at]));
    }
    limbs = moved;
  }

  const Op along = op == Op::shl ? Op::shl : Op::lshr;
  const Op against = op == Op::shl ? Op::lshr : Op::shl;
  const Value bits = build_.op(Op::bit_and, {count, build_.i32(63)});
  const Value rest = build_.op(Op::bit_xor, {bits, build_.i32(63)});
  Values result;
  for (std::ptrdiff_t at = 0; at < size; ++at) {
    // Two steps, since a shift by 64 is unspecified.
    const Value carried =
        build_.op(against, {build_.op(against, {limb(at + source), build_.i32(1)}), rest});
    result.push_back(build_.op(Op::bit_or, {build_.op(along, {limbs[at], bits}), carried}));
  }
  return result;
}

Value IntegerBuilder::compare(llvm::CmpInst::Predicate predicate, const Integer& a,
                              const Integer& b) {
  using llvm::CmpInst;
  if (predicate == CmpInst::ICMP_EQ || predicate == CmpInst::ICMP_NE) {
    const bool equal = predicate == CmpInst::ICMP_EQ;
    Value result;
    for (std::size_t index = 0; index < a.limbs.size(); ++index) {
      const Value one = build_.op(equal ? Op::eq : Op::ne, {a.limbs[index], b.limbs[index]});
      result = result ? build_.op(equal ? Op::bit_and : Op::bit_or, {result, one}) : one;
    }
    return result;
  }
  const CmpInst::Predicate strict = CmpInst::getStrictPredicate(predicate);
  if (strict == CmpInst::ICMP_SGT || strict == CmpInst::ICMP_UGT) {
    return compare(CmpInst::getSwappedPredicate(predicate), b, a);
  }
  const bool is_signed = CmpInst::isSigned(predicate);
  const Values left = is_signed ? sign_filled(a) : a.limbs;
  const Values right = is_signed ? sign_filled(b) : b.limbs;
  Value result;
  for (std::size_t index = 0; index < left.size(); ++index) {
    const bool has_sign = is_signed && index + 1 == left.size();
    const Op op = strict == predicate ? (has_sign ? Op::slt : Op::ult)  //
                                      : (has_sign ? Op::sle : Op::ule);
    const Values pair{left[index], right[index]};
    const Value one = build_.op(op, pair);
    result = result ? build_.select(build_.op(Op::eq, pair), result, one) : one;
  }
  return result;
}

Integer IntegerBuilder::extreme(Op op, const Integer& a, const Integer& b) {
  using llvm::CmpInst;
  const bool is_signed = op == Op::smin || op == Op::smax;
  if (a.limbs.size() == 1) {
    if (!is_signed) return {{build_.op(op, {a.limbs[0], b.limbs[0]})}, a.width};
    return masked({build_.op(op, {sign_filled(a)[0], sign_filled(b)[0]})}, a.width);
  }
  const bool smaller = op == Op::smin || op == Op::umin;
  const Value first =
      compare(is_signed ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT, smaller ? a : b, smaller ? b : a);
  Integer result = a;
  for (std::size_t index = 0; index < a.limbs.size(); ++index) {
    result.limbs[index] = build_.select(first, a.limbs[index], b.limbs[index]);
  }
  return result;
}

Integer IntegerBuilder::count(Op op, const Integer& value) {
  Values limbs = value.limbs;
  // The limb that is counted first comes last, since it overrides the others.
  if (op == Op::trailing_zeros) std::ranges::reverse(limbs);
  Value total;
  for (const Value limb : limbs) {
    const Value own = build_.op(op, {limb});
    if (total && op != Op::count_ones) {
      total = build_.select(build_.op(Op::eq, {limb, zero_like(limb)}), total, build_.i32(0));
    }
    total = total ? build_.op(Op::add, {own, total}) : own;
  }
  if (const unsigned spare = spare_bits(value.width)) {
    if (op == Op::leading_zeros) total = build_.op(Op::sub, {total, build_.i32(spare)});
    if (op == Op::trailing_zeros) total = build_.op(Op::umin, {total, build_.i32(value.width)});
  }
  return resize({{total}, 32}, value.width);
}

Integer IntegerBuilder::extract(const Integer& value, unsigned first, unsigned width) {
  // Only the limbs that hold the part are shifted, which keeps wide values cheap.
  const auto start = value.limbs.begin() + first / 64;
  const unsigned count = divide_rounding_up(first % 64 + width, 64U);
  Integer window = value.width <= 64 ? value : Integer{{start, start + count}, 64 * count};
  if (first % 64 != 0) {
    window = binary(llvm::Instruction::LShr, window, {{build_.i32(first % 64)}, 32});
  }
  return resize(window, width);
}

Integer IntegerBuilder::insert(const Integer& value, unsigned first, const Integer& part) {
  const unsigned count = divide_rounding_up(first % 64 + part.width, 64U);
  Integer window = resize(part, value.width <= 32 ? 32 : 64 * count);
  if (first % 64 != 0) {
    window = binary(llvm::Instruction::Shl, window, {{build_.i32(first % 64)}, 32});
  }
  Integer result = value;
  for (std::size_t index = 0; index < window.limbs.size(); ++index) {
    Value& limb = result.limbs[first / 64 + index];
    limb = build_.op(Op::bit_or, {limb, window.limbs[index]});
  }
  return result;
}

}  // namespace kiln::frontend
