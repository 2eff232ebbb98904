#include "passes/lower/cooperation/uniform_barriers.hpp"

#include <algorithm>
#include <span>

#include "passes/analysis/uniformity.hpp"
#include "passes/group_shape.hpp"
#include "passes/lower/cooperation/continuation.hpp"
#include "passes/lower/cooperation/joins.hpp"
#include "passes/lower/cooperation/uniform_loads.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/promote_locals.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

bool is_for_group(const Wait& wait) { return wait.instruction->op == Op::barrier; }

/// The threads run one loop together. In each iteration, a thread whose wait is over runs to its
/// next. A warp's lanes keep in step, so their waits are always over. A wait for the group is over
/// once no warp is still on its way.
class BarrierLoop {
 public:
  BarrierLoop(Module& module, std::vector<Wait> waits, Builder& builder, bool marks_uniform)
      : build(builder),
        marks_uniform_(marks_uniform),
        waits_(std::move(waits)),
        last_for_group_(rank_first(waits_, is_for_group)),
        slots_(module, waits_),
        code_(module.functions[module.entry], builder, waits_, slots_),
        signals_(module.variables.add(
            {"signals", Space::shared, std::uint64_t{signal_count} * 2 * word_bytes, word_bytes})) {
    for (const Wait& wait : waits_) {
      for (const Value value : wait.saved) slots_.add(value, 1);
    }
  }

  void emit() {
    for (std::int64_t word = 0; word < std::int64_t{signal_count} * 2; ++word) {
      build.store(build.offset(build.address(signals_), word * word_bytes), build.i32(0));
    }
    build.append({Op::barrier});
    const Value first = code_.from_start();
    build.loop({first, build.i32(1)}, {}, [&](const Instruction& loop) { emit_iteration(loop); });
    build.ret();
  }

 private:
  /// A signal is raised by storing the number of the iteration, so none has to be lowered again.
  /// Those that raise it at once store the same. Odd and even iterations have their own, because
  /// one thread may start the next iteration while another still reads.
  enum Signal : std::uint8_t { any_waits, any_waits_for_warp, signal_count };
  static constexpr std::uint32_t word_bytes = 4;

  void emit_iteration(const Instruction& loop) {
    const Value state = loop.parameters()[0];
    const Value iteration = loop.parameters()[1];
    const Value parity = build.op(Op::bit_and, {iteration, build.i32(1)});
    const Value signals =
        item_address(build, signals_, parity, std::uint64_t{signal_count} * word_bytes);
    const auto place = [&](Signal signal) {
      return build.offset(signals, std::int64_t{signal} * word_bytes);
    };
    const auto raise_if = [&](Value condition, Signal signal) {
      build.if_then(condition, [&] { build.store(place(signal), iteration); });
    };
    const auto is_quiet = [&](Signal signal) {
      Value latest = build.load(Type::i32, place(signal));
      if (marks_uniform_ && signal == any_waits) latest = build.op(Op::group_uniform, {latest});
      return build.op(Op::ne, {latest, iteration});
    };

    const bool has_both_kinds = last_for_group_ > 0 && last_for_group_ < waits_.size();
    const Value waits_for_warp = build.op(Op::ult, {build.i32(last_for_group_), state});
    raise_if(build.op(Op::ne, {state, build.i32(0)}), any_waits);
    if (has_both_kinds) raise_if(waits_for_warp, any_waits_for_warp);
    build.append({Op::barrier});
    build.if_then(is_quiet(any_waits), [&] { build.exit(loop); });

    const Value is_over = has_both_kinds
                              ? build.op(Op::bit_or, {waits_for_warp, is_quiet(any_waits_for_warp)})
                              : build.boolean(true);
    const Value next =
        switch_on_state(build, build.select(is_over, state, build.i32(0)), 1,
                        static_cast<std::uint32_t>(waits_.size()), state,
                        [&](std::uint32_t from) { return code_.from(waits_[from - 1]); });
    build.repeat(loop, {next, build.op(Op::add, {iteration, build.i32(1)})});
  }

  Builder& build;
  bool marks_uniform_;       ///< The load that decides whether the loop ends.
  std::vector<Wait> waits_;  ///< Those for the group come first.
  std::uint32_t last_for_group_;
  Slots slots_;
  Continuation code_;
  VariableId signals_;
};

std::size_t count_constructs_around(const std::vector<Wait>& waits) {
  std::set<InstructionId> constructs;
  for (const Wait& wait : waits) {
    for (const auto& [region, index] : wait.path) constructs.insert((*region)[index]);
  }
  return constructs.size() - waits.size();  // Each path ends with its barrier.
}

bool is_in_loop(const Function& entry, const Wait& wait) {
  return std::ranges::any_of(wait.path, [&](const auto& step) {
    const auto& [region, index] = step;
    return entry.instructions[(*region)[index]].op == Op::loop;
  });
}

/// Whether some iterations of a loop may go past the wait. Its path ends with the barrier itself.
bool is_in_branch_of_loop(const Function& entry, const Wait& wait) {
  bool has_loop = false;
  for (const auto& [region, index] : std::span(wait.path).first(wait.path.size() - 1)) {
    const Op op = entry.instructions[(*region)[index]].op;
    if (has_loop && op != Op::loop) return true;
    has_loop |= op == Op::loop;
  }
  return false;
}

bool are_plain(const Function& entry, const std::vector<Wait>& waits) {
  constexpr std::size_t most_constructs = 4;
  return count_constructs_around(waits) <= most_constructs &&
         std::ranges::none_of(waits,
                              [&](const Wait& wait) { return is_in_branch_of_loop(entry, wait); });
}

bool are_outside_loops(const Function& entry, const std::vector<Wait>& waits) {
  return std::ranges::none_of(waits, [&](const Wait& wait) { return is_in_loop(entry, wait); });
}

struct Demands {
  /// What uniform barriers must also be, to stay where they are.
  bool (*may_stay)(const Function&, const std::vector<Wait>&) = nullptr;
  bool visible = false;
};

bool may_stay(const Module& module, Demands demands) {
  const std::vector<Wait> waits = find_waits(module);
  const Uniformity uniformity(module);
  const auto is_uniform = [&](const Wait& wait) {
    return uniformity.reach(wait.instruction->id) == Reach::all;
  };
  return std::ranges::all_of(waits, is_uniform) &&
         (!demands.may_stay || demands.may_stay(module.functions[module.entry], waits));
}

void make_uniform(Runner& runner, Demands demands) {
  const Function& entry = runner.module.functions[runner.module.entry];
  if (!entry.contains(Op::barrier) && !entry.contains(Op::warp_barrier)) return;
  runner.require("make_barriers_uniform", {no_traps, simple_exchanges});
  if (may_stay(runner.module, demands)) {
    runner.run<widen_warp_barriers>();
    if (demands.visible) runner.run<mark_uniform_loads>();
    return;
  }
  runner.run<add_waits_at_joins>();
  runner.run<loop_around_one_barrier>(demands.visible);
  runner.run<promote_locals>();
  clean_up(runner);
}

}  // namespace

void loop_around_one_barrier(Module& module, bool marks_uniform) {
  Function& entry = module.functions[module.entry];
  Function result = declaration_like(entry);
  Builder build(result);
  BarrierLoop(module, find_waits(module), build, marks_uniform).emit();
  entry = std::move(result);
}

void widen_warp_barriers(Module& module) {
  for (Instruction& instruction : module.functions[module.entry].instructions) {
    if (instruction.op == Op::warp_barrier) instruction.op = Op::barrier;
  }
}

void make_barriers_uniform(Runner& runner) { make_uniform(runner, {}); }

void make_barriers_uniform_and_plain(Runner& runner) {
  make_uniform(runner, {.may_stay = are_plain});
}

void make_barriers_visibly_uniform(Runner& runner) { make_uniform(runner, {.visible = true}); }

void make_barriers_uniform_for_spare_lanes(Runner& runner) {
  make_uniform(runner, {.may_stay = are_outside_loops, .visible = true});
}

}  // namespace kiln::passes
