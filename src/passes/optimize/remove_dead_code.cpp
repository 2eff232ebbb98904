#include "passes/optimize/remove_dead_code.hpp"

#include <optional>

#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// Tells what matters even if its results do not. It looks into a function when a call asks.
class Effects {
 public:
  explicit Effects(const Module& module) : module_(module), of_functions_(module.functions) {}

  bool has_effect(const Instruction& instruction) {
    if (instruction.op == Op::call) return has_effect(instruction.callee());
    return info(instruction.op).effect == Effect::writes || instruction.attributes.is_volatile ||
           instruction.op == Op::trap;
  }

 private:
  bool has_effect(FunctionId id) {
    if (const std::optional<bool> known = of_functions_[id]) return *known;
    const Function& function = module_.functions[id];
    const auto matters = [&](const Instruction& instruction) { return has_effect(instruction); };
    return of_functions_[id].emplace(function.is_declaration() || function.contains(matters));
  }

  const Module& module_;
  Table<Function, std::optional<bool>> of_functions_;
};

/// Everything is dead until an effect is found to need it, so cycles through loops die too.
class Liveness {
 public:
  Liveness(const Function& function, Effects& effects)
      : function_(function), instructions_(function.instructions), values_(function.values) {
    survey(function.body, {}, effects);
    for (const InstructionId id : roots_) need(id);
    while (!pending_.empty()) {
      const Value value = pending_.back();
      pending_.pop_back();
      need_source_of(value);
    }
  }

  bool is_live(Value value) const { return values_[value].is_live; }
  bool is_live(const Instruction& instruction) const {
    return instructions_[instruction.id].is_live || is_terminator(instruction.op);
  }

  bool finds_waste() const { return dead_count_ > 0; }

 private:
  struct InstructionFacts {
    InstructionId parent;
    InstructionId next_jump;  ///< A construct's jumps form a list, which starts at the construct.
    bool is_live = false;
  };
  struct ValueFacts {
    InstructionId owner;
    bool is_live = false;
  };

  void survey(const Region& region, InstructionId parent, Effects& effects) {
    for (const InstructionId id : region) {
      const Instruction& instruction = function_.instructions[id];
      instructions_[id].parent = parent;
      if (instruction.op == Op::ret || effects.has_effect(instruction)) roots_.push_back(id);
      if (!is_terminator(instruction.op)) ++dead_count_;
      if (is_construct(instruction.op)) {
        dead_count_ += instruction.results.size() + instruction.parameters().size();
      }
      if (is_jump(instruction.op)) {
        instructions_[id].next_jump =
            std::exchange(instructions_[instruction.target()].next_jump, id);
      }
      for (const Value result : instruction.results) values_[result].owner = id;
      for (const Value parameter : instruction.parameters()) values_[parameter].owner = id;
      for (const Region& inner : instruction.regions) survey(inner, id, effects);
    }
  }

  void need(Value value) {
    if (!std::exchange(values_[value].is_live, true)) pending_.push_back(value);
  }

  /// The operands of jumps and loops are needed one by one, through the values that they set.
  void need(InstructionId id) {
    for (; id && !std::exchange(instructions_[id].is_live, true); id = instructions_[id].parent) {
      const Instruction& instruction = function_.instructions[id];
      if (!is_terminator(instruction.op)) --dead_count_;
      if (is_construct(instruction.op)) {
        for_each_jump_to(id, [&](const Instruction& jump) { need(jump.id); });
      }
      if (is_jump(instruction.op) || instruction.op == Op::loop) continue;
      for (const Value operand : instruction.operands) need(operand);
    }
  }

  void need_source_of(Value value) {
    if (!values_[value].owner) return;
    const Instruction& owner = function_.instructions[values_[value].owner];
    need(owner.id);
    if (!is_construct(owner.op)) return;
    --dead_count_;
    const bool is_parameter = function_.definition(value) == nullptr;
    const std::uint32_t position =
        value.index - (is_parameter ? owner.parameters() : owner.results).front().index;
    if (is_parameter) need(owner.operands[position]);
    for_each_jump_to(owner.id, [&](const Instruction& jump) {
      if ((jump.op == Op::repeat) == is_parameter) need(jump.operands[position]);
    });
  }

  void for_each_jump_to(InstructionId construct, auto visit) const {
    for (auto id = instructions_[construct].next_jump; id; id = instructions_[id].next_jump) {
      visit(function_.instructions[id]);
    }
  }

  const Function& function_;
  Table<Instruction, InstructionFacts> instructions_;
  Table<ValueInfo, ValueFacts> values_;
  Values pending_;
  Region roots_;
  std::size_t dead_count_ = 0;  ///< Instructions, and results and parameters of constructs.
};

class Sweeper : public Rewriter {
 public:
  Sweeper(const Function& function, Builder& builder, const Liveness& liveness)
      : Rewriter(function, builder), liveness_(liveness) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (!liveness_.is_live(instruction)) return;
    if (is_construct(instruction.op)) {
      rewrite_construct(instruction);
    } else if (is_jump(instruction.op)) {
      const Values passed = live(instruction.operands, source.receivers(instruction));
      build.append({instruction.op, map(passed), map(instruction.target()).id.index});
    } else {
      copy(instruction);
    }
  }

  void rewrite_construct(const Instruction& construct) {
    const Values results = live(construct.results, construct.results);
    const Values operands = construct.op == Op::loop
                                ? live(construct.operands, construct.parameters())
                                : construct.operands;
    const Instruction& emitted =
        build.append(construct.with_operands(map(operands)), source.types(results));
    bind(construct, emitted);
    bind(results, emitted.results);
    bind(live(construct.parameters(), construct.parameters()), emitted.parameters());
    for (std::size_t index = 0; index < construct.regions.size(); ++index) {
      build.in_region(emitted, index, [&] { rewrite_region(construct.regions[index]); });
    }
  }

  /// Those of `values` whose counterparts in `receivers` are live.
  Values live(const Values& values, const Values& receivers) const {
    Values kept;
    for (std::size_t index = 0; index < values.size(); ++index) {
      if (liveness_.is_live(receivers[index])) kept.push_back(values[index]);
    }
    return kept;
  }

  const Liveness& liveness_;
};

}  // namespace

void remove_dead_code(Module& module) {
  Effects effects(module);
  for (Function& function : module.functions) {
    const Liveness liveness(function, effects);
    if (liveness.finds_waste()) rewrite_function<Sweeper>(function, liveness);
  }
}

}  // namespace kiln::passes
