#include "targets/cpu/local_layout.hpp"

#include <algorithm>

#include "passes/analysis/named_variables.hpp"
#include "support/bits.hpp"

namespace kiln::cpu {

LocalLayout lay_out_locals(const ir::Module& module) {
  std::multimap<std::uint64_t, std::pair<ir::FunctionId, ir::VariableId>> by_size;
  for (const ir::FunctionId function : module.callees_first(module.entry)) {
    for (const ir::VariableId local :
         passes::named_variables(module, module.functions[function], ir::Space::local)) {
      by_size.emplace(module.variables[local].size, std::pair(function, local));
    }
  }

  constexpr std::uint64_t stack_budget = std::uint64_t{32} * 1024;
  std::uint64_t total = 0;
  LocalLayout layout;
  for (const auto& [size, local] : by_size) {
    total += size;
    if (total <= stack_budget) continue;
    const std::uint32_t alignment = module.variables[local.second].alignment;
    const auto offset = round_up<std::uint64_t>(layout.scratch_bytes, alignment);
    layout.scratch_offsets[local] = offset;
    layout.scratch_bytes = offset + size;
    layout.scratch_alignment = std::max(layout.scratch_alignment, alignment);
  }
  return layout;
}

}  // namespace kiln::cpu
