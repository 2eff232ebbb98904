#include "passes/coarsen/variation.hpp"

#include <algorithm>
#include <utility>

#include "passes/analysis/divergence.hpp"
#include "passes/analysis/memory_location.hpp"
#include "passes/analysis/uniform_work.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

struct VariationRules {
  using Fact = Varies;
  static constexpr Varies varying = Varies::by_data;
  static constexpr bool trusts_equal_values =
      false;  // Each index has its own copy of the construct.
  static bool is_uniform(Varies varies) { return varies <= Varies::by_thread; }

  /// What a jump passes cannot be computed just anywhere.
  static Varies join(Varies a, Varies b) { return std::max({a, b, Varies::by_thread}); }

  Varies derive(const Instruction& instruction, const Divergence<VariationRules>& facts) const {
    switch (instruction.op) {
      case Op::launch_index:
      case Op::thread_index:
        return instruction.axis() < varying_axes ? Varies::by_x : Varies::by_thread;
      case Op::group_index: return Varies::by_thread;
      case Op::lane: return Varies::by_data;
      default: break;
    }
    Varies most = Varies::never;
    for (const Value operand : instruction.operands) most = std::max(most, facts[operand]);
    if (is_pure(instruction.op) || reads_fixed_place(module, entry, instruction)) return most;
    const bool only_reads =
        instruction.op == Op::load ||
        (instruction.op == Op::call && is_pure_builtin(module.functions[instruction.callee()]));
    return only_reads && is_uniform(most) ? Varies::by_thread : Varies::by_data;
  }

  const Module& module;
  const Function& entry;
  unsigned varying_axes;
};

bool is_recomputable_within(const Module& module, const Function& entry, Value value, int& steps) {
  if (entry.constant(value)) return true;
  const Instruction* step = entry.definition(value);
  if (!step || steps == 0) return false;
  --steps;
  return (is_pure(step->op) || reads_fixed_place(module, entry, *step)) &&
         std::ranges::all_of(step->operands, [&](Value operand) {
           return is_recomputable_within(module, entry, operand, steps);
         });
}

}  // namespace

Variation::Variation(const Module& module, const Function& entry, bool across_rows)
    : values_(entry.values), diverges_(entry.instructions), head_size_(entry.body.size()) {
  Divergence<VariationRules> divergence(entry);
  divergence.solve({module, entry, across_rows ? 2U : 1U});
  for (const Value value : entry.values.handles()) values_[value] = divergence[value];
  for (std::size_t position = 0; position < entry.body.size(); ++position) {
    entry.walk({entry.body[position]}, [&](const Instruction& instruction) {
      const InstructionId id = instruction.id;
      if (is_construct(instruction.op)) diverges_[id] = divergence.end_of(id).gathers;
      if (instruction.op == Op::loop) diverges_[id] |= divergence.iteration_of(id).gathers;
      if (instruction.op == Op::ret && divergence.parts_threads(instruction)) {
        head_size_ = std::min(head_size_, position);
      }
    });
  }
}

namespace {

class Recomputer final : public Rewriter {
 public:
  Recomputer(const Function& entry, Builder& builder)
      : Rewriter(entry, builder), is_copied_(entry.instructions) {}

  Value compute(Value value) {
    const Instruction* definition = source.definition(value);
    if (definition && !std::exchange(is_copied_[definition->id], true)) {
      for (const Value operand : definition->operands) compute(operand);
      copy(*definition);
    }
    return map(value);
  }

 private:
  Table<Instruction, bool> is_copied_;
};

}  // namespace

bool is_recomputable(const Module& module, const Function& entry, Value value) {
  int steps = 64;
  return is_recomputable_within(module, entry, value, steps);
}

Value recompute(const Function& entry, Value value, Builder& build) {
  return Recomputer(entry, build).compute(value);
}

}  // namespace kiln::passes
