#include "passes/lower/cooperation/thread_loops.hpp"

#include <algorithm>

#include "passes/analysis/named_variables.hpp"
#include "passes/analysis/uniformity.hpp"
#include "passes/group_shape.hpp"
#include "passes/launch_header.hpp"
#include "passes/lower/cooperation/continuation.hpp"
#include "passes/lower/cooperation/joins.hpp"
#include "support/bits.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

constexpr std::uint32_t state_bytes = 4;

/// Of a local variable, one for each thread.
struct Copies {
  VariableId variable;
  std::uint64_t stride;
};

/// Where the threads of a group keep what they have, and who is resumed with whom.
class Plan {
 public:
  Plan(Module& module, const GroupShape& its_shape)
      : shape(its_shape),
        threads(threads_in(shape)),
        waits(find_waits(module)),
        slots(module, waits),
        uniformity_(module) {
    // Warps may then go on to a later warp_barrier, while others wait for them to end.
    has_doubtful_barrier_ = std::ranges::any_of(waits, [&](const Wait& wait) {
      return wait.instruction->op == Op::barrier &&
             uniformity_.reach(wait.instruction->id) == Reach::some;
    });
    last_for_group = rank_first(waits, [&](const Wait& wait) {
      return wait.instruction->op == Op::barrier || reach(wait) != Reach::some;
    });
    add_slots();
    if (!waits.empty()) give_each_thread_its_locals(module);
    if (std::ranges::any_of(waits, [&](const Wait& wait) { return reach(wait) != Reach::all; })) {
      states = module.variables.add(
          {"states", Space::local, std::uint64_t{threads} * state_bytes, state_bytes});
    }
  }

  Reach reach(const Wait& wait) const {
    return has_doubtful_barrier_ ? Reach::some : uniformity_.reach(wait.instruction->id);
  }

  GroupShape shape;
  std::uint32_t threads;
  std::vector<Wait> waits;       ///< First come those that the whole group is resumed from at once.
  std::uint32_t last_for_group;  ///< The state of the last of those.
  Slots slots;
  std::map<VariableId, Copies> locals;
  VariableId states;  ///< Of each thread. None if they are always the same.

 private:
  /// The group keeps one copy of a uniform value, unless threads may wait with it at other times.
  void add_slots() {
    for (const Wait& wait : waits) {
      for (const Value value : wait.saved) {
        if (reach(wait) == Reach::some || !uniformity_.is_uniform(value)) slots.add(value, threads);
      }
    }
    for (const Wait& wait : waits) {
      for (const Value value : wait.saved) slots.add(value, 1);
    }
  }

  /// The original stays as it is, since inlining may have left other functions naming it too.
  void give_each_thread_its_locals(Module& module) {
    for (const VariableId id :
         named_variables(module, module.functions[module.entry], Space::local)) {
      Variable copies = module.variables[id];
      const auto stride = round_up<std::uint64_t>(copies.size, copies.alignment);
      copies.size = stride * threads;
      locals[id] = {module.variables.add(std::move(copies)), stride};
    }
  }

  Uniformity uniformity_;
  bool has_doubtful_barrier_;
};

struct Thread {
  ThreadIndex index;
  Value linear;
};

class OneThread final : public Continuation {
 public:
  OneThread(const Function& entry, Builder& builder, const Plan& plan, const HeaderReader& header)
      : Continuation(entry, builder, plan.waits, plan.slots), plan_(plan), header_(header) {}

  Value begin(const Thread& thread) {
    thread_ = thread;
    return from_start(thread.linear);
  }

  Value resume(const Thread& thread, const Wait& wait, const Restored& common) {
    thread_ = thread;
    return from(wait, thread.linear, common);
  }

 private:
  void rewrite(const Instruction& instruction) override {
    if (const Value result = lowered(instruction)) return bind(instruction.result(), result);
    Continuation::rewrite(instruction);
  }

  Value lowered(const Instruction& instruction) {
    switch (instruction.op) {
      case Op::thread_index: return thread_.index[instruction.axis()];
      case Op::group_index: return build.position(Op::launch_index, instruction.axis());
      case Op::group_count: return header_.extent(build, instruction.axis(), Type::i32);
      case Op::address: {
        const auto local = plan_.locals.find(instruction.variable());
        if (local == plan_.locals.end()) return {};
        return item_address(build, local->second.variable, thread_.linear, local->second.stride);
      }
      default: return {};
    }
  }

  const Plan& plan_;
  const HeaderReader& header_;
  Thread thread_;
};

/// Of the states that some threads are in, the highest is always the one to run next: a wait for a
/// warp ranks above any for the group, and that above having ended. Each loop over threads gives
/// it. Each iteration of such a loop runs a vector of `lanes` threads, which may be one.
class Scheduler {
 public:
  Scheduler(const Function& entry, Builder& builder, const Plan& plan, const HeaderReader& header,
            std::uint32_t warp_size, std::uint32_t lanes)
      : code_(entry, builder, plan, header),
        build(builder),
        plan_(plan),
        warp_size_(warp_size),
        lanes_(lanes) {}

  void emit() {
    const Value first =
        for_group([&](const Thread& thread) { return record(thread, code_.begin(thread)); });
    if (!plan_.waits.empty()) {
      run_while_above(0, first, [&](Value state) {
        return switch_on_state(build, settle_warps(state), 1, plan_.last_for_group, build.i32(0),
                               [&](std::uint32_t from) { return resume_group(from); });
      });
    }
    build.ret();
  }

 private:
  Value resume_group(std::uint32_t from) {
    // Before any thread runs, since the first to stop again overwrites them.
    Continuation::Restored common;
    for (const Value value : plan_.waits[from - 1].saved) {
      if (plan_.slots.is_single(value)) common[value] = plan_.slots.load(build, value, {});
    }
    return for_group([&](const Thread& thread) { return resume(from, thread, common); });
  }

  /// Runs each warp by itself, until none is at a wait of its own.
  Value settle_warps(Value highest) {
    const std::uint32_t last = plan_.last_for_group;
    if (last == plan_.waits.size()) return highest;
    return unless(build.op(Op::ule, {highest, build.i32(last)}), highest, [&] {
      return highest_over(build.i32(warp_count()), [&](Value warp) { return settle_warp(warp); });
    });
  }

  Value settle_warp(Value warp) {
    const Value first = for_warp(
        warp, [&](const Thread& thread) { return build.load(Type::i32, state_of(thread)); });
    return run_while_above(plan_.last_for_group, first, [&](Value state) {
      return switch_on_state(
          build, state, plan_.last_for_group + 1, static_cast<std::uint32_t>(plan_.waits.size()),
          build.i32(0), [&](std::uint32_t from) {
            return for_warp(warp, [&](const Thread& thread) { return resume(from, thread, {}); });
          });
    });
  }

  Value resume(std::uint32_t from, const Thread& thread, const Continuation::Restored& common) {
    const Wait& wait = plan_.waits[from - 1];
    const auto run = [&] { return record(thread, code_.resume(thread, wait, common)); };
    if (plan_.reach(wait) == Reach::all) return run();
    const Value state = build.load(Type::i32, state_of(thread));
    return unless(build.op(Op::ne, {state, build.i32(from)}), state, run);
  }

  Value record(const Thread& thread, Value state) {
    if (plan_.states) build.store(state_of(thread), state);
    return state;
  }

  Value state_of(const Thread& thread) {
    return item_address(build, plan_.states, thread.linear, state_bytes);
  }

  // --- Loops and branches, each of which gives a state -------------------------------------------

  Value for_group(auto&& body) {
    if (plan_.shape[0] % lanes_ != 0) {
      return highest_of_lanes(highest_over(build.i32(vector_count()),
                                           [&](Value vector) { return in_lanes(vector, body); }));
    }
    // A row that was unrolled would leave LLVM's vectoriser only the columns, which need gathers.
    const Attributes of_row{.unroll =
                                plan_.shape[0] == plan_.threads ? Unroll::at_will : Unroll::never};
    return highest_of_lanes(highest_over(build.i32(plan_.shape[2]), [&](Value z) {
      return highest_over(build.i32(plan_.shape[1]), [&](Value y) {
        return highest_over(
            build.i32(plan_.shape[0] / lanes_),
            [&](Value iteration) {
              const Value x = own_thread(iteration);
              return body(Thread{{x, y, z}, linear_index(build, plan_.shape, {x, y, z})});
            },
            of_row);
      });
    }));
  }

  Value for_warp(Value warp, auto&& body) {
    const std::uint32_t vectors_in_warp = warp_size_ / lanes_;
    const Value first = build.op(Op::mul, {warp, build.i32(vectors_in_warp)});
    Value count = build.i32(vectors_in_warp);
    if (vector_count() % vectors_in_warp != 0) {
      count = build.op(Op::umin, {count, build.op(Op::sub, {build.i32(vector_count()), first})});
    }
    return highest_of_lanes(highest_over(
        count, [&](Value vector) { return in_lanes(build.op(Op::add, {first, vector}), body); }));
  }

  Value in_lanes(Value vector, auto&& body) {
    const Value linear = own_thread(vector);
    const auto run = [&] { return body(thread_at(linear)); };
    if (plan_.threads % lanes_ == 0) return run();
    return unless(build.op(Op::ule, {build.i32(plan_.threads), linear}), build.i32(0), run);
  }

  /// Every vector has a lane 0, and without `states` each lane's is the same.
  Value highest_of_lanes(Value state) {
    if (lanes_ == 1) return state;
    for (std::uint32_t distance = 1; plan_.states && distance < lanes_; distance *= 2) {
      const Value other = build.op(Op::bit_xor, {lane(), build.i32(distance)});
      state = build.op(Op::umax, {state, build.op(Op::read_lane, {state, other})});
    }
    return build.op(Op::read_lane, {state, build.i32(0)});
  }

  std::uint32_t warp_count() const { return divide_rounding_up(plan_.threads, warp_size_); }
  std::uint32_t vector_count() const { return divide_rounding_up(plan_.threads, lanes_); }
  Value lane() { return build.append({Op::lane}, {Type::i32}).result(); }
  Value own_thread(Value vector) {
    if (lanes_ == 1) return vector;
    return build.op(Op::add, {build.op(Op::mul, {vector, build.i32(lanes_)}), lane()});
  }

  Thread thread_at(Value linear) {
    Thread thread{{build.i32(0), build.i32(0), build.i32(0)}, linear};
    Value rest = linear;
    unsigned axis = 0;
    for (std::uint32_t left = plan_.threads; left != plan_.shape[axis];
         left /= plan_.shape[axis++]) {
      thread.index[axis] = build.op(Op::urem, {rest, build.i32(plan_.shape[axis])});
      rest = build.op(Op::udiv, {rest, build.i32(plan_.shape[axis])});
    }
    thread.index[axis] = rest;
    return thread;
  }

  /// Runs `body(index)` for each index below `count`, which is not zero.
  Value highest_over(Value count, auto&& body, const Attributes& attributes = {}) {
    if (count == build.i32(1)) return body(build.i32(0));
    return build.loop({build.i32(0), build.i32(0)}, {Type::i32}, [&](const Instruction& loop) {
      build.function().instructions[loop.id].attributes = attributes;
      const Value index = loop.parameters()[0];
      Value highest = body(index);
      if (plan_.states) highest = build.op(Op::umax, {loop.parameters()[1], highest});
      const Value next = build.op(Op::add, {index, build.i32(1)}, {.no_signed_wrap = true});
      build.if_then(build.op(Op::ult, {next, count}), [&] { build.repeat(loop, {next, highest}); });
      build.exit(loop, {highest});
    })[0];
  }

  Value run_while_above(std::uint32_t limit, Value first, auto&& step) {
    return build.loop({first}, {Type::i32}, [&](const Instruction& loop) {
      const Value state = loop.parameters()[0];
      build.if_then(build.op(Op::ule, {state, build.i32(limit)}),
                    [&] { build.exit(loop, {state}); });
      build.repeat(loop, {step(state)});
    })[0];
  }

  Value unless(Value condition, Value unchanged, auto&& body) {
    return build.block({Type::i32}, [&](const Instruction& block) {
      build.if_then(condition, [&] { build.exit(block, {unchanged}); });
      build.exit(block, {body()});
    })[0];
  }

  OneThread code_;
  Builder& build;
  const Plan& plan_;
  std::uint32_t warp_size_;
  std::uint32_t lanes_;
};

}  // namespace

void lower_groups_to_loops(Module& module, std::uint32_t warp_size, std::uint32_t lanes,
                           std::uint32_t header_offset) {
  if (!module.group_size) return;
  add_waits_at_joins(module);
  const HeaderReader header(module, header_offset);
  const std::uint32_t first_added = module.variables.size();
  const Plan plan(module, *module.group_size);
  Function& entry = module.functions[module.entry];
  Function result = declaration_like(entry);
  Builder build(result);
  Scheduler(entry, build, plan, header, warp_size, lanes).emit();
  entry = std::move(result);
  for (const VariableId id : module.variables.handles()) {
    Space& space = module.variables[id].space;
    if (space == Space::shared || id.index >= first_added) {
      space = lanes == 1 ? Space::local : Space::shared;
    }
  }
}

}  // namespace kiln::passes
