// The entry as a state machine. A thread's state is an i32: zero once it has ended, or else one
// more than the index of the wait that it has stopped at.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <set>
#include <span>

#include "passes/analysis/waits.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

/// The local variables that keep the entry's values while their thread waits. Numbers that are
/// never saved at the same wait share one.
class Slots {
 public:
  Slots(ir::Module& module, std::span<const Wait> waits);

  /// Makes room for that many copies of the value, unless there is some already.
  void add(ir::Value value, std::uint32_t copies);
  bool is_single(ir::Value value) const { return slot_of(value).copies == 1; }

  /// `thread` picks the copy, if there are several.
  ir::Value load(ir::Builder& build, ir::Value value, ir::Value thread) const;
  void store(ir::Builder& build, ir::Value value, ir::Value thread, ir::Value contents) const;

 private:
  using Barriers = std::set<ir::InstructionId>;

  struct Slot {
    ir::VariableId variable;
    ir::Type type;
    std::uint32_t copies;
    Barriers taken_at{};
  };

  const Slot& slot_of(ir::Value value) const { return slots_[places_.at(value)]; }
  static ir::Value address(ir::Builder& build, const Slot& slot, ir::Value thread);

  ir::Module& module_;
  std::map<ir::Value, Barriers> saved_at_;
  std::vector<Slot> slots_;
  std::map<ir::Value, std::size_t> places_;
};

/// Emits what a thread runs up to its next wait or its end, and gives its new state. One object
/// serves for all waits, since making one takes time in step with the entry. The entry has
/// `no_traps`.
class Continuation : public Rewriter {
 public:
  /// By the value of the source that each stands for.
  using Restored = std::map<ir::Value, ir::Value>;

  Continuation(const ir::Function& entry, ir::Builder& builder, std::span<const Wait> waits,
               const Slots& slots);

  /// `thread` picks among the copies in slots.
  ir::Value from_start(ir::Value thread = {});
  /// Loads whichever of the wait's saved values the caller has not.
  ir::Value from(const Wait& wait, ir::Value thread = {}, Restored restored = {});

 protected:
  void rewrite(const ir::Instruction& instruction) override;

 private:
  void start(ir::Value thread, Restored restored);
  ir::Value until_stop(auto&& emit_code);
  void recompute(ir::Value value);
  void finish_region(std::span<const Wait::Step> path);
  void finish_construct(const ir::Instruction& construct, std::span<const Wait::Step> path);
  void finish_loop(const ir::Instruction& loop, std::span<const Wait::Step> path,
                   const ir::Instruction& block);
  void stop_at(const ir::Instruction& instruction);
  void leave(const ir::Instruction& construct, ir::Values results);
  void end_unless_left(const ir::Instruction& construct);

  std::span<const Wait> waits_;
  std::map<ir::InstructionId, std::size_t> wait_indices_;
  const Slots& slots_;

  // Of the continuation that is being emitted.
  ir::Value thread_;
  const ir::Instruction* stop_ = nullptr;  ///< The block around it all, which gives the state.
  Restored restored_;
  std::set<ir::Value> recomputed_;
  std::set<ir::InstructionId> left_;  ///< Emitted constructs that some exit names.
  /// For each loop that is resumed in the middle of an iteration, the block with the rest of that
  /// iteration.
  std::map<ir::InstructionId, const ir::Instruction*> broken_iterations_;
};

/// Gives the lowest states to the waits that `is_low` picks, and returns the last of those states.
std::uint32_t rank_first(std::vector<Wait>& waits, auto&& is_low) {
  std::vector<Wait> high;
  std::vector<Wait> low;
  for (Wait& wait : waits) (is_low(wait) ? low : high).push_back(std::move(wait));
  const auto last = static_cast<std::uint32_t>(low.size());
  waits = std::move(low);
  std::ranges::move(high, std::back_inserter(waits));
  return last;
}

/// Emits a switch with a region for each state from `first` to `last`. Its result is what
/// `run(state)` gives there, or else `otherwise`.
ir::Value switch_on_state(ir::Builder& build, ir::Value state, std::uint32_t first,
                          std::uint32_t last, ir::Value otherwise, auto&& run) {
  ir::Instruction choice{ir::Op::switch_on, {state}};
  for (std::uint32_t each = first; each <= last; ++each)
    choice.cases.push_back({each, each - first});
  const ir::Instruction& emitted = build.append(std::move(choice), {ir::Type::i32});
  for (std::uint32_t each = first; each <= last + 1; ++each) {
    build.in_region(emitted, each - first,
                    [&] { build.exit(emitted, {each <= last ? run(each) : otherwise}); });
  }
  return emitted.result();
}

}  // namespace kiln::passes
