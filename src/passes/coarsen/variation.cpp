#include "passes/coarsen/variation.hpp"

#include <algorithm>
#include <utility>

#include "passes/analysis/memory_location.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

/// Starts from the claim that nothing varies, and sweeps the entry until no claim is withdrawn.
class Variation::Solver {
 public:
  Solver(Variation& facts, const Module& module, const Function& entry)
      : facts_(facts), module_(module), entry_(entry), depths_(entry.instructions) {}

  void run() {
    while (std::exchange(changed_, false)) {
      for (position_ = 0; position_ < entry_.body.size(); ++position_) {
        visit(entry_.instructions[entry_.body[position_]], 1, 0);
      }
    }
  }

 private:
  /// `parted` is the depth of the innermost divergent construct around the instruction, or zero.
  void visit(const Instruction& instruction, int depth, int parted) {
    if (is_construct(instruction.op)) {
      visit_construct(instruction, depth, parted);
    } else if (is_jump(instruction.op)) {
      const Instruction& target = entry_.instructions[instruction.target()];
      if (parted > depths_[target.id]) mark_divergent(target);
      pass(instruction.operands, instruction.op == Op::exit ? target.results : target.parameters());
    } else if (instruction.op == Op::ret) {
      if (parted != 0) facts_.head_size_ = std::min(facts_.head_size_, position_);
    } else {
      for (const Value result : instruction.results) raise(result, of_results(instruction));
    }
  }

  void visit_construct(const Instruction& construct, int depth, int parted) {
    depths_[construct.id] = depth;
    if (construct.op == Op::loop) {
      pass(construct.operands, construct.parameters());
    } else if (construct.op != Op::block && !facts_.is_shared(construct.operands[0])) {
      mark_divergent(construct);
    }
    for (const Region& region : construct.regions) {
      for (const InstructionId id : region) {
        visit(entry_.instructions[id], depth + 1, facts_.diverges(construct) ? depth : parted);
      }
    }
  }

  Varies of_results(const Instruction& instruction) const {
    if (instruction.op == Op::launch_index) {
      return instruction.axis() == 0 ? Varies::by_x : Varies::by_thread;
    }
    Varies most = Varies::never;
    for (const Value operand : instruction.operands) most = std::max(most, facts_.of(operand));
    if (is_pure(instruction.op) || reads_fixed_place(module_, entry_, instruction)) return most;
    const bool is_shared_load = instruction.op == Op::load && most <= Varies::by_thread;
    return is_shared_load ? Varies::by_thread : Varies::by_data;
  }

  void pass(const Values& from, const Values& to) {
    for (std::size_t index = 0; index < from.size(); ++index) {
      raise(to[index], std::max(facts_.of(from[index]), Varies::by_thread));
    }
  }

  void mark_divergent(const Instruction& construct) {
    changed_ |= !std::exchange(facts_.diverges_[construct.id], true);
    for (const Value result : construct.results) raise(result, Varies::by_data);
  }

  void raise(Value value, Varies to) {
    if (to <= facts_.of(value)) return;
    facts_.values_[value] = to;
    changed_ = true;
  }

  Variation& facts_;
  const Module& module_;
  const Function& entry_;
  Table<Instruction, int> depths_;
  std::size_t position_ = 0;
  bool changed_ = true;
};

Variation::Variation(const Module& module, const Function& entry)
    : values_(entry.values), diverges_(entry.instructions), head_size_(entry.body.size()) {
  Solver(*this, module, entry).run();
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

Value recompute(const Function& entry, Value value, Builder& build) {
  return Recomputer(entry, build).compute(value);
}

}  // namespace kiln::passes
