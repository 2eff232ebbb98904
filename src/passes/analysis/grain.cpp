#include "passes/analysis/grain.hpp"

#include <algorithm>
#include <bit>

namespace kiln::passes {

using namespace ir;

std::uint32_t grain_of(const Module& module) {
  constexpr std::uint32_t instructions_per_hand_off = 1 << 18;
  Table<Function, std::uint32_t> cost(module.functions);
  for (const FunctionId id : module.callees_first(module.entry)) {
    module.functions[id].walk([&](const Instruction& instruction) {
      std::uint32_t more = instruction.op == Op::loop ? instructions_per_hand_off : 1;
      if (instruction.op == Op::call) more = cost[instruction.callee()];
      cost[id] = std::min(cost[id] + more, instructions_per_hand_off);
    });
  }
  std::uint32_t grain = instructions_per_hand_off / cost[module.entry];
  if (module.group_size) {
    for (const std::uint32_t threads : *module.group_size) grain /= threads;
  }
  return std::bit_floor(std::max(grain, 1U));
}

}  // namespace kiln::passes
