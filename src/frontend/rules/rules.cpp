#include "frontend/rules/rules.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

#include <algorithm>
#include <deque>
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

/// Starts the name of what asks about the group, in a kernel that has none.
constexpr StringLiteral groupless_prefix = "groupless.";

Violation lacks_group() {
  return {"uses its group, grid, warp or shared memory, but is launched over an extent",
          "launch it over kiln::Groups, and take its index from kiln::grid"};
}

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

/// For a function with no source.
const char* advice_for(StringRef name) {
  const auto is_any = [&](std::initializer_list<StringRef> starts) {
    return any_of(starts, [&](StringRef start) { return name.starts_with(start); });
  };
  if (is_contained<StringRef>({"rand", "srand", "random", "srandom", "rand_r"}, name) ||
      name.ends_with("rand48") || is_any({"std::random_device"})) {
    return "draw from kiln::Random, or from a thread_local engine of <random> that each index "
           "seeds";
  }
  if (is_any({"std::basic_ostream", "std::__ostream_insert", "std::operator<<", "std::endl",
              "std::basic_ios", "std::ios_base", "fprintf", "fputs", "fwrite"})) {
    return "print with printf";
  }
  if (is_contained<StringRef>({"time", "clock", "clock_gettime", "gettimeofday"}, name) ||
      is_any({"std::chrono"})) {
    return "read the clock on the host, and pass the time";
  }
  if (is_any({"pthread_", "std::mutex"}))
    return "a kernel's threads cannot wait for a lock: use kiln::atomic";
  return "compile the file that defines it with kilnc and link it statically, or call it on the "
         "host and pass the result";
}

std::optional<Violation> check_call(const CallBase& call, const ir::Module& builtins) {
  if (call.isInlineAsm()) return Violation{"contains inline assembly", "write it in C++"};
  const Function* callee = call.getCalledFunction();
  if (!callee) {
    return Violation{"calls a function as one of another type",
                     "give its declaration and its definition the same type"};
  }
  const StringRef symbol = callee->getName();
  if (symbol.starts_with(groupless_prefix)) return lacks_group();
  if (symbol == catch_marker) {
    return Violation{"calls a function inside try, but kernels cannot catch exceptions",
                     "test for the error and return it; a throw reaches the host as KernelFault"};
  }
  if (isa<VAStartInst>(call)) {
    return Violation{"calls a function with a variable number of arguments",
                     "use a parameter pack"};
  }
  if (callee->isTargetIntrinsic()) {
    return Violation{format("uses an instruction of the host's processor ({})", symbol.str()),
                     "use the library's portable code, as with EIGEN_DONT_VECTORIZE"};
  }
  if (!callee->isDeclaration() || callee->isIntrinsic() || is_trap(call) || uses_heap(symbol) ||
      symbol == unknown_code_marker || is_intrinsic(symbol, builtins) ||
      builtins.find_function(symbol)) {
    return std::nullopt;
  }
  const std::string name = readable_name(symbol);
  return Violation{format("calls '{}', whose source kilnc has not seen", name), advice_for(name)};
}

std::optional<Violation> check_instruction(const Instruction& instruction,
                                           const ir::Module& builtins) {
  if (const auto* call = dyn_cast<CallBase>(&instruction)) {
    if (auto violation = check_call(*call, builtins)) return violation;
  }
  if (isa<AllocaInst>(instruction)) return std::nullopt;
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

/// What remains once those that only lead to a trap have become one.
std::vector<Finding> find_inexcusable(Function& entry, const Arguments& arguments,
                                      const ir::Module& builtins) {
  const auto is_excused = [](const Finding& finding) {
    std::set<const Function*> visited;
    return callee_name(*finding.where) != catch_marker && trap_early(*finding.where, visited);
  };
  std::vector<Finding> findings;
  do {
    findings = find_violations(entry, arguments, builtins);
  } while (any_of(findings, is_excused));
  return findings;
}

/// For each function that runs only if an indirect call has some target: that target. The others
/// have null.
DenseMap<const Function*, const Function*> uncertain_targets(Function& entry) {
  DenseMap<const Function*, const Function*> targets;
  std::deque<std::pair<Function*, const Function*>> pending{{&entry, nullptr}};
  while (!pending.empty()) {
    const auto [function, target] = pending.front();
    pending.pop_front();
    if (!targets.try_emplace(function, target).second) continue;
    for (const Instruction& instruction : instructions(*function)) {
      Function* callee = defined_callee(instruction);
      if (!callee) continue;
      is_uncertain(cast<CallBase>(instruction)) ? void(pending.emplace_back(callee, callee))
                                                : void(pending.emplace_front(callee, target));
    }
  }
  return targets;
}

std::string name_of(const Function& function) {
  return function.isDeclaration()
             ? readable_name(function.getName())
             : function.getFnAttribute(name_attribute).getValueAsString().str();
}

void refuse(std::vector<Finding> findings) {
  std::vector<Violation> violations;
  for (auto& [where, violation] : findings) {
    violation.chain = call_chain(*where);
    const auto repeats = [&](const Violation& earlier) {
      return user_frame(earlier.chain) == user_frame(violation.chain) &&
             earlier.advice == violation.advice;
    };
    if (none_of(violations, repeats)) violations.push_back(std::move(violation));
  }
  if (!violations.empty()) throw RuleError("", std::move(violations));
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

void refuse_groups_without_launch(Function& entry) {
  Module& module = *entry.getParent();
  if (!module.getFunction("kiln_launch_index") && !module.getFunction("kiln_launch_long_index")) {
    return;
  }
  for (Function* function : reachable_from(entry)) {
    for (const Instruction& instruction : instructions(*function)) {
      if (!needs_group(callee_name(instruction))) continue;
      Violation violation = lacks_group();
      violation.chain = call_chain(instruction);
      throw RuleError(violation);
    }
  }
  for (Function& function : module) {
    if (needs_group(function.getName())) function.setName(groupless_prefix + function.getName());
  }
}

void enforce_rules(Function& entry, const Arguments& arguments, const ir::Module& builtins) {
  std::vector<Finding> findings = find_inexcusable(entry, arguments, builtins);
  const auto targets = uncertain_targets(entry);
  std::vector<std::pair<WeakVH, std::string>> faults;
  std::erase_if(findings, [&](const Finding& finding) {
    const auto* call = dyn_cast<CallBase>(finding.where);
    const Function* target = call && is_uncertain(*call)
                                 ? call->getCalledFunction()
                                 : targets.lookup(finding.where->getFunction());
    if (!target) return false;
    faults.emplace_back(finding.where, format("an indirect call led to '{}', where the kernel {}",
                                              name_of(*target), finding.violation.cause));
    return true;
  });
  refuse(std::move(findings));
  for (const auto& [where, message] : faults) {
    if (!where) continue;
    auto& instruction = *cast<Instruction>(where);
    Function& function = *instruction.getFunction();
    trap_at(isa<PHINode>(instruction) ? *instruction.getParent()->getFirstNonPHIIt() : instruction,
            as_site_message(message));
    removeUnreachableBlocks(function);
  }
}

void refuse_cooperation_in_recursion(Function& entry) {
  std::vector<Finding> findings;
  const std::vector<Function*> functions = reachable_from(entry);
  for (Function* function : drop_begin(functions)) {
    for (Instruction& instruction : instructions(*function)) {
      const StringRef symbol = callee_name(instruction);
      if (!needs_group(symbol) ||
          instruction.getModule()->getFunction(symbol)->doesNotAccessMemory())
        continue;
      findings.push_back({&instruction,
                          {"has a barrier or a warp operation inside recursion",
                           "move it out of the recursive function, or write that as a loop"}});
    }
  }
  refuse(std::move(findings));
}

}  // namespace kiln::frontend
