#include "frontend/translate/function_translator.hpp"

#include <llvm/IR/Operator.h>

#include "frontend/common/diagnostics.hpp"
#include "frontend/translate/layout.hpp"
#include "support/format.hpp"
#include "support/internal_error.hpp"

namespace kiln::frontend {

using ir::Op;
using ir::Value;
using ir::Values;

namespace {

/// Whether an index is made of it, by a few sums, products and extensions.
bool leads_to_address(const llvm::Value& value, int steps = 3) {
  using llvm::Instruction;
  return llvm::any_of(value.users(), [&](const llvm::User* user) {
    const unsigned opcode = llvm::Operator::getOpcode(user);
    const bool is_linear =
        llvm::is_contained<unsigned>({Instruction::SExt, Instruction::ZExt, Instruction::Add,
                                      Instruction::Mul, Instruction::Shl},
                                     opcode);
    return opcode == Instruction::GetElementPtr ||
           (is_linear && steps > 0 && leads_to_address(*user, steps - 1));
  });
}

}  // namespace

FunctionTranslator::FunctionTranslator(llvm::Function& source, ir::Builder& build, Symbols& symbols)
    : source_(source),
      build_(build),
      symbols_(symbols),
      integers_(build),
      values_(build, source.getDataLayout()) {}

void FunctionTranslator::run(const Values& arguments) {
  auto next = arguments.begin();
  for (const llvm::Argument& parameter : source_.args()) {
    const auto first = std::exchange(next, next + std::ssize(part_types(parameter.getType())));
    define(&parameter, {first, next});
  }
  structurize(source_, *this, build_);
}

void FunctionTranslator::translate(const llvm::BasicBlock& block) {
  for (const llvm::Instruction& instruction : block) {
    if (build_.terminated() || instruction.isTerminator()) return;
    if (llvm::isa<llvm::PHINode>(instruction)) continue;
    define(&instruction, visit(const_cast<llvm::Instruction&>(instruction)));
    symbols_.note_origin(symbols_.function(source_), instruction);
  }
}

void FunctionTranslator::define(const llvm::Value* value, Values parts) {
  parts_[value] = std::move(parts);
}

Values FunctionTranslator::parts(const llvm::Value* value) {
  if (const auto* constant = llvm::dyn_cast<llvm::Constant>(value))
    return constant_parts(*constant);
  ensure(parts_.contains(value), "a value is translated before its uses");
  return parts_[value];
}

Integer FunctionTranslator::integer(const llvm::Value* value) {
  return values_.to_bits(value->getType(), parts(value));
}

Values FunctionTranslator::constant_parts(const llvm::Constant& constant) {
  llvm::Type* type = constant.getType();
  if (constant.isNullValue() || llvm::isa<llvm::UndefValue>(constant)) {
    return build_.zeros(part_types(type));
  }
  if (llvm::isa<llvm::GlobalValue>(constant)) return {build_.address(symbols_.variable(constant))};
  if (const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(&constant)) {
    const llvm::unique_value instruction(expression->getAsInstruction());
    return visit(*llvm::cast<llvm::Instruction>(instruction.get()));
  }
  if (type->isIntegerTy(1)) return {build_.boolean(true)};
  if (type->isIntegerTy()) return integers_.constant(constant.getUniqueInteger()).limbs;
  if (type->isFloatingPointTy()) {
    const llvm::APInt bits = llvm::cast<llvm::ConstantFP>(constant).getValue().bitcastToAPInt();
    return {build_.constant(part_types(type)[0], bits.getZExtValue())};
  }
  Values all;
  for (unsigned index = 0; index < member_count(type); ++index) {
    llvm::append_range(all, constant_parts(*constant.getAggregateElement(index)));
  }
  return all;
}

std::pair<Value, std::vector<std::uint32_t>> FunctionTranslator::selector(
    const llvm::SwitchInst& choice) {
  const Integer subject = integer(choice.getCondition());
  std::vector<std::uint32_t> numbers;
  Value number = subject.width <= 32 ? subject.limbs[0] : build_.i32(-1);
  for (const auto& entry : choice.cases()) {
    if (subject.width <= 32) {
      numbers.push_back(entry.getCaseValue()->getZExtValue());
      continue;
    }
    numbers.push_back(entry.getCaseIndex());
    const Value matches =
        integers_.compare(llvm::CmpInst::ICMP_EQ, subject, integer(entry.getCaseValue()));
    number = build_.select(matches, build_.i32(numbers.back()), number);
  }
  return {number, numbers};
}

void FunctionTranslator::refuse(const llvm::Instruction& instruction, const std::string& what) {
  throw RuleError({format("uses {}, which kernels do not have", what),
                   "write it with plain arithmetic, or do it on the host",
                   instruction.getParent() ? call_chain(instruction) : CallChain{}});
}

Values FunctionTranslator::visitInstruction(llvm::Instruction& instruction) {
  refuse(instruction, format("the operation '{}'", instruction.getOpcodeName()));
}

// --- Arithmetic ----------------------------------------------------------------------------------

Value FunctionTranslator::contracted(const llvm::BinaryOperator& sum) {
  if (!sum.hasAllowContract()) return {};
  for (const unsigned side : {0U, 1U}) {
    const auto* product = llvm::dyn_cast<llvm::BinaryOperator>(sum.getOperand(side));
    if (!product || product->getOpcode() != llvm::Instruction::FMul ||
        !product->hasAllowContract() || product->getParent() != sum.getParent()) {
      continue;
    }
    Values in{scalar(product->getOperand(0)), scalar(product->getOperand(1)),
              scalar(sum.getOperand(1 - side))};
    if (sum.getOpcode() == llvm::Instruction::FSub) {
      Value& subtracted = in[side == 0 ? 2 : 0];
      subtracted = build_.op(Op::fneg, {subtracted});
    }
    return build_.op(Op::mad, in);
  }
  return {};
}

Values FunctionTranslator::visitBinaryOperator(llvm::BinaryOperator& operation) {
  const llvm::Value* a = operation.getOperand(0);
  const llvm::Value* b = operation.getOperand(1);
  const auto direct = [&](Op op) { return Values{build_.op(op, {scalar(a), scalar(b)})}; };
  const bool logical = operation.getType()->isIntegerTy(1);
  unsigned opcode = operation.getOpcode();
  bool no_signed_wrap =
      llvm::isa<llvm::OverflowingBinaryOperator>(operation) && operation.hasNoSignedWrap();
  switch (opcode) {
    case llvm::Instruction::FAdd:
    case llvm::Instruction::FSub:
      if (const Value fused = contracted(operation)) return {fused};
      return direct(opcode == llvm::Instruction::FAdd ? Op::fadd : Op::fsub);
    case llvm::Instruction::FMul: return direct(Op::fmul);
    case llvm::Instruction::FDiv: return direct(Op::fdiv);
    case llvm::Instruction::And:
      if (logical) return direct(Op::bit_and);
      break;
    case llvm::Instruction::Xor:
      if (logical) return direct(Op::bit_xor);
      break;
    case llvm::Instruction::Or:
      if (logical) return direct(Op::bit_or);
      // As a sum, it can be taken apart in an address.
      if (llvm::cast<llvm::PossiblyDisjointInst>(operation).isDisjoint() &&
          (llvm::isa<llvm::ConstantInt>(b) || leads_to_address(operation)) &&
          operation.getType()->getScalarSizeInBits() <= 64) {
        opcode = llvm::Instruction::Add;
        no_signed_wrap = true;
      }
      break;
    default: break;
  }
  const Integer left = integer(a);
  return values_.from_bits(operation.getType(),
                           integers_.binary(opcode, left, integer(b), no_signed_wrap));
}

Values FunctionTranslator::visitUnaryOperator(llvm::UnaryOperator& operation) {
  return {build_.op(Op::fneg, parts(operation.getOperand(0)))};
}

Values FunctionTranslator::visitICmpInst(llvm::ICmpInst& comparison) {
  const bool as_pointers =
      comparison.getOperand(0)->getType()->isPointerTy() && !comparison.isSigned();
  const auto operand = [&](unsigned index) {
    const llvm::Value* value = comparison.getOperand(index);
    return as_pointers ? Integer{parts(value), 64} : integer(value);
  };
  const Integer left = operand(0);
  return {integers_.compare(comparison.getPredicate(), left, operand(1))};
}

Values FunctionTranslator::visitFCmpInst(llvm::FCmpInst& comparison) {
  using llvm::FCmpInst;
  const Value a = scalar(comparison.getOperand(0));
  const Value b = scalar(comparison.getOperand(1));
  if (comparison.getPredicate() == FCmpInst::FCMP_UNE) return {build_.op(Op::fne, {a, b})};
  const bool negated = comparison.getPredicate() >= FCmpInst::FCMP_UNO;
  const auto both = [&](Op join, Op op, Values first, Values second) {
    return build_.op(join, {build_.op(op, std::move(first)), build_.op(op, std::move(second))});
  };
  const Value ordered = [&] {
    switch (negated ? comparison.getInversePredicate() : comparison.getPredicate()) {
      case FCmpInst::FCMP_OEQ: return build_.op(Op::feq, {a, b});
      case FCmpInst::FCMP_OLT: return build_.op(Op::flt, {a, b});
      case FCmpInst::FCMP_OLE: return build_.op(Op::fle, {a, b});
      case FCmpInst::FCMP_OGT: return build_.op(Op::flt, {b, a});
      case FCmpInst::FCMP_OGE: return build_.op(Op::fle, {b, a});
      case FCmpInst::FCMP_ONE: return both(Op::bit_or, Op::flt, {a, b}, {b, a});
      case FCmpInst::FCMP_ORD: return both(Op::bit_and, Op::feq, {a, a}, {b, b});
      default: return build_.boolean(false);
    }
  }();
  return {negated ? build_.logical_not(ordered) : ordered};
}

Values FunctionTranslator::visitCastInst(llvm::CastInst& cast) {
  const llvm::Value* from = cast.getOperand(0);
  llvm::Type* to = cast.getType();
  const auto width = static_cast<unsigned>(source_.getDataLayout().getTypeSizeInBits(to));
  switch (cast.getOpcode()) {
    case llvm::Instruction::AddrSpaceCast: return parts(from);
    case llvm::Instruction::FPExt:
    case llvm::Instruction::FPTrunc:
      return {build_.convert(Op::fconvert, part_types(to)[0], scalar(from))};
    case llvm::Instruction::SIToFP:
      return {build_.convert(Op::signed_to_float, part_types(to)[0],
                             integers_.sign_filled(integer(from))[0])};
    case llvm::Instruction::UIToFP:
      return {build_.convert(Op::unsigned_to_float, part_types(to)[0], integer(from).limbs[0])};
    case llvm::Instruction::FPToSI:
    case llvm::Instruction::FPToUI: {
      const Op op = llvm::isa<llvm::FPToSIInst>(cast) ? Op::float_to_signed : Op::float_to_unsigned;
      const ir::Type type = IntegerBuilder::limb_types(width)[0];
      const Integer whole{{build_.convert(op, type, scalar(from))}, bit_width(type)};
      return values_.from_bits(to, integers_.resize(whole, width));
    }
    default: break;
  }
  // Where either extension would do, the signed one is what indices and no_signed_wrap go with.
  const bool is_signed =
      llvm::isa<llvm::SExtInst>(cast) || (llvm::isa<llvm::ZExtInst>(cast) && cast.hasNonNeg() &&
                                          from->getType()->isIntegerTy(32) && width == 64);
  return values_.from_bits(to, integers_.resize(integer(from), width, is_signed));
}

Values FunctionTranslator::select(Value condition, Values yes, const Values& no) {
  for (std::size_t index = 0; index < yes.size(); ++index) {
    yes[index] = build_.select(condition, yes[index], no[index]);
  }
  return yes;
}

Values FunctionTranslator::visitSelectInst(llvm::SelectInst& choice) {
  const Value condition = scalar(choice.getCondition());
  const Values yes = parts(choice.getTrueValue());
  return select(condition, yes, parts(choice.getFalseValue()));
}

Values FunctionTranslator::visitFreezeInst(llvm::FreezeInst& freeze) {
  return parts(freeze.getOperand(0));
}

// --- Aggregates and vectors ----------------------------------------------------------------------

namespace {

Values member_of(const Values& whole, llvm::Type* type, llvm::ArrayRef<unsigned> path,
                 llvm::Type* member) {
  const auto first = whole.begin() + static_cast<std::ptrdiff_t>(first_part(type, path));
  return {first, first + std::ssize(part_types(member))};
}

Values with_member(Values whole, llvm::Type* type, llvm::ArrayRef<unsigned> path,
                   const Values& member) {
  llvm::copy(member, whole.begin() + static_cast<std::ptrdiff_t>(first_part(type, path)));
  return whole;
}

/// The scalariser has replaced each lane that is chosen at run time.
unsigned lane(const llvm::Value* index) {
  return llvm::cast<llvm::ConstantInt>(index)->getZExtValue();
}

}  // namespace

Values FunctionTranslator::visitExtractValueInst(llvm::ExtractValueInst& extract) {
  const llvm::Value* whole = extract.getAggregateOperand();
  return member_of(parts(whole), whole->getType(), extract.getIndices(), extract.getType());
}

Values FunctionTranslator::visitInsertValueInst(llvm::InsertValueInst& insert) {
  const Values whole = parts(insert.getAggregateOperand());
  return with_member(whole, insert.getType(), insert.getIndices(), parts(insert.getOperand(1)));
}

Values FunctionTranslator::visitExtractElementInst(llvm::ExtractElementInst& extract) {
  const llvm::Value* whole = extract.getVectorOperand();
  return member_of(parts(whole), whole->getType(), lane(extract.getIndexOperand()),
                   extract.getType());
}

Values FunctionTranslator::visitInsertElementInst(llvm::InsertElementInst& insert) {
  const Values whole = parts(insert.getOperand(0));
  return with_member(whole, insert.getType(), lane(insert.getOperand(2)),
                     parts(insert.getOperand(1)));
}

}  // namespace kiln::frontend
