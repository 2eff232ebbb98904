#include "frontend/rules/recursion.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace kiln::frontend {
namespace {

using namespace llvm;

void find_closing_calls(Function& function, DenseMap<const Function*, bool>& active,
                        std::vector<CallInst*>& closing) {
  active[&function] = true;
  for (Instruction& instruction : instructions(function)) {
    Function* callee = defined_callee(instruction);
    if (!callee) continue;
    if (!active.contains(callee)) {
      find_closing_calls(*callee, active, closing);
    } else if (active[callee]) {
      closing.push_back(cast<CallInst>(&instruction));
    }
  }
  active[&function] = false;
}

}  // namespace

Function* defined_callee(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() ? callee : nullptr;
}

std::vector<CallInst*> recursive_calls(Function& root) {
  DenseMap<const Function*, bool> active;
  std::vector<CallInst*> closing;
  find_closing_calls(root, active, closing);
  return closing;
}

std::vector<Cycle> find_cycles(Module& module) {
  CallGraph graph(module);
  std::vector<Cycle> cycles;
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
    if (!component.hasCycle()) continue;
    append_range(cycles.emplace_back(),
                 map_range(*component, std::mem_fn(&CallGraphNode::getFunction)));
  }
  return cycles;
}

bool peel_recursion(Function& root) {
  const std::vector<CallInst*> closing = recursive_calls(root);
  SetVector<CallInst*> first_calls;
  for (const CallInst* call : closing) {
    for (User* user : call->getCalledFunction()->users()) {
      auto* other = dyn_cast<CallInst>(user);
      if (other && !is_contained(closing, other)) first_calls.insert(other);
    }
  }
  for (CallInst* call : first_calls) {
    InlineFunctionInfo effects;
    static_cast<void>(InlineFunction(*call, effects));
  }
  return !first_calls.empty();
}

}  // namespace kiln::frontend
