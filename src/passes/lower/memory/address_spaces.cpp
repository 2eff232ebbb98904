#include "passes/lower/memory/address_spaces.hpp"

#include <algorithm>

#include "passes/analysis/pointer_roots.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

class AssignAddressSpaces final : public Rewriter {
 public:
  AssignAddressSpaces(const Function& function, Builder& builder, FunctionId id,
                      const PointerRoots& roots)
      : Rewriter(function, builder), id_(id), roots_(roots), twins_(function.values) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (is_access(instruction.op)) return rewrite_access(instruction);
    copy(instruction);
    if (instruction.op != Op::address && instruction.op != Op::offset) return;

    // Made beside the original, a twin is visible wherever that is, and stays out of its loops.
    const Value pointer = instruction.result();
    if (instruction.op == Op::address) {
      twins_[pointer] = build.address(instruction.variable(), roots_.space_of(id_, pointer));
    } else if (const Value base = in_own_space(instruction.operands[0])) {
      twins_[pointer] = build.op(Op::offset, {base, map(instruction.operands[1])});
    }
  }

  void rewrite_access(const Instruction& access) {
    Instruction changed = mapped(access);
    const Value pointer = access.operands[0];
    if (const Value address = in_own_space(pointer)) {
      changed.operands[0] = address;
      changed.attributes.space = roots_.space_of(id_, pointer);
      changed.attributes.read_only |= reads_unchanging_bytes(access, changed.attributes.space);
    }
    emit(access, std::move(changed));
  }

  /// Nothing if the pointer must stay generic.
  Value in_own_space(Value pointer) {
    if (twins_[pointer]) return twins_[pointer];
    const Space space = roots_.space_of(id_, pointer);
    // Only the entry sees the arguments' space, and only by way of their address.
    if (space == Space::generic || space == Space::arguments) return {};
    return build.op(Op::to_space, {map(pointer)}, {.space = space});
  }

  bool reads_unchanging_bytes(const Instruction& access, Space space) const {
    if (access.op != Op::load || access.attributes.is_volatile) return false;
    if (space != Space::buffer) return space == Space::constant;
    return std::ranges::none_of(roots_.of(id_, access.operands[0]),
                                [&](VariableId root) { return roots_.is_written(root); });
  }

  FunctionId id_;
  const PointerRoots& roots_;
  Table<ValueInfo, Value> twins_;  ///< The same pointer, as an address in its space.
};

}  // namespace

void assign_address_spaces(Module& module) {
  const PointerRoots roots(module);
  for (const FunctionId id : module.callees_first(module.entry)) {
    rewrite_function<AssignAddressSpaces>(module.functions[id], id, roots);
  }
}

}  // namespace kiln::passes
