#include "passes/optimize/specialize.hpp"

#include <algorithm>

#include "passes/checkpoint.hpp"
#include "passes/optimize/fold_arguments.hpp"
#include "support/format.hpp"

namespace kiln::passes {

using namespace ir;

void specialize(Module& module, const Specialization& specialization) {
  VariableId id = module.find_variable(Space::arguments);
  if (!id) id = module.variables.add({"arguments", Space::arguments});
  Variable& arguments = module.variables[id];
  arguments.size = std::max<std::uint64_t>(arguments.size, specialization.arguments_size);
  arguments.alignment = std::max(arguments.alignment, byte_size(Type::ptr));
  arguments.known = specialization.known;

  std::vector<VariableId> buffers;
  for (const ViewFacts& view : specialization.views) {
    while (buffers.size() <= view.buffer) {
      buffers.push_back(module.variables.add({format("buffer{}", buffers.size()), Space::buffer}));
    }
    arguments.views.push_back({view.offset, buffers[view.buffer], view.alignment});
  }
  fold_arguments(module);
  checkpoint(module, "specialize");
}

}  // namespace kiln::passes
