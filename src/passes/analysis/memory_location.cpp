#include "passes/analysis/memory_location.hpp"

#include <algorithm>

#include "support/bits.hpp"

namespace kiln::passes {

using namespace ir;

MemoryLocation locate(const Module& module, const PointerRoots& roots, FunctionId function,
                      const Instruction& access) {
  const Function& code = module.functions[function];
  const Value pointer = access.operands[0];
  return {split_pointer(code, pointer), code.accessed_bytes(access), &roots.of(function, pointer)};
}

bool may_share_root(const PointerRoots::Roots& a, const PointerRoots::Roots& b) {
  return a.empty() || b.empty() ||
         std::ranges::any_of(a, [&](VariableId id) { return std::ranges::binary_search(b, id); });
}

bool may_overlap(const MemoryLocation& a, const MemoryLocation& b) {
  if (a.start.base != b.start.base) return may_share_root(*a.roots, *b.roots);
  const std::uint64_t a_to_b =
      static_cast<std::uint64_t>(b.start.offset) - static_cast<std::uint64_t>(a.start.offset);
  return a_to_b < a.size || 0 - a_to_b < b.size;
}

bool is_plain_access(const Instruction& instruction) {
  return (instruction.op == Op::load || instruction.op == Op::store) &&
         !instruction.attributes.is_volatile && instruction.attributes.order == Order::relaxed;
}

bool reads_fixed_place(const Module& module, const Function& function, const Instruction& load) {
  if (load.op != Op::load || !is_plain_access(load)) return false;
  const auto [base, offset] = split_pointer(function, load.operands[0]);
  const VariableId id = addressed_variable(function, base);
  if (!id || offset < 0) return false;
  const Variable& variable = module.variables[id];
  const auto start = static_cast<std::uint64_t>(offset);
  return (variable.space == Space::arguments || variable.space == Space::constant) &&
         start + function.accessed_bytes(load) <= variable.size &&
         alignment_after(variable.alignment, start) >= load.attributes.alignment;
}

bool orders_accesses(const Instruction& instruction) {
  const Effect effect = info(instruction.op).effect;
  return (effect == Effect::reads || effect == Effect::writes) && !is_plain_access(instruction);
}

}  // namespace kiln::passes
