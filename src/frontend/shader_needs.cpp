#include "frontend/shader_needs.hpp"

#include <algorithm>
#include <utility>

#include "image/launch_abi.hpp"
#include "ir/binary.hpp"
#include "passes/analysis/pointer_roots.hpp"
#include "passes/lower/memory/scratch.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/specialize.hpp"

namespace kiln::frontend {
namespace {

/// Whether some access could be to any of many buffers, in a launch where each view has its own.
bool picks_views(ir::Module module, const ArgumentLayout& layout) {
  if (layout.views.size() <= ShaderNeeds::few_buffers) return false;
  passes::Specialization facts{layout.header_offset() + std::uint32_t{sizeof(LaunchHeader)}};
  for (const std::uint32_t view : layout.views) {
    facts.views.push_back({view, static_cast<std::uint32_t>(facts.views.size()), 1});
  }
  passes::Runner runner(module);
  passes::specialize(runner, facts);
  passes::optimize(runner);
  const passes::PointerRoots roots(module);
  const auto is_buffer = [&](ir::VariableId id) {
    return module.variables[id].space == ir::Space::buffer;
  };
  return std::ranges::any_of(module.callees_first(module.entry), [&](ir::FunctionId id) {
    return module.functions[id].contains([&](const ir::Instruction& access) {
      return is_access(access.op) &&
             std::cmp_greater(std::ranges::count_if(roots.of(id, access.operands[0]), is_buffer),
                              ShaderNeeds::few_buffers);
    });
  });
}

}  // namespace

ShaderNeeds find_shader_needs(const KernelImage& image) {
  const ir::Module module = ir::decode(image.ir);
  return {.may_have_scratch = passes::may_need_scratch(module) ||
                              passes::may_need_scratch(ir::decode(image.checked_ir)),
          .picks_views = picks_views(module, image.layout)};
}

}  // namespace kiln::frontend
