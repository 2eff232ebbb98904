#include "passes/analysis/memory_location.hpp"

#include <algorithm>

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

bool is_memory_fence(const Instruction& instruction) {
  const Effect effect = info(instruction.op).effect;
  return (effect == Effect::reads || effect == Effect::writes) && !is_plain_access(instruction);
}

}  // namespace kiln::passes
