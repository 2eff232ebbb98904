#include "passes/optimize/remove_unused_symbols.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// The new handle of each item that is kept.
template <class T>
struct Moves : Table<T, Handle<T>> {
  bool moves_any = false;
};

/// Keeps the used items, in order.
template <class T>
Moves<T> compact(Arena<T>& items, const Table<T, bool>& used) {
  Moves<T> moved{Table<T, Handle<T>>(items)};
  Arena<T> kept;
  for (const Handle<T> id : items.handles()) {
    if (!used[id]) continue;
    moved[id] = kept.add(std::move(items[id]));
    moved.moves_any |= moved[id] != id;
  }
  items = std::move(kept);
  return moved;
}

template <class T>
void renumber(Module& module, Immediate kind, const Moves<T>& moved) {
  if (!moved.moves_any) return;
  for (Function& function : module.functions) {
    function.walk([&](const Instruction& instruction) {
      if (info(instruction.op).immediate != kind) return;
      function.instructions[instruction.id].immediate = moved[{instruction.immediate}].index;
    });
  }
}

void remove_functions(Module& module) {
  Table<Function, bool> used(module.functions);
  for (const FunctionId id : module.callees_first(module.entry)) used[id] = true;
  const auto moved = compact(module.functions, used);
  module.entry = moved[module.entry];
  renumber(module, Immediate::function, moved);
}

Table<Variable, bool> find_used_variables(const Module& module) {
  std::vector<VariableId> pending;
  for (const VariableId id : module.variables.handles()) {
    const Space space = module.variables[id].space;
    if (space == Space::buffer || space == Space::arguments) pending.push_back(id);
  }
  for (const Function& function : module.functions) {
    function.walk([&](const Instruction& instruction) {
      if (info(instruction.op).immediate == Immediate::variable) {
        pending.push_back(instruction.variable());
      }
    });
  }
  Table<Variable, bool> used(module.variables);
  while (!pending.empty()) {
    const VariableId id = pending.back();
    pending.pop_back();
    if (std::exchange(used[id], true)) continue;
    for (const Relocation& pointer : module.variables[id].relocations) {
      pending.push_back(pointer.target);
    }
  }
  return used;
}

void remove_variables(Module& module) {
  const auto moved = compact(module.variables, find_used_variables(module));
  for (Variable& variable : module.variables) {
    for (Relocation& pointer : variable.relocations) pointer.target = moved[pointer.target];
    for (KnownView& view : variable.views) view.buffer = moved[view.buffer];
  }
  renumber(module, Immediate::variable, moved);
}

}  // namespace

void remove_unused_symbols(Module& module) {
  if (module.entry) remove_functions(module);
  remove_variables(module);
}

void keep_functions(Module& library, const Table<Function, bool>& used) {
  renumber(library, Immediate::function, compact(library.functions, used));
  remove_variables(library);
}

}  // namespace kiln::passes
