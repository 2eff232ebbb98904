#include "passes/lower/control/far_jumps.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "passes/analysis/jump_forms.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

// --- Shortening ----------------------------------------------------------------------------------

/// The inner construct that the jump could leave instead, with no more than a `break`.
InstructionId shortcut_for(const JumpForms& forms, const Instruction& jump) {
  if (!is_jump(jump.op) || !jump.operands.empty() || forms.form(jump) == JumpForm::falls) return {};
  const auto leads_on = [&](Destination way) {
    return way.op == Op::exit &&
           Destination::of(forms.follower(way.construct)) == Destination::of(jump);
  };
  if (const Destination way = forms.at_end_of(forms.parent(jump.id)); leads_on(way)) {
    return way.construct;
  }
  const InstructionId nearest = forms.breakable_around(jump.id);
  return nearest && leads_on(forms.after(nearest)) ? forms.after(nearest).construct
                                                   : InstructionId{};
}

void shorten_jumps_of(Function& function) {
  const JumpForms forms(function);
  std::vector<std::pair<InstructionId, InstructionId>> shortcuts;
  function.walk([&](const Instruction& jump) {
    if (const InstructionId inner = shortcut_for(forms, jump))
      shortcuts.emplace_back(jump.id, inner);
  });
  for (const auto& [id, inner] : shortcuts) {
    Instruction& jump = function.instructions[id];
    jump.op = Op::exit;
    jump.immediate = inner.index;
    jump.operands = Builder(function).zeros(function.types(function.instructions[inner].results));
  }
}

// --- Wrapping ------------------------------------------------------------------------------------

/// Visits the breakables that a jump leaves on its way, from the inside out.
void for_each_passed(const JumpForms& forms, const Instruction& jump, auto visit) {
  for (InstructionId id = forms.breakable_around(jump.id);
       id && (jump.op == Op::ret || jump.target() < id); id = forms.breakable_around(id)) {
    visit(id);
  }
}

std::set<InstructionId> find_unwrapped_targets(const Function& function) {
  const JumpForms forms(function);
  std::set<InstructionId> targets;
  function.walk([&](const Instruction& jump) {
    if (jump.op != Op::exit || is_breakable(function.instructions[jump.target()])) return;
    InstructionId outermost;
    for_each_passed(forms, jump, [&](InstructionId id) { outermost = id; });
    const bool arrives = outermost ? forms.after(outermost) == Destination::of(jump)
                                   : forms.form(jump) == JumpForm::falls;
    if (!arrives) targets.insert(jump.target());
  });
  return targets;
}

class WrapTargets final : public Rewriter {
 public:
  WrapTargets(const Function& function, Builder& builder, const std::set<InstructionId>& targets)
      : Rewriter(function, builder), targets_(targets) {}

 private:
  void rewrite(const Instruction& construct) override {
    if (!is_construct(construct.op) || !targets_.contains(construct.id))
      return void(copy(construct));
    const Instruction& wrapper =
        build.append({Op::switch_on, {build.i32(0)}}, source.types(construct.results));
    bind(construct, wrapper);
    bind(construct.results, wrapper.results);
    build.in_region(wrapper, 0, [&] {
      if (construct.op == Op::block) return rewrite_region(construct.regions[0]);
      const Instruction& branch = build.append(mapped(construct));
      for (const std::size_t side : {0U, 1U}) {
        build.in_region(branch, side, [&] { rewrite_region(construct.regions[side]); });
      }
      build.append({Op::unreachable});
    });
  }

  const std::set<InstructionId>& targets_;
};

// --- Relaying ------------------------------------------------------------------------------------

/// The jumps that leave one breakable for one destination.
struct Relay {
  Destination destination;
  Types types;
  /// For each value that they pass: the same for all, and visible outside; or else none, and then
  /// the breakable carries it among its results.
  Values known;
  bool has_flag = true;
};
using Relays = std::map<InstructionId, std::vector<Relay>>;

void note_jump(const Function& function, const Instruction& breakable, const Instruction& jump,
               std::vector<Relay>& relays) {
  auto relay = std::ranges::find(relays, Destination::of(jump), &Relay::destination);
  if (relay == relays.end()) {
    relay =
        relays.insert(relay, {Destination::of(jump), function.types(jump.operands), jump.operands});
  }
  for (std::size_t index = 0; index < jump.operands.size(); ++index) {
    const Value value = jump.operands[index];
    const bool is_outside = function.constant(value) || value < breakable.results.first;
    if (value != relay->known[index] || !is_outside) relay->known[index] = {};
  }
}

Relays find_relays(const Function& function) {
  const JumpForms forms(function);
  const bool relays_returns = function.contains(Op::barrier);
  Relays all;
  function.walk([&](const Instruction& jump) {
    if (!is_jump(jump.op) && !(jump.op == Op::ret && relays_returns)) return;
    for_each_passed(forms, jump, [&](InstructionId id) {
      note_jump(function, function.instructions[id], jump, all[id]);
    });
  });
  std::erase_if(all, [&](const auto& entry) {
    const auto& [id, relays] = entry;
    return relays.size() == 1 && relays.front().destination == forms.after(id);
  });
  // If nothing else ends the breakable, one destination is what remains once the others are tested.
  for (auto& [id, relays] : all) {
    if (forms.follower(id).op != Op::unreachable) continue;
    const auto next = std::ranges::find(relays, forms.after(id), &Relay::destination);
    if (next != relays.end()) std::iter_swap(next, relays.end() - 1);
    relays.back().has_flag = false;
  }
  return all;
}

class RelayJumps final : public Rewriter {
 public:
  RelayJumps(const Function& function, Builder& builder, const Relays& relays)
      : Rewriter(function, builder), relays_(relays) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (is_jump(instruction.op) || instruction.op == Op::ret) {
      jump(Destination::of(instruction), map(instruction.operands));
    } else if (is_breakable(instruction) && relays_.contains(instruction.id)) {
      rewrite_breakable(instruction, relays_.at(instruction.id));
    } else {
      copy(instruction);
    }
  }

  void rewrite_breakable(const Instruction& breakable, const std::vector<Relay>& relays) {
    Types added;
    for (const Relay& relay : relays) {
      if (relay.has_flag) added.push_back(Type::boolean);
      for (std::size_t index = 0; index < relay.types.size(); ++index) {
        if (!relay.known[index]) added.push_back(relay.types[index]);
      }
    }
    open_.push_back(breakable.id);
    const ValueRange results = emit(breakable, mapped(breakable), added).results;
    open_.pop_back();

    std::size_t next = breakable.results.size();
    for (const Relay& relay : relays) {
      const Value flag = relay.has_flag ? results[next++] : Value{};
      Values passed;
      for (const Value known : relay.known) passed.push_back(known ? map(known) : results[next++]);
      const auto go_on = [&] { jump(relay.destination, passed); };
      flag ? build.if_then(flag, go_on) : go_on();
    }
  }

  void jump(Destination destination, Values passed) {
    if (!open_.empty()) {
      const std::vector<Relay>& relays = relays_.at(open_.back());
      const auto relay = std::ranges::find(relays, destination, &Relay::destination);
      if (relay != relays.end()) return leave(source.instructions[open_.back()], *relay, passed);
    }
    if (destination.op == Op::ret) return build.ret(std::move(passed));
    const Instruction& target = map(destination.construct);
    destination.op == Op::exit ? exit_with_zeros(target, std::move(passed))
                               : build.repeat(target, std::move(passed));
  }

  void leave(const Instruction& breakable, const Relay& taken, const Values& passed) {
    Values results = build.zeros(source.types(breakable.results));
    for (const Relay& relay : relays_.at(breakable.id)) {
      const bool is_taken = &relay == &taken;
      if (relay.has_flag) results.push_back(build.boolean(is_taken));
      for (std::size_t index = 0; index < relay.types.size(); ++index) {
        if (relay.known[index]) continue;
        results.push_back(is_taken ? passed[index] : build.constant(relay.types[index], 0));
      }
    }
    build.exit(map(breakable.id), std::move(results));
  }

  /// An exit that was there before raises no flag.
  void exit_with_zeros(const Instruction& target, Values results) {
    while (results.size() < target.results.size()) {
      results.push_back(build.constant(build.type(target.results[results.size()]), 0));
    }
    build.exit(target, std::move(results));
  }

  const Relays& relays_;
  std::vector<InstructionId> open_;  ///< The breakables around this place that have relays.
};

}  // namespace

void shorten_jumps(Module& module) {
  for (Function& function : module.functions) shorten_jumps_of(function);
}

void wrap_jump_targets(Module& module) {
  for (Function& function : module.functions) {
    const std::set<InstructionId> targets = find_unwrapped_targets(function);
    if (!targets.empty()) rewrite_function<WrapTargets>(function, targets);
  }
}

void relay_far_jumps(Module& module) {
  for (Function& function : module.functions) {
    const Relays relays = find_relays(function);
    if (!relays.empty()) rewrite_function<RelayJumps>(function, relays);
  }
}

void lower_far_jumps(Runner& runner) {
  runner.run<shorten_jumps>();
  runner.run<wrap_jump_targets>();
  runner.run<relay_far_jumps>();
}

}  // namespace kiln::passes
