#include "passes/analysis/sizes.hpp"

#include <algorithm>

#include "passes/analysis/named_variables.hpp"

namespace kiln::passes {

using namespace ir;

std::uint64_t local_bytes(const Module& module) {
  Table<Function, std::uint64_t> bytes(module.functions);
  for (const FunctionId id : module.callees_first(module.entry)) {
    const Function& function = module.functions[id];
    function.walk([&](const Instruction& instruction) {
      if (instruction.op == Op::call) {
        bytes[id] = std::max(bytes[id], bytes[instruction.callee()]);
      }
    });
    for (const VariableId local : named_variables(module, function, Space::local)) {
      bytes[id] += module.variables[local].size;
    }
  }
  return bytes[module.entry];
}

std::uint64_t inlined_size(const Module& module) {
  return inlined_size(module, [](const Function&, const Instruction& instruction) {
    return instruction.op != Op::call;
  });
}

std::uint64_t inlined_size(const Module& module, const Weight& weight) {
  constexpr std::uint64_t most = std::uint64_t{1} << 62;
  Table<Function, std::uint64_t> sizes(module.functions);
  for (const FunctionId id : module.callees_first(module.entry)) {
    const Function& function = module.functions[id];
    function.walk([&](const Instruction& instruction) {
      const std::uint64_t of_callee = instruction.op == Op::call ? sizes[instruction.callee()] : 0;
      sizes[id] = std::min(sizes[id] + of_callee + weight(function, instruction), most);
    });
  }
  return sizes[module.entry];
}

}  // namespace kiln::passes
