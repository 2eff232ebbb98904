#include "frontend/extract/global_uses.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <set>

#include "frontend/common/cpp_abi.hpp"
#include "frontend/common/markers.hpp"

namespace kiln::frontend {
namespace {

using namespace llvm;
using Blocks = std::vector<const BasicBlock*>;

/// Whether it is a printf whose format surely has no %n, which stores through its argument.
bool only_prints(const CallBase& call) {
  StringRef pattern;
  return callee_name(call) == "printf" && getConstantStringInfo(call.getArgOperand(0), pattern) &&
         !Regex("%[-+ #'0-9.*$hlLjztq]*n").match(pattern);
}

/// Follows a pointer through unoptimised code, to see whether anything can store through it.
class WriteFinder {
 public:
  explicit WriteFinder(Program& program) : program_(program) {}

  bool may_write_through(const Use& use) { return follow(use, nullptr); }

 private:
  /// `call` is the call that passed the pointer to the function that `use` is in.
  struct Caller {
    const CallBase* call;
    const Caller* outer;
  };

  bool follow(const Value& pointer, const Caller* caller) {
    if (!seen_.emplace(&pointer, caller ? caller->call : nullptr, depth(caller)).second)
      return false;
    return any_of(pointer.uses(), [&](const Use& use) { return follow(use, caller); });
  }

  static int depth(const Caller* caller) { return caller ? 1 + depth(caller->outer) : 0; }

  bool follow(const Use& use, const Caller* caller) {
    const User* user = use.getUser();
    if (isa<LoadInst, ICmpInst>(user) || is_sanitizers(user)) return false;
    if (isa<GEPOperator, PHINode, SelectInst>(user)) return follow(*user, caller);
    if (isa<PtrToIntOperator>(user)) return !all_of(user->users(), is_only_measured);
    if (isa<ReturnInst>(user)) return !caller || follow(*caller->call, caller->outer);
    if (const auto* call = dyn_cast<CallBase>(user)) return follow_argument(*call, use, caller);
    const auto* store = dyn_cast<StoreInst>(user);
    if (!store || use.getOperandNo() == StoreInst::getPointerOperandIndex()) return true;
    // Unoptimised code keeps each pointer variable in a slot of its own.
    const auto* slot = dyn_cast<AllocaInst>(store->getPointerOperand());
    return !slot || !isAllocaPromotable(slot) || any_of(slot->users(), [&](const User* reader) {
      return isa<LoadInst>(reader) && follow(*reader, caller);
    });
  }

  static bool is_sanitizers(const User* user) {
    const auto* instruction = dyn_cast<Instruction>(user);
    return instruction && instruction->hasMetadata(LLVMContext::MD_nosanitize);
  }

  static bool is_only_measured(const User* user) {
    return isa<SubOperator>(user) || is_sanitizers(user);
  }

  bool follow_argument(const CallBase& call, const Use& use, const Caller* caller) {
    constexpr int deepest_call = 16;
    if (!call.isArgOperand(&use) || !call.getCalledFunction()) return true;
    const unsigned index = call.getArgOperandNo(&use);
    const StringRef name = callee_name(call);
    if (call.isByValArgument(index)) return false;
    const auto& callee = cast<Function>(program_.resolve(*call.getCalledFunction()));
    // A pure function with a body is followed too, since it may return the pointer within a struct.
    const bool only_reads = call.onlyReadsMemory(index) || call.onlyReadsMemory() ||
                            name == cpp_abi::at_exit || only_prints(call) ||
                            name.starts_with("__ubsan_");
    if (callee.isDeclaration() && only_reads && !call.getType()->isAggregateType()) {
      return call.getType()->isPointerTy() && follow(call, caller);
    }
    if (callee.isDeclaration() || index >= callee.arg_size() || depth(caller) == deepest_call) {
      return true;
    }
    const Caller inner{&call, caller};
    return follow(*callee.getArg(index), &inner);
  }

  Program& program_;
  std::set<std::tuple<const Value*, const CallBase*, int>> seen_;
};

/// Whether a constant is part of anything but LLVM's lists of constructors and of what to keep.
bool is_in_program(const User* user) {
  if (isa<GlobalValue>(user)) return !user->getName().starts_with("llvm.");
  return !isa<Constant>(user) || any_of(user->users(), is_in_program);
}

/// The uses of a global, looking through constant addresses of its parts.
void collect_uses(const Constant& address, std::vector<const Use*>& uses) {
  for (const Use& use : address.uses()) {
    const auto* constant = dyn_cast<Constant>(use.getUser());
    if (isa_and_nonnull<ConstantExpr>(constant)) {
      collect_uses(*constant, uses);
    } else if (is_in_program(use.getUser())) {
      uses.push_back(&use);
    }
  }
}

const BasicBlock* block_of(const Use* use) {
  const auto* instruction = dyn_cast<Instruction>(use->getUser());
  return instruction ? instruction->getParent() : nullptr;
}

/// What runs once a guard variable is found to be zero.
Blocks guarded_blocks(const GlobalVariable& guard) {
  for (const User* load : guard.users()) {
    if (!isa<LoadInst>(load)) continue;
    const auto* test = cast<Instruction>(load)->getParent()->getTerminator();
    DominatorTree tree(*const_cast<Function*>(test->getFunction()));
    SmallVector<BasicBlock*> blocks;
    tree.getDescendants(test->getSuccessor(0), blocks);
    return {blocks.begin(), blocks.end()};
  }
  return {};
}

bool needs_locals(const Blocks& blocks) {
  const std::set<const BasicBlock*> inside(blocks.begin(), blocks.end());
  const auto is_outside = [&](const Value* value) {
    const auto* instruction = dyn_cast<Instruction>(value);
    return isa<Argument>(value) || (instruction && !inside.contains(instruction->getParent()));
  };
  const auto is_written_outside = [&](const User* user) {
    // Landing pads share two slots, which kernels never use.
    return is_outside(user) && !isa<LoadInst>(user) &&
           !cast<Instruction>(user)->getParent()->isEHPad();
  };
  return any_of(blocks, [&](const BasicBlock* block) {
    return any_of(*block, [&](const Instruction& instruction) {
      return any_of(instruction.operand_values(), [&](const Value* operand) {
        return isa<AllocaInst>(operand) ? any_of(operand->users(), is_written_outside)
                                        : is_outside(operand);
      });
    });
  });
}

/// Clang gives each global without a guard a function of its own, in order of definition.
Blocks startup_blocks(const Module& unit, const std::vector<const Use*>& writes) {
  for (const Function& function : unit) {
    if (!cpp_abi::is(cpp_abi::Kind::global_initialiser, function.getName())) continue;
    if (none_of(writes, [&](const Use* use) {
          return block_of(use) && block_of(use)->getParent() == &function;
        })) {
      continue;
    }
    Blocks blocks;
    for (const BasicBlock& block : function) blocks.push_back(&block);
    return blocks;
  }
  return {};
}

std::vector<const Use*> possible_writes(Program& program, const GlobalVariable& global) {
  std::vector<const Use*> uses;
  collect_uses(global, uses);
  std::erase_if(uses, [&](const Use* use) {
    const Function* user = block_of(use) ? block_of(use)->getParent() : nullptr;
    // A function that is halfway through being extracted still refers to the original.
    const bool is_copy = user && user->getParent() != global.getParent();
    const bool runs_at_exit =
        user && cpp_abi::is(cpp_abi::Kind::global_array_destructor, user->getName());
    return is_copy || runs_at_exit || !WriteFinder(program).may_write_through(*use);
  });
  return uses;
}

Blocks find_initialiser(const GlobalVariable& global, const std::vector<const Use*>& writes) {
  const Module& unit = *global.getParent();
  const GlobalVariable* guard = unit.getNamedGlobal(cpp_abi::guard_of(global.getName()));
  return guard ? guarded_blocks(*guard) : startup_blocks(unit, writes);
}

/// Whether any unit but the global's own changes it, other than by its copy of the initialiser.
bool is_written_elsewhere(Program& program, const GlobalVariable& global) {
  for (std::size_t index = 0; index < program.unit_count(); ++index) {
    Module& unit = program.unit(index);
    const GlobalVariable* same = unit.getNamedGlobal(global.getName());
    if (!same || same == &global || same->hasLocalLinkage()) continue;
    Program::read_all(unit);
    const std::vector<const Use*> writes = possible_writes(program, *same);
    const Blocks own = same->isDeclaration() ? Blocks() : find_initialiser(*same, writes);
    if (any_of(writes, [&](const Use* use) { return !is_contained(own, block_of(use)); })) {
      return true;
    }
  }
  return false;
}

}  // namespace

GlobalUses analyse_uses(Program& program, GlobalVariable& global) {
  Program::read_all(*global.getParent());
  const std::vector<const Use*> writes = possible_writes(program, global);
  GlobalUses uses{find_initialiser(global, writes)};
  uses.initialiser_needs_locals = needs_locals(uses.initialiser);

  // Clang marks a `const` with an initialiser this way, but not at -O0. So one that nothing else
  // writes counts too, whatever its linkage. It also marks the guard of thread_local variables.
  const bool is_const = !global.isThreadLocal() && any_of(global.users(), [](const User* user) {
    const auto* call = dyn_cast<IntrinsicInst>(user);
    return call && call->getIntrinsicID() == Intrinsic::invariant_start;
  });
  uses.is_fixed =
      is_const ||
      (all_of(writes,
              [&](const Use* use) { return is_contained(uses.initialiser, block_of(use)); }) &&
       (global.hasLocalLinkage() ||
        (!uses.initialiser.empty() && !is_written_elsewhere(program, global))));
  return uses;
}

}  // namespace kiln::frontend
