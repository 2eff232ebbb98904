#include "backends/opencl/kernel_layout.hpp"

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
    : owned(module.functions), borrowed(module.functions) {
  find_owners(module);
  for (const FunctionId function : module.functions.handles()) {
    for (const VariableId id : owned[function]) place(module, id);
  }
  const Variable& arguments = module.variables[module.find_variable(Space::arguments)];
  argument_bytes = round_up<std::uint64_t>(arguments.size, arguments.alignment);
  const std::uint64_t other_bytes = (buffers.size() + parameters_besides_buffers) * pointer_bytes;
  passes_arguments_by_value = arguments.alignment <= widest_alignment_by_value &&
                              argument_bytes + other_bytes <= target.parameter_bytes;
}

std::uint64_t KernelLayout::most_buffers(const Target& target) {
  return target.parameter_bytes / pointer_bytes - parameters_besides_buffers;
}

/// A local that only one function names is that function's. All else is the entry's, which is
/// sound for locals because calls never recurse.
void KernelLayout::find_owners(const Module& module) {
  std::map<VariableId, FunctionId> owners;
  for (const FunctionId id : module.callees_first(module.entry)) {
    module.functions[id].walk([&](const Instruction& instruction) {
      if (instruction.op != Op::address) return;
      const VariableId variable = instruction.variable();
      FunctionId& owner = owners.emplace(variable, id).first->second;
      if (owner != id || module.variables[variable].space != Space::local) owner = module.entry;
      borrowed[id].insert(variable);
    });
  }
  for (const auto& [variable, owner] : owners) owned[owner].insert(variable);

  for (const FunctionId id : module.callees_first(module.entry)) {
    module.functions[id].walk([&](const Instruction& call) {
      if (call.op != Op::call) return;
      borrowed[id].insert(borrowed[call.callee()].begin(), borrowed[call.callee()].end());
    });
    for (const VariableId variable : owned[id]) borrowed[id].erase(variable);
  }
}

void KernelLayout::place(const Module& module, VariableId id) {
  const Variable& variable = module.variables[id];
  if (variable.space == Space::buffer) {
    const auto& views = module.variables[module.find_variable(Space::arguments)].views;
    buffers.push_back({id, std::ranges::find(views, id, &KnownView::buffer)->offset});
  } else if (variable.space == Space::constant) {
    // Never empty, even for a constant of no bytes.
    constants.resize(round_up<std::uint64_t>(constants.size(), variable.alignment));
    constant_offsets[id] = constants.size();
    constants += variable.bytes.empty() ? std::string(1, '\0') : variable.bytes;
  }
}

}  // namespace kiln::opencl
