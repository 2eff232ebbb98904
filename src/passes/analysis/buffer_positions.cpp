#include "passes/analysis/buffer_positions.hpp"

#include <algorithm>

#include "passes/analysis/split_pointer.hpp"

namespace kiln::passes {

using namespace ir;

BufferPositions find_buffer_positions(const Module& module) {
  const VariableId arguments = module.find_variable(Space::arguments);
  if (!arguments) return {};
  BufferPositions positions;
  for (const KnownView& view : module.variables[arguments].views) {
    positions.emplace(view.buffer, view.offset);
  }
  const Function& entry = module.functions[module.entry];
  entry.walk([&](const Instruction& within) {
    if (within.op != Op::within) return;
    const Instruction* cast = entry.definition(within.operands[0], Op::bitcast);
    const Value bits = cast != nullptr ? cast->operands[0] : within.operands[0];
    const Instruction* load = entry.definition(bits, Op::load);
    if (load == nullptr) return;
    const auto [base, offset] = split_pointer(entry, load->operands[0]);
    if (addressed_variable(entry, base) != arguments) return;
    const auto item = std::ranges::find(load->results, bits) - load->results.begin();
    positions.emplace(within.variable(), offset + item * byte_size(Type::ptr));
  });
  return positions;
}

}  // namespace kiln::passes
