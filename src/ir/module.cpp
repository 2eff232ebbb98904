#include "ir/module.hpp"

namespace kiln::ir {
namespace {

std::vector<FunctionId> post_order(const Module& module, HandleRange<Function> roots) {
  if (module.functions.size() == 1) return {roots.front()};  // As most are, once inlined.
  std::vector<FunctionId> order;
  Table<Function, bool> seen(module.functions);
  const auto visit = [&](const auto& self, FunctionId id) -> void {
    if (std::exchange(seen[id], true)) return;
    module.functions[id].walk([&](const Instruction& instruction) {
      if (instruction.op == Op::call) self(self, instruction.callee());
    });
    order.push_back(id);
  };
  for (const FunctionId root : roots) visit(visit, root);
  return order;
}

}  // namespace

std::size_t Module::size() const {
  std::size_t count = 0;
  for (const Function& function : functions) count += function.size(function.body);
  return count;
}

FunctionId Module::find_function(std::string_view name) const {
  for (const FunctionId id : functions.handles()) {
    if (functions[id].name == name) return id;
  }
  return {};
}

VariableId Module::find_variable(Space space) const {
  for (const VariableId id : variables.handles()) {
    if (variables[id].space == space) return id;
  }
  return {};
}

std::vector<FunctionId> Module::callees_first(FunctionId root) const {
  return post_order(*this, {root, 1});
}

std::vector<FunctionId> Module::callees_first() const {
  return post_order(*this, functions.handles());
}

}  // namespace kiln::ir
