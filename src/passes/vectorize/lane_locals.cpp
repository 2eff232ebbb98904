#include "passes/vectorize/lane_locals.hpp"

#include <algorithm>

#include "passes/analysis/pointer_roots.hpp"
#include "passes/checkpoint.hpp"
#include "passes/lower/cooperation/group_shape.hpp"
#include "passes/rewriter.hpp"
#include "support/bits.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// A variable is interleaved if one function alone names it and accesses it, in items of one size,
/// through pointers that lead nowhere else.
struct Uses {
  FunctionId function;
  std::uint32_t item_bytes = 0;
  bool is_interleaved = true;
};

Table<Variable, Uses> find_uses(const Module& module, const PointerRoots& roots) {
  Table<Variable, Uses> all(module.variables);
  for (const FunctionId id : module.functions.handles()) {
    const Function& function = module.functions[id];
    const auto use = [&](VariableId variable) -> Uses& {
      Uses& uses = all[variable];
      uses.is_interleaved &= module.variables[variable].space == Space::local &&
                             (!uses.function || uses.function == id);
      uses.function = id;
      return uses;
    };
    function.walk([&](const Instruction& instruction) {
      if (instruction.op == Op::address) use(instruction.variable());
      if (!is_access(instruction.op)) return;
      const PointerRoots::Roots& reached = roots.of(id, instruction.operands[0]);
      const std::uint32_t bytes = function.accessed_bytes(instruction);
      for (const VariableId root : reached) {
        Uses& uses = use(root);
        const std::uint32_t alignment =
            std::min(instruction.attributes.alignment, module.variables[root].alignment);
        uses.is_interleaved &= reached.size() == 1 && alignment >= bytes &&
                               (uses.item_bytes == 0 || uses.item_bytes == bytes);
        uses.item_bytes = bytes;
      }
    });
  }
  return all;
}

std::uint64_t copy_bytes(const Variable& local) {
  return round_up<std::uint64_t>(local.size, local.alignment);
}

/// A pointer into an interleaved variable is as if there were one copy, until it is accessed.
class LaneLocals final : public Rewriter {
 public:
  LaneLocals(const Function& function, Builder& builder, const Module& module, FunctionId id,
             const PointerRoots& roots, const Table<Variable, Uses>& uses, unsigned lanes)
      : Rewriter(function, builder),
        module_(module),
        id_(id),
        roots_(roots),
        uses_(uses),
        lanes_(lanes) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::address) {
      const VariableId id = instruction.variable();
      if (module_.variables[id].space == Space::local && !uses_[id].is_interleaved) {
        return bind(instruction.result(),
                    item_address(build, id, lane(), copy_bytes(module_.variables[id])));
      }
    }
    Instruction changed = mapped(instruction);
    if (is_access(instruction.op)) {
      const PointerRoots::Roots& reached = roots_.of(id_, instruction.operands[0]);
      if (!reached.empty() && uses_[reached[0]].is_interleaved) interleave(changed, reached[0]);
    }
    emit(instruction, std::move(changed));
  }

  void interleave(Instruction& access, VariableId variable) {
    const auto bits = [&](Value pointer) { return build.convert(Op::bitcast, Type::i64, pointer); };
    const std::uint32_t item_bytes = uses_[variable].item_bytes;
    const Value offset =
        build.op(Op::sub, {bits(access.operands[0]), bits(build.address(variable))});
    access.operands[0] = build.op(Op::offset, {item_address(build, variable, lane(), item_bytes),
                                               build.op(Op::mul, {offset, build.i64(lanes_)})});
    access.attributes.alignment = item_bytes;
  }

  Value lane() { return build.append({Op::lane}, {Type::i32}).result(); }

  const Module& module_;
  FunctionId id_;
  const PointerRoots& roots_;
  const Table<Variable, Uses>& uses_;
  unsigned lanes_;
};

}  // namespace

void give_lanes_their_locals(Module& module, unsigned lanes) {
  if (!module.find_variable(Space::local)) return;
  const PointerRoots roots(module);
  const Table<Variable, Uses> uses = find_uses(module, roots);
  for (const FunctionId id : module.functions.handles()) {
    rewrite_function<LaneLocals>(module.functions[id], module, id, roots, uses, lanes);
  }
  for (Variable& variable : module.variables) {
    if (variable.space != Space::local) continue;
    variable.size = copy_bytes(variable) * lanes;
    variable.space = Space::shared;
  }
  checkpoint(module, "give_lanes_their_locals");
}

}  // namespace kiln::passes
