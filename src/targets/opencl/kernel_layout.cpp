#include "targets/opencl/kernel_layout.hpp"

#include <algorithm>

#include "support/bits.hpp"

namespace kiln::opencl {

using namespace ir;

namespace {

constexpr std::uint64_t pointer_bytes = 8;
constexpr std::uint64_t parameters_besides_buffers = 2;

/// Drivers are not known to honour more for a parameter.
constexpr std::uint32_t widest_alignment_by_value = 16;

}  // namespace

KernelLayout::KernelLayout(const Module& module, const Target& target)
    : borrowed(module.functions) {
  find_variables(module);
  for (const VariableId id : variables) place(module, id);
  const Variable& arguments = module.variables[module.find_variable(Space::arguments)];
  argument_bytes = round_up<std::uint64_t>(arguments.size, arguments.alignment);
  const std::uint64_t other_bytes = (buffers.size() + parameters_besides_buffers) * pointer_bytes;
  passes_arguments_by_value = arguments.alignment <= widest_alignment_by_value &&
                              argument_bytes + other_bytes <= target.parameter_bytes;
}

std::uint64_t KernelLayout::most_buffers(const Target& target) {
  return target.parameter_bytes / pointer_bytes - parameters_besides_buffers;
}

std::uint32_t KernelLayout::alignment_of(const Variable& variable) {
  constexpr std::uint32_t widest_access = 16;
  return std::max(variable.alignment, widest_access);
}

void KernelLayout::find_variables(const Module& module) {
  for (const FunctionId id : module.callees_first(module.entry)) {
    module.functions[id].walk([&](const Instruction& instruction) {
      if (instruction.op == Op::address) borrowed[id].insert(instruction.variable());
      if (instruction.op != Op::call) return;
      const std::set<VariableId>& handed_on = borrowed[instruction.callee()];
      borrowed[id].insert(handed_on.begin(), handed_on.end());
    });
  }
  variables = std::exchange(borrowed[module.entry], {});
}

void KernelLayout::place(const Module& module, VariableId id) {
  const Variable& variable = module.variables[id];
  if (variable.space == Space::buffer) {
    const auto& views = module.variables[module.find_variable(Space::arguments)].views;
    buffers.push_back({id, std::ranges::find(views, id, &KnownView::buffer)->offset});
  } else if (variable.space == Space::constant) {
    // Never empty, even for a constant of no bytes.
    constants.resize(round_up<std::uint64_t>(constants.size(), alignment_of(variable)));
    constant_offsets[id] = constants.size();
    constants += variable.bytes.empty() ? std::string(1, '\0') : variable.bytes;
  }
}

}  // namespace kiln::opencl
