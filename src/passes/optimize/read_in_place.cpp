#include "passes/optimize/read_in_place.hpp"

#include <algorithm>
#include <map>

#include "passes/analysis/pointer_roots.hpp"
#include "passes/analysis/split_pointer.hpp"
#include "passes/rewriter.hpp"
#include "support/bits.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

struct Copy {
  InstructionId call;
  std::int64_t offset;  ///< In the arguments.
};
using Copies = std::map<VariableId, Copy>;

/// For each local variable, one call that fills it from the arguments.
Copies find_copies(const Module& module, VariableId arguments) {
  const Function& entry = module.functions[module.entry];
  Copies copies;
  entry.walk([&](const Instruction& call) {
    if (call.op != Op::call) return;
    const Function& callee = module.functions[call.callee()];
    if (!callee.is_declaration() || callee.name != "memcpy") return;
    const VariableId local = addressed_variable(entry, call.operands[0]);
    const auto [from, offset] = split_pointer(entry, call.operands[1]);
    const std::optional<Constant> size = entry.constant(call.operands[2]);
    if (local && module.variables[local].space == Space::local && size &&
        size->bits == module.variables[local].size &&
        addressed_variable(entry, from) == arguments) {
      copies.emplace(local, Copy{call.id, offset});
    }
  });
  return copies;
}

/// With no `arguments`, it only removes the calls.
class CopyRemover final : public Rewriter {
 public:
  CopyRemover(const Function& entry, Builder& builder, const Copies& copies, VariableId arguments)
      : Rewriter(entry, builder), copies_(copies), arguments_(arguments) {}

 private:
  void rewrite(const Instruction& instruction) override {
    const auto is_made_here = [&](const auto& entry) {
      return entry.second.call == instruction.id;
    };
    if (std::ranges::any_of(copies_, is_made_here)) {
      bind(instruction.result(), map(instruction.operands[0]));
    } else if (instruction.op == Op::address && arguments_ &&
               copies_.contains(instruction.variable())) {
      bind(instruction.result(),
           build.offset(build.address(arguments_), copies_.at(instruction.variable()).offset));
    } else {
      copy(instruction);
    }
  }

  const Copies& copies_;
  VariableId arguments_;
};

/// Leaves out those that are written again, or whose address is told from that of another variable.
void keep_true_copies(Module module, Copies& copies) {
  rewrite_function<CopyRemover>(module.functions[module.entry], copies, VariableId{});
  const PointerRoots roots(module);
  std::erase_if(copies, [&](const auto& entry) { return roots.is_written(entry.first); });
  for (const FunctionId id : module.functions.handles()) {
    const Function& function = module.functions[id];
    function.walk([&](const Instruction& test) {
      if ((test.op != Op::eq && test.op != Op::ne) ||
          function.type(test.operands[0]) != Type::ptr) {
        return;
      }
      const PointerRoots::Roots& left = roots.of(id, test.operands[0]);
      const PointerRoots::Roots& right = roots.of(id, test.operands[1]);
      if (left.empty() || right.empty() || (left == right && left.size() == 1)) return;
      for (const VariableId root : left) copies.erase(root);
      for (const VariableId root : right) copies.erase(root);
    });
  }
}

/// A copy may have been more aligned than the original.
void lower_alignments(Module& module, const Copies& copies, VariableId arguments) {
  const PointerRoots roots(module);
  for (const FunctionId id : module.functions.handles()) {
    Function& function = module.functions[id];
    function.walk([&](const Instruction& access) {
      if (!is_access(access.op)) return;
      for (const VariableId root : roots.of(id, access.operands[0])) {
        if (!copies.contains(root)) continue;
        std::uint32_t& alignment = function.instructions[access.id].attributes.alignment;
        alignment = std::min(alignment, alignment_after(module.variables[arguments].alignment,
                                                        copies.at(root).offset));
      }
    });
  }
}

}  // namespace

bool read_arguments_in_place(Module& module) {
  const VariableId arguments = module.find_variable(Space::arguments);
  if (!arguments) return false;
  Copies copies = find_copies(module, arguments);
  if (!copies.empty()) keep_true_copies(module, copies);
  if (copies.empty()) return false;
  lower_alignments(module, copies, arguments);
  rewrite_function<CopyRemover>(module.functions[module.entry], copies, arguments);
  return true;
}

}  // namespace kiln::passes
