#include "frontend/extract/host_code.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include <algorithm>
#include <array>
#include <optional>

#include "frontend/common/cpp_abi.hpp"
#include "frontend/common/diagnostics.hpp"
#include "frontend/common/known_functions.hpp"
#include "frontend/common/markers.hpp"
#include "frontend/extract/vtable_uses.hpp"
#include "support/format.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

bool starts_with_any(StringRef name, std::initializer_list<StringRef> prefixes) {
  return std::ranges::any_of(prefixes, [&](StringRef prefix) { return name.starts_with(prefix); });
}

/// Makes every branch to a sanitizer's report go the other way.
void bypass(BasicBlock& report) {
  for (BasicBlock* check : to_vector(predecessors(&report))) {
    auto* branch = dyn_cast<BranchInst>(check->getTerminator());
    if (!branch || !branch->isConditional()) continue;
    branch->setCondition(
        ConstantInt::getBool(report.getContext(), branch->getSuccessor(0) != &report));
    ConstantFoldTerminator(check, /*DeleteDeadConditions=*/true);
  }
}

void remove_instrumentation(Function& function) {
  for_each<CallBase>(function, [](CallBase& call) {
    const StringRef name = callee_name(call);
    if (starts_with_any(name, {"__ubsan_handle_", "llvm.ubsantrap"})) {
      bypass(*call.getParent());
    } else if (isa<CallInst>(call) && call.use_empty() &&
               starts_with_any(name, {"__asan_", "__hwasan_", "__msan_", "__tsan_", "__sanitizer_",
                                      "__cyg_profile_", "llvm.instrprof.", "llvm.prefetch",
                                      "llvm.var.annotation", "llvm.fake.use", "llvm.invariant.",
                                      cpp_abi::at_exit, cpp_abi::at_exit_in_mingw,
                                      cpp_abi::at_thread_exit, cpp_abi::release_guard})) {
      call.eraseFromParent();
    }
  });
}

const CallBase* first_call_from(const BasicBlock& start, StringRef name) {
  for (const BasicBlock* block : depth_first(&start)) {
    for (const Instruction& instruction : *block) {
      if (callee_name(instruction) == name) return cast<CallBase>(&instruction);
    }
  }
  return nullptr;
}

/// Whether an exception would be caught for good. Libraries catch in order to clean up and throw
/// again, and a trap does as well as that.
bool is_caught(const InvokeInst& invoke) {
  const LandingPadInst* pad = invoke.getLandingPadInst();  // Wasm has other kinds of pad.
  return (!pad || pad->getNumClauses() != 0) &&
         first_call_from(*invoke.getUnwindDest(), cpp_abi::begin_catch) &&
         !first_call_from(*invoke.getUnwindDest(), cpp_abi::rethrow_exception);
}

void remove_unwinding(Function& function) {
  for_each<InvokeInst>(function, [&](InvokeInst& invoke) {
    if (is_caught(invoke)) {
      IRBuilder<> build(&invoke);
      build.CreateCall(function.getParent()->getOrInsertFunction(catch_marker, build.getVoidTy()));
    }
    changeToCall(&invoke);
  });
  EliminateUnreachableBlocks(function);
}

std::string string_argument(const CallBase& call, unsigned index) {
  if (index >= call.arg_size()) return "";
  for (const unsigned letter_bits : {8, 16}) {
    ConstantDataArraySlice letters;
    if (!getConstantDataArrayInfo(call.getArgOperand(index), letters, letter_bits)) continue;
    std::string text;
    for (unsigned at = 0; at < letters.Length && letters[at] != 0; ++at)
      text += letters[at] <= UINT8_MAX ? static_cast<char>(letters[at]) : '?';
    return text;
  }
  return "";
}

std::string thrown_type(const CallBase& allocation) {
  const CallBase* thrower = first_call_from(*allocation.getParent(), cpp_abi::throw_exception);
  if (!thrower) return "an exception";
  const std::string info = cpp_abi::demangled(thrower->getArgOperand(1)->getName());
  return StringRef(info).split("typeinfo for ").second.str();
}

/// libc++'s message, less the place in its own headers that a failed assertion starts with.
std::string libcxx_failure(const CallBase& call) {
  const std::string text = string_argument(call, string_argument(call, 0) == "%s" ? 1 : 0);
  const std::size_t assertion = text.find("assertion ");
  return StringRef(text).substr(assertion == std::string::npos ? 0 : assertion).trim().str();
}

/// Sanitizers take `noreturn` off a call in order to check it, so this looks at what follows.
bool never_returns(const CallBase& call) {
  const Instruction* next = call.getNextNode();
  for (int hops = 0; hops < 4 && next->isTerminator() && next->getNumSuccessors() == 1; ++hops) {
    next = &next->getSuccessor(0)->front();
  }
  return isa<UnreachableInst>(next) && !isa<IntrinsicInst>(call);
}

/// What to report, if the call starts to throw or to end the process.
std::optional<std::string> trap_for(const CallBase& call) {
  const Function* callee = call.getCalledFunction();
  if (!callee || is_trap(call)) return std::nullopt;
  const StringRef symbol = callee->getName();
  if (symbol == cpp_abi::allocate_exception) return "threw " + thrown_type(call);
  if (symbol == "__assert_fail" || symbol == "_assert" || symbol == "_wassert")
    return format("assertion `{}` failed", string_argument(call, 0));
  if (symbol == "llvm.trap" || symbol == "llvm.debugtrap") return "called __builtin_trap";
  if (!never_returns(call)) return std::nullopt;
  const std::string name = readable_name(symbol);
  if (name == "std::__glibcxx_assert_fail") {
    return format("assertion `{}` failed", string_argument(call, 3));
  }
  if (name == "std::__libcpp_verbose_abort") return libcxx_failure(call);
  if (StringRef type = name; type.consume_front("std::__throw_")) {
    type.consume_back("_fmt");
    return "threw std::" + type.str();
  }
  // One that has source may do something first, and has traps of its own.
  if (callee->isDeclaration()) return "called " + name;
  return std::nullopt;
}

/// Assembly that is only a comment, as libraries use to label code or to hide a value from the
/// optimiser, gives back the input that is tied to its output.
void remove_empty_assembly(CallInst& call) {
  const auto* assembly = cast<InlineAsm>(call.getCalledOperand());
  const StringRef text = StringRef(assembly->getAsmString()).trim();
  if (!text.empty() && (!text.starts_with("#") || text.contains('\n'))) return;
  IRBuilder<> build(&call);
  Value* result = call.getType()->isVoidTy() ? nullptr : PoisonValue::get(call.getType());
  const InlineAsm::ConstraintInfoVector constraints = assembly->ParseConstraints();
  std::vector<Value*> inputs;
  unsigned next = 0;
  for (const InlineAsm::ConstraintInfo& constraint : constraints) {
    inputs.push_back(constraint.hasArg() ? call.getArgOperand(next++) : nullptr);
  }
  unsigned output = 0;
  for (const InlineAsm::ConstraintInfo& constraint : constraints) {
    if (constraint.Type != InlineAsm::isOutput || constraint.isIndirect) continue;
    if (!constraint.hasMatchingInput()) return;
    Value* input = inputs[constraint.MatchingInput];
    result =
        call.getType()->isStructTy() ? build.CreateInsertValue(result, input, output++) : input;
  }
  replace(call, result);
}

Value* plain_instruction(IRBuilder<>& build, unsigned opcode, const ConstrainedFPIntrinsic& call,
                         ArrayRef<Value*> operands) {
  if (const auto* comparison = dyn_cast<ConstrainedFPCmpIntrinsic>(&call)) {
    return build.CreateFCmp(comparison->getPredicate(), operands[0], operands[1]);
  }
  return Instruction::isCast(opcode)
             ? build.CreateCast(Instruction::CastOps(opcode), operands[0], call.getType())
             : build.CreateNAryOp(opcode, operands);
}

/// What -frounding-math and -ftrapping-math make of an operation, as it would be without them.
Value* unconstrained(ConstrainedFPIntrinsic& call) {
  IRBuilder<> build(&call);
  const SmallVector<Value*> operands(call.arg_begin(),
                                     call.arg_begin() + call.getNonMetadataArgCount());
  switch (call.getIntrinsicID()) {
#define INSTRUCTION(name, count, rounds, id) \
  case Intrinsic::id: return plain_instruction(build, Instruction::name, call, operands);
#define FUNCTION(name, count, rounds, id) \
  case Intrinsic::id: return build.CreateIntrinsic(call.getType(), Intrinsic::name, operands);
#include <llvm/IR/ConstrainedOps.def>
    default: llvm_unreachable("the table has each one");
  }
}

/// The builtin for one of the instances of std::sort that libc++ has compiled already.
std::string builtin_for_sort(StringRef symbol, const Triple& triple) {
  constexpr StringLiteral mangled_types = "cahstwijlmxyfd";
  const bool is_arm = triple.isAArch64();
  const bool is_wide = triple.isArch64Bit();
  const std::array names{is_arm ? "u8" : "i8",
                         "i8",
                         "u8",
                         "i16",
                         "u16",
                         is_arm ? "u32" : "i32",
                         "i32",
                         "u32",
                         is_wide ? "i64" : "i32",
                         is_wide ? "u64" : "u32",
                         "i64",
                         "u64",
                         "f32",
                         "f64"};
  symbol = cpp_abi::within_libcxx(symbol);
  if (!symbol.consume_front("6__sortIRNS_6__lessI")) return "";
  const std::size_t index = mangled_types.find(symbol.front());
  return index == StringRef::npos ? "" : std::string("kiln_sort_") + names[index];
}

/// The builtin for a function of libc++'s <complex>, whose own formulas overflow or cancel.
std::string builtin_for_complex(StringRef symbol) {
  constexpr std::array<StringLiteral, 16> names{"sqrt", "exp",   "log",   "pow",  "sin",  "cos",
                                                "tan",  "sinh",  "cosh",  "tanh", "asin", "acos",
                                                "atan", "asinh", "acosh", "atanh"};
  std::size_t length = 0;
  symbol = cpp_abi::within_libcxx(symbol);
  if (symbol.consumeInteger(10, length)) return "";
  const StringRef name = symbol.take_front(length);
  if (!is_contained(names, name) || (name == "pow" && !symbol.consume_back("S5_")) ||
      !symbol.consume_back("EENS_7complexIT_EERKS3_")) {
    return "";
  }
  if (symbol.ends_with("Id")) return "c" + name.str();
  return symbol.ends_with("If") ? "c" + name.str() + "f" : "";
}

void simplify_call(CallInst& call) {
  if (const std::optional<std::string> message = trap_for(call)) {
    trap_at(call, as_site_message(*message));
    return;
  }
  if (auto* strict = dyn_cast<ConstrainedFPIntrinsic>(&call)) {
    return replace(call, unconstrained(*strict));
  }
  if (call.isInlineAsm()) return remove_empty_assembly(call);
  if (StringRef name = callee_name(call); name.consume_back(".inline")) {
    // _FORTIFY_SOURCE wraps a function of the C library under this name.
    return call.setCalledFunction(
        call.getModule()->getOrInsertFunction(name, call.getFunctionType()));
  }
  if (const std::string name =
          builtin_for_sort(callee_name(call), call.getModule()->getTargetTriple());
      !name.empty()) {
    IRBuilder<> build(&call);
    return replace(call, call_builtin(build, name, build.getVoidTy(),
                                      {call.getArgOperand(0), call.getArgOperand(1)}));
  }
  if (const std::string name = builtin_for_complex(callee_name(call)); !name.empty()) {
    return call.setCalledFunction(
        call.getModule()->getOrInsertFunction(name, call.getFunctionType()));
  }
  if (callee_name(call) == cpp_abi::acquire_guard) {
    return replace(call, ConstantInt::get(call.getType(), 1));
  }
  if (call.getIntrinsicID() == Intrinsic::threadlocal_address) {
    return replace(call, call.getArgOperand(0));
  }
  for (unsigned index = 0; index < call.arg_size(); ++index) {
    call.removeParamAttr(index, Attribute::ByVal);
  }
}

/// Every static counts as initialised: a kernel sees the value that its initialiser gives. That of
/// a thread_local runs in each thread.
void skip_initialisation(Function& function) {
  for_each<Instruction>(function, [](Instruction& access) {
    const Value* pointer = getLoadStorePointerOperand(&access);
    const auto* guard = dyn_cast_or_null<GlobalVariable>(pointer);
    if (!guard || !cpp_abi::is(cpp_abi::Kind::guard, guard->getName()) || guard->isThreadLocal())
      return;
    replace(access, ConstantInt::get(getLoadStoreType(&access), 1));
  });
  for (BasicBlock& block : function) {
    SimplifyInstructionsInBlock(&block);
    ConstantFoldTerminator(&block);
  }
}

/// `byval` asks the calling convention for a copy. Here the callee makes it.
void copy_value_parameters(Function& function) {
  for (Argument& parameter : function.args()) {
    if (!parameter.hasByValAttr()) continue;
    IRBuilder<> build(&function.getEntryBlock(), function.getEntryBlock().begin());
    Type* type = parameter.getParamByValType();
    AllocaInst* copy = build.CreateAlloca(type);
    copy->setAlignment(std::max(copy->getAlign(), parameter.getParamAlign().valueOrOne()));
    parameter.replaceAllUsesWith(copy);
    build.CreateMemCpy(copy, copy->getAlign(), &parameter, parameter.getParamAlign(),
                       function.getDataLayout().getTypeAllocSize(type));
    parameter.removeAttr(Attribute::ByVal);
  }
}

}  // namespace

std::string replacement_for(StringRef symbol) {
  if (symbol.starts_with("_ZN5Eigen8internal20manage_caching_sizesE")) return "kiln_cache_sizes";
  if (!symbol.contains("_Sp_counted_base") && !symbol.contains("__shared_")) return "";
  return StringSwitch<const char*>(readable_name(symbol))
      .Cases({"std::_Sp_counted_base::_M_add_ref_copy", "std::__shared_weak_count::__add_shared"},
             "kiln_add_owner")
      .Cases({"std::_Sp_counted_base::_M_release", "std::__shared_weak_count::__release_shared"},
             "kiln_remove_owner")
      .Cases({"std::_Sp_counted_base::_M_weak_add_ref", "std::__shared_weak_count::__add_weak"},
             "kiln_add_observer")
      .Cases({"std::_Sp_counted_base::_M_weak_release", "std::__shared_weak_count::__release_weak"},
             "kiln_remove_observer")
      .Case("std::_Sp_counted_base::_M_add_ref_lock_nothrow", "kiln_try_to_add_owner")
      .Case("std::__shared_weak_count::lock", "kiln_lock")
      .Cases({"std::_Sp_counted_base::_M_get_use_count", "std::__shared_weak_count::use_count"},
             "kiln_count_owners")
      .Default("");
}

void strip_host_code(Function& function) {
  remove_instrumentation(function);
  remove_unwinding(function);
  mark_vtable_uses(function);
  for_each<CallInst>(function, simplify_call);
  skip_initialisation(function);
  copy_value_parameters(function);
  removeUnreachableBlocks(function);
}

}  // namespace kiln::frontend
