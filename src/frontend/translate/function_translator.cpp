#include "frontend/translate/function_translator.hpp"

#include "frontend/diagnostics.hpp"
#include "frontend/markers.hpp"
#include "frontend/translate/layout.hpp"
#include "support/format.hpp"
#include "support/internal_error.hpp"

namespace kiln::frontend {

using ir::Op;
using ir::Value;
using ir::Values;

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

Values FunctionTranslator::visitBinaryOperator(llvm::BinaryOperator& operation) {
  const llvm::Value* a = operation.getOperand(0);
  const llvm::Value* b = operation.getOperand(1);
  const auto direct = [&](Op op) { return Values{build_.op(op, {scalar(a), scalar(b)})}; };
  const bool logical = operation.getType()->isIntegerTy(1);
  unsigned opcode = operation.getOpcode();
  bool no_signed_wrap =
      llvm::isa<llvm::OverflowingBinaryOperator>(operation) && operation.hasNoSignedWrap();
  switch (opcode) {
    case llvm::Instruction::FAdd: return direct(Op::fadd);
    case llvm::Instruction::FSub: return direct(Op::fsub);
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
      // As a sum, its constant can move into an address.
      if (llvm::cast<llvm::PossiblyDisjointInst>(operation).isDisjoint() &&
          llvm::isa<llvm::ConstantInt>(b) && operation.getType()->getScalarSizeInBits() <= 64) {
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

// --- Memory --------------------------------------------------------------------------------------

Values FunctionTranslator::visitAllocaInst(llvm::AllocaInst& local) {
  return {build_.address(symbols_.variable(local))};
}

Values FunctionTranslator::visitGetElementPtrInst(llvm::GetElementPtrInst& address) {
  llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> steps;
  llvm::APInt constant(64, 0);
  ensure(address.collectOffset(source_.getDataLayout(), 64, steps, constant), "sizes are fixed");
  Value pointer = scalar(address.getPointerOperand());
  for (const auto& [index, size] : steps) {
    const Value count = integers_.resize(integer(index), 64, /*is_signed=*/true).limbs[0];
    pointer = build_.op(Op::offset,
                        {pointer, build_.op(Op::mul, {count, build_.i64(size.getSExtValue())})});
  }
  return {build_.offset(pointer, constant.getSExtValue())};
}

namespace {

ir::Attributes attributes_of(const auto& access) {
  return {.alignment = static_cast<std::uint32_t>(access.getAlign().value()),
          .is_volatile = access.isVolatile()};
}

}  // namespace

Values FunctionTranslator::visitLoadInst(llvm::LoadInst& load) {
  if (load.isAtomic()) refuse(load, "an atomic load");
  return values_.load(load.getType(), scalar(load.getPointerOperand()), attributes_of(load));
}

Values FunctionTranslator::visitStoreInst(llvm::StoreInst& store) {
  if (store.isAtomic()) refuse(store, "an atomic store");
  const llvm::Value* value = store.getValueOperand();
  const Value pointer = scalar(store.getPointerOperand());
  values_.store(value->getType(), pointer, parts(value), attributes_of(store));
  return {};
}

// --- Calls ---------------------------------------------------------------------------------------

Values FunctionTranslator::operand_parts(const llvm::CallInst& call) {
  Values all;
  for (const llvm::Value* argument : call.args()) llvm::append_range(all, parts(argument));
  return all;
}

Values FunctionTranslator::visitCallInst(llvm::CallInst& call) {
  const llvm::StringRef name = callee_name(call);
  if (is_trap(call)) {
    build_.append({Op::trap, operand_parts(call), symbols_.site(call).index});
    return {};
  }
  if (name == "kiln_view_address") {
    return {build_.convert(Op::bitcast, ir::Type::ptr, scalar(call.getArgOperand(0)))};
  }
  if (name == "kiln_launch_index") {
    return {build_.position(Op::launch_index, lane(call.getArgOperand(0)))};
  }
  if (name == "kiln_launch_long_index")
    return {build_.position(Op::launch_index, 0, ir::Type::i64)};
  if (name == "kiln_exp2_approx") return {build_.op(Op::exp2_approx, operand_parts(call))};

  const ir::FunctionId callee = symbols_.function(*call.getCalledFunction());
  Values arguments = operand_parts(call);
  // A function that never looks at its variable arguments does not get them.
  arguments.resize(symbols_.module().functions[callee].parameters.size());
  return build_.call(callee, arguments, part_types(call.getType()));
}

Values FunctionTranslator::visitIntrinsicInst(llvm::IntrinsicInst& call) {
  const auto direct = [&](Op op) { return Values{build_.op(op, operand_parts(call))}; };
  const auto extreme = [&](Op op) {
    const Integer a = integer(call.getArgOperand(0));
    return values_.from_bits(call.getType(),
                             integers_.extreme(op, a, integer(call.getArgOperand(1))));
  };
  const auto count = [&](Op op) {
    return values_.from_bits(call.getType(), integers_.count(op, integer(call.getArgOperand(0))));
  };
  namespace id = llvm::Intrinsic;
  switch (call.getIntrinsicID()) {
    case id::smin: return extreme(Op::smin);
    case id::smax: return extreme(Op::smax);
    case id::umin: return extreme(Op::umin);
    case id::umax: return extreme(Op::umax);
    case id::ctpop: return count(Op::count_ones);
    case id::ctlz: return count(Op::leading_zeros);
    case id::cttz: return count(Op::trailing_zeros);
    case id::fshl: return direct(Op::funnel_shl);
    case id::sqrt: return direct(Op::sqrt);
    case id::fma: return direct(Op::fma);
    case id::fmuladd: return direct(Op::mad);
    case id::fabs: return direct(Op::fabs);
    case id::copysign: return direct(Op::copysign);
    case id::minnum:
    case id::minimumnum: return direct(Op::fmin);
    case id::maxnum:
    case id::maximumnum: return direct(Op::fmax);
    case id::floor: return direct(Op::floor);
    case id::ceil: return direct(Op::ceil);
    case id::trunc: return direct(Op::trunc);
    case id::rint:
    case id::nearbyint:
    case id::roundeven: return direct(Op::rint);
    case id::ptrmask:
      return values_.from_bits(call.getType(),
                               integers_.binary(llvm::Instruction::And, integer(call.getOperand(0)),
                                                integer(call.getOperand(1))));
    case id::launder_invariant_group:
    case id::strip_invariant_group:
    case id::ptr_annotation: return parts(call.getArgOperand(0));
    case id::stacksave:
    case id::stackrestore: return build_.zeros(part_types(call.getType()));
    default: break;
  }
  if (call.isAssumeLikeIntrinsic() && call.use_empty()) return {};
  refuse(call, format("the compiler intrinsic '{}'", callee_name(call).str()));
}

}  // namespace kiln::frontend
