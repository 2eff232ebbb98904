#include "passes/analysis/stored_pointers.hpp"

#include "passes/analysis/pointer_roots.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

/// Whether it is a pointer, or the bits of one.
bool is_address(const Function& function, Value value) {
  if (function.constant(value)) return false;
  if (function.type(value) == Type::ptr) return true;
  const Instruction* from = function.definition(value);
  return from != nullptr && (from->op == Op::bitcast || from->op == Op::low_word) &&
         is_address(function, from->operands[0]);
}

/// Whether it could compare a pointer that was loaded as an integer with its own, or follow one.
bool gives_meaning_to_bits(const Function& function, const Instruction& instruction) {
  if (instruction.op == Op::load) return function.accessed_type(instruction) == Type::ptr;
  return instruction.op == Op::bitcast && (function.type(instruction.operands[0]) == Type::ptr ||
                                           function.definition(instruction.operands[0], Op::zext));
}

}  // namespace

StoredPointers find_stored_pointers(const Module& module) {
  const auto stores_address = [](const Function& function, const Instruction& access) {
    return is_access(access.op) && access.op != Op::load &&
           is_address(function, access.operands.back());
  };
  bool stores_any = false;
  bool reads_any = false;
  for (const Function& function : module.functions) {
    function.walk([&](const Instruction& instruction) {
      stores_any |= stores_address(function, instruction);
      reads_any |= gives_meaning_to_bits(function, instruction);
    });
  }
  if (!stores_any && !reads_any) return {};

  const PointerRoots roots(module);
  Table<Variable, bool> is_stored_in(module.variables);
  Table<Variable, bool> is_read(module.variables);
  for (const FunctionId id : module.functions.handles()) {
    module.functions[id].walk([&](const Instruction& access) {
      if (!is_access(access.op)) return;
      for (const VariableId root : roots.of(id, access.operands[0])) {
        is_stored_in[root] |= stores_address(module.functions[id], access);
        is_read[root] |= reads_any && access.op != Op::store;
      }
    });
  }
  StoredPointers found;
  for (const KnownView& view : module.variables[module.find_variable(Space::arguments)].views) {
    if (is_stored_in[view.buffer]) found.stored_in.push_back(view.offset);
    if (is_read[view.buffer]) found.read_from.push_back(view.offset);
  }
  return found;
}

}  // namespace kiln::passes
