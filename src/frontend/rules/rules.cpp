#include "frontend/rules/rules.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

#include <algorithm>
#include <optional>
#include <set>

#include "frontend/common/known_functions.hpp"
#include "frontend/common/markers.hpp"
#include "frontend/rules/memory_rules.hpp"
#include "frontend/rules/recursion.hpp"
#include "support/format.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;

constexpr std::size_t most_reported = 5;

std::optional<Violation> check_type(const Type* type) {
  if (type->isX86_FP80Ty() || type->isFP128Ty()) {
    return Violation{"computes with long double", "use double"};
  }
  if (type->isBFloatTy()) return Violation{"computes with __bf16", "use kiln::BFloat16"};
  for (const Type* part : type->subtypes()) {
    if (auto violation = check_type(part)) return violation;
  }
  return std::nullopt;
}

std::optional<Violation> check_call(const CallBase& call, const ir::Module& builtins) {
  if (call.isInlineAsm()) return Violation{"contains inline assembly", "write it in C++"};
  const Function* callee = call.getCalledFunction();
  if (!callee) {
    return Violation{
        "makes an indirect call, through a function pointer or a virtual function, whose target is "
        "not known when the kernel is built",
        "pass a lambda or a template argument, or choose between direct calls with a switch"};
  }
  const StringRef symbol = callee->getName();
  if (symbol == catch_marker) {
    return Violation{"calls a function inside try, but kernels cannot catch exceptions",
                     "test for the error and return it; a throw reaches the host as KernelFault"};
  }
  if (uses_heap(symbol)) {
    return Violation{
        format("uses the heap ({})", readable_name(symbol)),
        "use std::array or another container of fixed size, or a buffer from the host"};
  }
  if (needs_group(symbol) && call.getFunction()->hasLocalLinkage()) {
    return Violation{"uses its group in a function that cannot be inlined",
                     "call that function directly, and without recursion"};
  }
  if (isa<VAStartInst>(call)) {
    return Violation{"calls a function with a variable number of arguments",
                     "use a parameter pack"};
  }
  if (callee->isTargetIntrinsic()) {
    return Violation{format("uses an instruction of the host's processor ({})", symbol.str()),
                     "use the library's portable code, as with EIGEN_DONT_VECTORIZE"};
  }
  if (!callee->isDeclaration() || callee->isIntrinsic() || is_trap(call) ||
      is_intrinsic(symbol, builtins) || builtins.find_function(symbol)) {
    return std::nullopt;
  }
  return Violation{format("calls '{}', whose source kilnc has not seen", readable_name(symbol)),
                   "compile the file that defines it with kilnc and link it statically, or call it "
                   "on the host and pass the result"};
}

/// Whether it can run again before its memory is given back. A kernel has one place for each.
bool piles_up(const AllocaInst& local) {
  const auto frees = [](const Instruction& each) {
    return callee_name(each).starts_with("llvm.stackrestore");
  };
  SetVector<const BasicBlock*> reached;
  reached.insert(local.getParent());
  for (std::size_t index = 0; index < reached.size(); ++index) {
    if (any_of(*reached[index], frees)) continue;
    if (is_contained(successors(reached[index]), local.getParent())) return true;
    reached.insert_range(successors(reached[index]));
  }
  return false;
}

std::optional<Violation> check_local(const AllocaInst& local) {
  if (!isa<ConstantInt>(local.getArraySize())) {
    return Violation{"has a local array whose length is not a constant", "give it a fixed length"};
  }
  if (local.isStaticAlloca() || !piles_up(local)) return std::nullopt;
  return Violation{"calls alloca in a loop", "declare one array that has room for every iteration"};
}

std::optional<Violation> check_instruction(const Instruction& instruction,
                                           const ir::Module& builtins) {
  if (const auto* call = dyn_cast<CallBase>(&instruction)) {
    if (auto violation = check_call(*call, builtins)) return violation;
  }
  if (const auto* local = dyn_cast<AllocaInst>(&instruction)) return check_local(*local);
  for (const Value* operand : instruction.operand_values()) {
    if (auto violation = check_type(operand->getType())) return violation;
  }
  return check_type(instruction.getType());
}

std::vector<Finding> find_violations(Function& entry, const Arguments& arguments,
                                     const ir::Module& builtins) {
  const std::vector<Function*> functions = reachable_from(entry);
  std::vector<Finding> findings;
  for (Function* function : functions) {
    for (Instruction& instruction : instructions(*function)) {
      if (auto violation = check_instruction(instruction, builtins)) {
        findings.push_back({&instruction, *violation});
      }
    }
  }
  for (CallInst* call : recursive_calls(entry)) {
    const Attribute name = call->getCalledFunction()->getFnAttribute(name_attribute);
    findings.push_back(
        {call,
         {format("uses recursion: '{}' leads back to itself", name.getValueAsString().str()),
          "write a loop, with an array of fixed size as the stack if need be"}});
  }
  append_range(findings, check_memory(functions, arguments));
  return findings;
}

/// The trap that every way on from an instruction ends in, or the first of several.
const Instruction* certain_trap(const Instruction& from) {
  const Instruction* trap = nullptr;
  for (const BasicBlock* block : depth_first(from.getParent())) {
    if (isa<ReturnInst>(block->getTerminator())) return nullptr;
    const auto found = find_if(*block, is_trap);
    if (!trap && found != block->end()) trap = &*found;
  }
  return trap;
}

/// Traps at `guilty`, or at the calls that lead to it, wherever a trap would follow anyway.
bool trap_early(Instruction& guilty, std::set<const Function*>& visited) {
  Function& function = *guilty.getFunction();
  const bool always_runs = guilty.getParent()->isEntryBlock() && !function.hasLocalLinkage();
  if (const Instruction* trap = always_runs ? nullptr : certain_trap(guilty)) {
    guilty.setDebugLoc(trap->getDebugLoc());
    trap_at(guilty, trap_message(*trap));
    removeUnreachableBlocks(function);
    return true;
  }
  return visited.insert(&function).second && any_of(function.users(), [&](User* user) {
           return isa<CallInst>(user) && trap_early(*cast<CallInst>(user), visited);
         });
}

}  // namespace

std::vector<Function*> reachable_from(Function& root) {
  SetVector<Function*> found;
  found.insert(&root);
  for (std::size_t index = 0; index < found.size(); ++index) {
    for (const Instruction& instruction : instructions(*found[index])) {
      if (Function* callee = defined_callee(instruction)) found.insert(callee);
    }
  }
  return {found.begin(), found.end()};
}

void refuse_groups_without_launch(Module& module) {
  if (!module.getFunction("kiln_launch_index") && !module.getFunction("kiln_launch_long_index")) {
    return;
  }
  for (const Function& function : module) {
    if (!needs_group(function.getName()) || function.user_empty()) continue;
    throw RuleError({"uses its group, grid, warp or shared memory, but is launched over an extent",
                     "launch it over kiln::Groups, and take its index from kiln::grid",
                     call_chain(*cast<Instruction>(function.user_back()))});
  }
}

void enforce_rules(Function& entry, const Arguments& arguments, const ir::Module& builtins) {
  std::vector<Finding> findings;
  const auto is_excused = [](const Finding& finding) {
    std::set<const Function*> visited;
    return callee_name(*finding.where) != catch_marker && trap_early(*finding.where, visited);
  };
  do {
    findings = find_violations(entry, arguments, builtins);
  } while (any_of(findings, is_excused));

  // What allocates explains more than what frees, and either explains what follows from it.
  const auto allocates = [](const Finding& finding) {
    return uses_heap(callee_name(*finding.where)) && !finding.where->getType()->isVoidTy();
  };
  if (any_of(findings, allocates)) std::erase_if(findings, std::not_fn(allocates));

  std::vector<Violation> violations;
  for (auto& [where, violation] : findings) {
    violation.chain = call_chain(*where);
    const auto repeats = [&](const Violation& earlier) {
      return user_frame(earlier.chain) == user_frame(violation.chain);
    };
    if (violations.size() < most_reported && none_of(violations, repeats)) {
      violations.push_back(std::move(violation));
    }
  }
  if (!violations.empty()) throw RuleError("", std::move(violations));
}

}  // namespace kiln::frontend
