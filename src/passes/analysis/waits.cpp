#include "passes/analysis/waits.hpp"

#include <algorithm>

#include "passes/analysis/split_pointer.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

/// Generous, as most of such an expression is the same for all threads, and an address that is
/// recomputed shows the next compiler how it steps from one thread to the next.
constexpr unsigned most_recomputed = 48;
constexpr unsigned too_costly = most_recomputed + 1;

/// Instructions are numbered in the order of the text. A value is taken to be live from its
/// definition to its last use, and throughout each loop that uses it without defining it.
class WaitFinder {
 public:
  explicit WaitFinder(const Module& module)
      : module_(module), entry_(module.functions[module.entry]), values_(entry_.values) {}

  std::vector<Wait> run() {
    find_uses(entry_.body);
    position_ = 0;
    collect(entry_.body, entry_.parameters);
    return std::move(waits_);
  }

 private:
  struct ValueFacts {
    std::size_t loops_around = 0;
    std::size_t last_use = 0;
    unsigned cost = too_costly;
  };

  void find_uses(const Region& region) {
    for (const InstructionId id : region) {
      const Instruction& instruction = entry_.instructions[id];
      ++position_;
      for (const Value operand : instruction.operands) use(operand);
      for (const Value result : instruction.results) {
        values_[result] = {.loops_around = loop_ends_.size(), .cost = cost_of(instruction)};
      }

      const bool is_loop = instruction.op == Op::loop;
      if (is_loop) loop_ends_.push_back(position_ + entry_.size(instruction.regions[0]));
      for (const Value parameter : instruction.parameters()) {
        values_[parameter].loops_around = loop_ends_.size();
      }
      for (const Region& inner : instruction.regions) find_uses(inner);
      if (is_loop) loop_ends_.pop_back();
    }
  }

  void use(Value value) {
    ValueFacts& facts = values_[value];
    const bool is_from_outside = facts.loops_around < loop_ends_.size();
    facts.last_use =
        std::max(facts.last_use, is_from_outside ? loop_ends_[facts.loops_around] : position_);
  }

  unsigned cost_of(const Instruction& instruction) const {
    if (!is_cheap(instruction) && !reads_arguments(instruction)) return too_costly;
    unsigned cost = 1;
    for (const Value operand : instruction.operands) {
      if (!entry_.constant(operand)) cost += values_[operand].cost;
    }
    return std::min(cost, too_costly);
  }

  bool is_cheap(const Instruction& instruction) const {
    switch (instruction.op) {
      case Op::sdiv:
      case Op::udiv:
      case Op::srem:
      case Op::urem: return entry_.constant(instruction.operands[1]).has_value();
      case Op::fdiv:
      case Op::sqrt:
      case Op::mad: return false;  // One copy of a mad might fuse, and another not.
      default: return is_pure(instruction.op);
    }
  }

  bool reads_arguments(const Instruction& instruction) const {
    if (instruction.op != Op::load || instruction.attributes.is_volatile) return false;
    const VariableId root = evident_root(entry_, instruction.operands[0]);
    return root && module_.variables[root].space == Space::arguments;
  }

  void collect(const Region& region, const Values& parameters) {
    visible_.push_back(parameters);
    for (std::size_t index = 0; index < region.size(); ++index) {
      const Instruction& instruction = entry_.instructions[region[index]];
      ++position_;
      path_.push_back({&region, index});
      if (instruction.op == Op::barrier || instruction.op == Op::warp_barrier) add(instruction);
      for (const Region& inner : instruction.regions) collect(inner, instruction.parameters());
      path_.pop_back();
      visible_.back().insert(visible_.back().end(), instruction.results.begin(),
                             instruction.results.end());
    }
    visible_.pop_back();
  }

  void add(const Instruction& instruction) {
    Wait wait{&instruction, path_, {}, {}};
    for (Values& values : visible_) {
      // For good, so that later waits need not pass over them again.
      values.erase_if([&](Value value) { return values_[value].last_use <= position_; });
      for (const Value value : values) {
        (values_[value].cost < too_costly ? wait.recomputed : wait.saved).push_back(value);
      }
    }
    waits_.push_back(std::move(wait));
  }

  const Module& module_;
  const Function& entry_;
  Table<ValueInfo, ValueFacts> values_;
  std::size_t position_ = 0;
  std::vector<std::size_t> loop_ends_;  ///< Of the enclosing loops, outermost first.
  std::vector<Values> visible_;         ///< For each enclosing region.
  std::vector<Wait::Step> path_;
  std::vector<Wait> waits_;
};

}  // namespace

std::vector<Wait> find_waits(const Module& module) { return WaitFinder(module).run(); }

}  // namespace kiln::passes
