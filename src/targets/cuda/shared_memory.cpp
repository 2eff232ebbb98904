#include "targets/cuda/shared_memory.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "passes/rewriter.hpp"
#include "support/bits.hpp"

namespace kiln::cuda {
namespace {

using namespace ir;
using Offsets = std::map<VariableId, std::int64_t>;

class AddressPool final : public passes::Rewriter {
 public:
  AddressPool(const Function& entry, Builder& builder, VariableId pool, const Offsets& offsets)
      : Rewriter(entry, builder), pool_(pool), offsets_(offsets) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op != Op::address || !offsets_.contains(instruction.variable())) {
      return void(copy(instruction));
    }
    const Value pool = build.address(pool_, instruction.attributes.space);
    bind(instruction.result(), build.offset(pool, offsets_.at(instruction.variable())));
  }

  VariableId pool_;
  const Offsets& offsets_;
};

/// In an order that pads nothing but the last, whose size the launch may have made ragged.
std::vector<VariableId> in_packing_order(const Module& module) {
  std::vector<VariableId> shared;
  for (const VariableId id : module.variables.handles()) {
    if (module.variables[id].space == Space::shared) shared.push_back(id);
  }
  std::ranges::sort(shared, std::ranges::greater(), [&](VariableId id) {
    const Variable& variable = module.variables[id];
    return variable.size % variable.alignment == 0 ? variable.alignment : 0;
  });
  return shared;
}

}  // namespace

void align_shared_variables(Module& module, std::uint32_t alignment) {
  for (Variable& variable : module.variables) {
    if (variable.space != Space::shared || variable.size % alignment != 0) continue;
    variable.alignment = std::max(variable.alignment, alignment);
  }
}

void pool_shared_variables(Module& module) {
  Variable pool{"shared", Space::shared};
  Variable worst_case = pool;
  Offsets offsets;
  for (const VariableId id : in_packing_order(module)) {
    const Variable& part = module.variables[id];
    const auto start = round_up<std::uint64_t>(pool.size, part.alignment);
    offsets[id] = static_cast<std::int64_t>(start);
    pool.size = start + part.size;
    pool.alignment = std::max(pool.alignment, part.alignment);
    worst_case.size += part.size + part.alignment;
  }
  if (!is_allocated_by_launch(worst_case)) return;
  const VariableId id = module.variables.add(std::move(pool));
  passes::rewrite_function<AddressPool>(module.functions[module.entry], id, offsets);
}

std::uint32_t launch_shared_bytes(const Module& module) {
  for (const Variable& variable : module.variables) {
    if (is_allocated_by_launch(variable)) return static_cast<std::uint32_t>(variable.size);
  }
  return 0;
}

}  // namespace kiln::cuda
