#include "passes/analysis/uniformity.hpp"

#include <algorithm>
#include <ranges>

#include "passes/analysis/divergence.hpp"
#include "passes/analysis/split_pointer.hpp"

namespace kiln::passes {

using namespace ir;

bool is_meeting(Op op) {
  switch (op) {
    case Op::barrier:
    case Op::barrier_count:
    case Op::warp_barrier:
    case Op::shuffle:
    case Op::shuffle_up:
    case Op::shuffle_down:
    case Op::shuffle_xor:
    case Op::ballot:
    case Op::read_lane:
    case Op::ballot_word: return true;
    default: return false;
  }
}

namespace {

/// A fact is whether the value may differ. Equal values do not count, since WGSL's own analysis
/// would not see them as uniform.
class UniformityRules {
 public:
  using Fact = bool;
  static constexpr bool varying = true;
  static constexpr bool trusts_equal_values = false;
  static bool is_uniform(bool varies) { return !varies; }
  static bool join(bool a, bool b) { return a || b; }

  UniformityRules(const Module& module, const Function& entry)
      : module_(module), entry_(entry), is_quiet_(entry.instructions) {
    find_quiet_stretches(entry.body);
  }

  bool derive(const Instruction& instruction, const Divergence<UniformityRules>& varies) const {
    const bool any_operand_varies =
        std::ranges::any_of(instruction.operands, [&](Value value) { return varies[value]; });
    switch (instruction.op) {
      case Op::launch_index:
      case Op::thread_index:
      case Op::lane: return true;
      case Op::address: return module_.variables[instruction.variable()].space == Space::local;
      case Op::barrier_count:
      case Op::group_uniform: return false;
      case Op::load: return any_operand_varies || may_change(instruction);
      default: return !is_pure(instruction.op) || any_operand_varies;
    }
  }

 private:
  /// Whether the bytes may change between one thread's load and another's.
  bool may_change(const Instruction& load) const {
    if (load.attributes.is_volatile) return true;
    if (load.attributes.read_only) return false;
    const VariableId root = evident_root(entry_, load.operands[0]);
    const Space space = root ? module_.variables[root].space : Space::generic;
    if (space == Space::shared) return !is_quiet_[load.id];
    return space != Space::arguments && space != Space::constant;
  }

  /// Between two barriers with no effect between them, no thread writes shared memory.
  void find_quiet_stretches(const Region& region) {
    auto start = region.end();
    for (auto at = region.begin(); at != region.end(); ++at) {
      const Instruction& instruction = entry_.instructions[*at];
      if (instruction.op == Op::barrier) {
        for (; start < at; ++start) is_quiet_[*start] = true;
        start = at;
      } else if (!is_pure(instruction.op) && instruction.op != Op::load) {
        start = region.end();
      }
      for (const Region& inner : instruction.regions) find_quiet_stretches(inner);
    }
  }

  const Module& module_;
  const Function& entry_;
  Table<Instruction, bool> is_quiet_;
};

}  // namespace

/// Given the values that differ, finds the Reach of each instruction. It starts from `all`, and
/// walks the entry until it has nothing left to withdraw.
class Uniformity::Solver {
 public:
  Solver(const Function& entry, Uniformity& result)
      : entry_(entry), result_(result), constructs_(entry.instructions) {}

  void run() {
    find_meetings(entry_.body);
    find_final_constructs(entry_.body, false);
    do {
      changed_ = false;
      visit(entry_.body, Reach::all);
    } while (changed_);
  }

 private:
  struct Construct {
    bool has_meeting = false;
    bool is_final = false;          ///< No meeting can follow its end.
    Reach iterations = Reach::all;  ///< The most that a loop's jumps leave for its next iteration.
    Reach after = Reach::all;       ///< The most that jumps past its end leave for what follows.
  };

  bool find_meetings(const Region& region) {
    bool found = false;
    for (const InstructionId id : region) {
      const Instruction& instruction = entry_.instructions[id];
      bool& has_meeting = constructs_[id].has_meeting;
      has_meeting = is_meeting(instruction.op);
      for (const Region& inner : instruction.regions) has_meeting |= find_meetings(inner);
      found |= has_meeting;
    }
    return found;
  }

  void find_final_constructs(const Region& region, bool meeting_follows) {
    for (const InstructionId id : std::views::reverse(region)) {
      const Instruction& instruction = entry_.instructions[id];
      Construct& facts = constructs_[id];
      facts.is_final = !meeting_follows;
      const bool meets_again = instruction.op == Op::loop && facts.has_meeting;
      for (const Region& inner : instruction.regions) {
        find_final_constructs(inner, meeting_follows || meets_again);
      }
      meeting_follows |= facts.has_meeting;
    }
  }

  void visit(const Region& region, Reach reach) {
    for (const InstructionId id : region) {
      const Instruction& instruction = entry_.instructions[id];
      result_.reach_[id] = reach;
      if (is_construct(instruction.op)) {
        visit_construct(instruction, reach);
        reach = std::max(reach, constructs_[id].after);
      } else if (is_terminator(instruction.op)) {
        visit_terminator(instruction, reach);
      }
    }
  }

  void visit_construct(const Instruction& construct, Reach reach) {
    const bool is_branch = construct.op == Op::if_else || construct.op == Op::switch_on;
    const bool parts_threads = is_branch && !result_.is_uniform(construct.operands[0]);
    enclosing_.push_back(construct.id);
    for (std::size_t index = 0; index < construct.regions.size(); ++index) {
      Reach limit = constructs_[construct.id].iterations;
      if (parts_threads) limit = is_way_on(construct, index) ? Reach::remaining : Reach::some;
      visit(construct.regions[index], std::max(reach, limit));
    }
    enclosing_.pop_back();
  }

  /// Whether the other side of an `if_else` does nothing but leave for good, and this one does
  /// more.
  bool is_way_on(const Instruction& branch, std::size_t side) const {
    const auto only_leaves = [&](const Region& region) {
      return leaves_for_good(entry_.instructions[region.front()]);
    };
    return branch.op == Op::if_else && only_leaves(branch.regions[1 - side]) &&
           !only_leaves(branch.regions[side]);
  }

  bool leaves_for_good(const Instruction& instruction) const {
    return instruction.op == Op::ret || instruction.op == Op::trap ||
           (instruction.op == Op::exit && constructs_[instruction.target()].is_final);
  }

  void visit_terminator(const Instruction& terminator, Reach reach) {
    if (terminator.op == Op::unreachable || reach != Reach::some) return;
    const InstructionId target = is_jump(terminator.op) ? terminator.target() : InstructionId{};

    const bool is_for_good = leaves_for_good(terminator);
    const Reach left = is_for_good ? Reach::remaining : Reach::some;
    for (const InstructionId id : std::views::reverse(enclosing_)) {
      Construct& facts = constructs_[id];
      if (entry_.instructions[id].op == Op::loop) weaken(facts.iterations, left);
      // Threads that left for good are back after this one, though `remaining` ignores them.
      if (id == target) return weaken(facts.after, is_for_good ? Reach::some : Reach::all);
      weaken(facts.after, left);
    }
  }

  void weaken(Reach& reach, Reach to) {
    changed_ |= reach < to;
    reach = std::max(reach, to);
  }

  const Function& entry_;
  Uniformity& result_;
  Table<Instruction, Construct> constructs_;
  std::vector<InstructionId> enclosing_;
  bool changed_ = false;
};

Uniformity::Uniformity(const Module& module)
    : varies_(module.functions[module.entry].values),
      reach_(module.functions[module.entry].instructions) {
  const Function& entry = module.functions[module.entry];
  Divergence<UniformityRules> divergence(entry);
  divergence.solve({module, entry});
  for (const Value value : entry.values.handles()) varies_[value] = divergence[value];
  Solver(entry, *this).run();
}

bool subgroups_stay_whole(const Module& module, std::uint32_t subgroup_size) {
  if (!module.group_size) return false;
  const auto [x, y, z] = *module.group_size;
  if (x * y * z % subgroup_size != 0) return false;
  const Uniformity uniformity(module);
  bool all = true;
  module.functions[module.entry].walk([&](const Instruction& instruction) {
    if (is_meeting(instruction.op)) all &= uniformity.reach(instruction.id) == Reach::all;
  });
  return all;
}

}  // namespace kiln::passes
