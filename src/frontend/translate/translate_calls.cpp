// The part of FunctionTranslator that deals with calls, to functions and to intrinsics.
#include <llvm/Analysis/ValueTracking.h>

#include "frontend/common/known_functions.hpp"
#include "frontend/common/markers.hpp"
#include "frontend/translate/function_translator.hpp"
#include "frontend/translate/layout.hpp"
#include "frontend/translate/print_calls.hpp"
#include "image/thread_memory.hpp"
#include "support/format.hpp"
#include "support/internal_error.hpp"

namespace kiln::frontend {

using ir::Op;
using ir::Value;
using ir::Values;

Values FunctionTranslator::operand_parts(const llvm::CallInst& call) {
  Values all;
  for (const llvm::Value* argument : call.args()) llvm::append_range(all, parts(argument));
  return all;
}

Values FunctionTranslator::call_op(Op op, const llvm::CallInst& call) {
  ir::Instruction instruction{op};
  if (op == Op::assembly) {
    llvm::StringRef text;
    ensure(llvm::getConstantStringInfo(call.getArgOperand(0), text), "assembly is a literal");
    instruction.immediate = symbols_.site(call, text.str()).index;
    for (const llvm::Value* argument : llvm::drop_begin(call.args())) {
      llvm::append_range(instruction.operands, parts(argument));
    }
  } else if (info(op).immediate != ir::Immediate::axis) {
    instruction.operands = operand_parts(call);
  } else if (!call.arg_empty()) {
    instruction.immediate = llvm::cast<llvm::ConstantInt>(call.getArgOperand(0))->getZExtValue();
  }
  if (op == Op::fence) {
    instruction.attributes = {.order = ir::Order::sequential, .scope = ir::Scope::group};
  }
  return build_.append(std::move(instruction), part_types(call.getType())).results;
}

Values FunctionTranslator::call_print(const llvm::CallInst& call) {
  const Print print = read_print_call(call);
  Values words;
  for (const llvm::Value* number : print.numbers) {
    const bool is_signed = number->getType()->isIntegerTy();
    words.push_back(integers_.resize(integer(number), 64, is_signed).limbs[0]);
  }
  build_.append({Op::print, words, symbols_.site(call, print.format).index});
  return {};
}

Values FunctionTranslator::visitCallInst(llvm::CallInst& call) {
  if (is_trap(call)) {
    build_.append({Op::trap, operand_parts(call), symbols_.site(call, trap_message(call)).index});
    return {};
  }
  if (const std::optional<Op> op = op_called(callee_name(call))) return call_op(*op, call);
  if (prints(callee_name(call))) return call_print(call);
  for (const thread_memory::Part& part : {thread_memory::stack, thread_memory::heap}) {
    if (callee_name(call) != part.address_function) continue;
    return {build_.address(symbols_.module().variables.add(
        {part.name, ir::Space::local, part.usual_bytes, thread_memory::alignment}))};
  }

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
