#include "passes/analysis/jump_routes.hpp"

#include <algorithm>

namespace kiln::passes {

using namespace ir;

class JumpRoutes::Finder {
 public:
  Finder(const Function& function, JumpRoutes& routes)
      : function_(function), routes_(routes), has_barrier_(function.contains(Op::barrier)) {}

  void run() {
    // Each wrapper is in the way of other jumps, so all are found before any route is.
    for_each_jump(function_.body, [&](const Instruction& jump) { wrap_target(jump); });
    for_each_jump(function_.body, [&](const Instruction& jump) { route(jump); });
  }

 private:
  struct Level {
    const Instruction* construct;
    const Instruction* next;  ///< What follows it.
  };

  void for_each_jump(const Region& region, const auto& visit) {
    for (std::size_t index = 0; index < region.size(); ++index) {
      const Instruction& instruction = function_.instructions[region[index]];
      if (is_jump(instruction.op) || instruction.op == Op::ret) visit(instruction);
      if (!is_construct(instruction.op)) continue;
      levels_.push_back({&instruction, &function_.instructions[region[index + 1]]});
      for (const Region& inner : instruction.regions) for_each_jump(inner, visit);
      levels_.pop_back();
    }
  }

  /// Whether control that is at the end of a region of the `depth`th construct, and runs on, comes
  /// to the end of a region of the destination's with nothing done on the way.
  bool runs_on_to(Destination destination, std::size_t depth) const {
    for (; depth > 0; --depth) {
      const Level& level = levels_[depth - 1];
      if (level.construct->id == destination.construct) {
        return (level.construct->op == Op::loop) == (destination.op == Op::repeat);
      }
      if (level.construct->op == Op::loop || !does_nothing_towards(destination, *level.next)) {
        return false;
      }
    }
    return false;
  }

  static bool does_nothing_towards(Destination destination, const Instruction& instruction) {
    return instruction.op == Op::unreachable ||
           (is_jump(instruction.op) && instruction.operands.empty() &&
            destination_of(instruction) == destination);
  }

  void wrap_target(const Instruction& jump) {
    if (jump.op != Op::exit) return;
    const Op target = function_.instructions[jump.target()].op;
    if (target == Op::loop || target == Op::switch_on) return;
    std::size_t depth = levels_.size();
    // A break out of a loop that ends the target is as good as one out of the target.
    if (const std::size_t nearest = nearest_breakable(depth, jump.target(), false);
        nearest > 0 && does_nothing_towards(destination_of(jump), *levels_[nearest - 1].next)) {
      depth = nearest - 1;
    }
    if (!runs_on_to(destination_of(jump), depth)) routes_.facts_[jump.target()].is_wrapped = true;
  }

  /// The depth of the innermost construct that takes a `break`, among the first `depth` and inside
  /// `limit`. Zero if there is none.
  std::size_t nearest_breakable(std::size_t depth, InstructionId limit, bool wrappers) const {
    for (; depth > 0 && levels_[depth - 1].construct->id != limit; --depth) {
      const Instruction& construct = *levels_[depth - 1].construct;
      if (construct.op == Op::loop || construct.op == Op::switch_on) return depth;
      if (wrappers && routes_.is_wrapped(construct.id)) return depth;
    }
    return 0;
  }

  void route(const Instruction& jump) {
    const Destination destination = destination_of(jump);
    std::size_t depth = levels_.size();
    Step step = routes_.facts_[jump.id].step = step_from(depth, destination);
    while (step == Step::relay) {
      depth = nearest_breakable(depth, destination.construct, true) - 1;
      const Level& left = levels_[depth];
      const bool runs_on =
          does_nothing_towards(destination, *left.next) && runs_on_to(destination, depth);
      if (runs_on) return;
      step = step_from(depth, destination, false);
      add_relay(left.construct->id, {destination, step});
    }
  }

  Step step_from(std::size_t depth, Destination destination, bool is_at_end = true) const {
    if (is_at_end && runs_on_to(destination, depth)) return Step::fall;
    if (destination.op == Op::ret && !has_barrier_) return Step::arrive;
    return nearest_breakable(depth, destination.construct, true) > 0 ? Step::relay : Step::arrive;
  }

  void add_relay(InstructionId construct, Relay relay) {
    std::vector<Relay>& relays = routes_.facts_[construct].relays;
    if (std::ranges::count(relays, relay.destination, &Relay::destination) > 0) return;
    relays.push_back(relay);
    const auto [op, target] = relay.destination;
    if (op == Op::ret) routes_.has_return_flag_ = true;
    if (op == Op::exit) routes_.facts_[target].has_exit_flag = true;
    if (op == Op::repeat) routes_.facts_[target].has_repeat_flag = true;
  }

  const Function& function_;
  JumpRoutes& routes_;
  bool has_barrier_;
  std::vector<Level> levels_;
};

JumpRoutes::JumpRoutes(const Function& function) : facts_(function.instructions) {
  Finder(function, *this).run();
}

JumpRoutes::Destination JumpRoutes::destination_of(const Instruction& terminator) {
  return {terminator.op, is_jump(terminator.op) ? terminator.target() : InstructionId{}};
}

bool JumpRoutes::has_flag(Destination destination) const {
  if (destination.op == Op::ret) return has_return_flag_;
  const Facts& facts = facts_[destination.construct];
  return destination.op == Op::exit ? facts.has_exit_flag : facts.has_repeat_flag;
}

}  // namespace kiln::passes
