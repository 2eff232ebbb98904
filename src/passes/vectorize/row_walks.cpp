#include "passes/vectorize/row_walks.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "passes/analysis/memory_location.hpp"
#include "passes/counted_loop_rewriter.hpp"
#include "passes/vectorize/iteration_steps.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// In instructions, of which a batch has `lanes` copies. The second is for all of a function's.
constexpr std::size_t largest_loop = 64;
constexpr std::size_t most_growth = 3000;

/// How far into the expression for a loop's bound to look.
constexpr int search_depth = 8;

struct Walk {
  const Instruction* access;
  std::int64_t step;  ///< In bytes: the item's size, or minus that.
  std::vector<Assumption> assumptions;
};

struct Plan {
  CountedLoop counted;
  std::vector<Walk> walks;
};
using Plans = std::map<InstructionId, Plan>;

class Planner {
 public:
  Planner(const Module& module, FunctionId id, const LaneDivergence& divergence, unsigned lanes,
          std::optional<PointerRoots>& roots)
      : module_(module),
        id_(id),
        function_(module.functions[id]),
        facts_(divergence[id]),
        lanes_(lanes),
        roots_(roots) {}

  Plans run() {
    Plans plans;
    std::size_t growth = 0;
    function_.walk([&](const Instruction& loop) {
      if (loop.op != Op::loop || loop.attributes.unroll == Unroll::never || growth > most_growth)
        return;
      const std::size_t size = function_.size(loop.regions[0]);
      if (size > largest_loop) return;
      std::optional<CountedLoop> counted = as_counted_loop(function_, loop);
      if (!counted || is_ragged(loop, *counted)) return;
      std::vector<Walk> walks = find_walks(loop, *counted);
      if (walks.empty()) return;
      growth += size * lanes_;
      plans.emplace(loop.id, Plan{std::move(*counted), std::move(walks)});
    });
    return plans;
  }

 private:
  /// Whether each lane loads a bound of its own, as for a sparse matrix. Few batches would be full.
  bool is_ragged(const Instruction& loop, const CountedLoop& counted) const {
    return std::ranges::any_of(function_.definition(counted.test)->operands, [&](Value bound) {
      return is_invariant(function_, loop, bound) && !follows_from_lane(bound, search_depth);
    });
  }

  bool follows_from_lane(Value value, int depth) const {
    if (!facts_.progression(value).is_varying()) return true;
    const Instruction* definition = function_.definition(value);
    return depth > 0 && definition && is_pure(definition->op) &&
           std::ranges::all_of(definition->operands, [&](Value operand) {
             return follows_from_lane(operand, depth - 1);
           });
  }

  std::vector<Walk> find_walks(const Instruction& loop, const CountedLoop& counted) {
    std::vector<Walk> walks;
    for (const InstructionId id : loop.regions[0]) {
      const Instruction& access = function_.instructions[id];
      if (!is_plain_access(access)) continue;
      const std::uint32_t size = byte_size(function_.accessed_type(access));
      const Progression across = facts_.progression(access.operands[0]);
      if (function_.accessed_bytes(access) != size || is_together(across, size)) continue;
      if (!linear_) linear_.emplace(module_, function_);
      auto step = find_iteration_step(function_, *linear_, loop, counted, access.operands[0]);
      if (step && (step->amount == size || 0 - step->amount == size) && may_move(loop, access)) {
        walks.push_back(
            {&access, static_cast<std::int64_t>(step->amount), std::move(step->assumptions)});
      }
    }
    return walks;
  }

  /// Whether a load may move to the start of a batch, or a store to its end. The one conflict that
  /// allows it is an update in place: a load, and later in the iteration a store to that item.
  bool may_move(const Instruction& loop, const Instruction& access) {
    if (!roots_) roots_.emplace(module_);
    const MemoryLocation own = locate(module_, *roots_, id_, access);
    bool is_passed = false;
    bool is_free = true;
    function_.walk(loop.regions[0], [&](const Instruction& other) {
      is_passed |= other.id == access.id;
      if (!is_access(other.op) || other.id == access.id) return;
      if (access.op == Op::load && other.op == Op::load) return;
      const MemoryLocation theirs = locate(module_, *roots_, id_, other);
      const bool is_update = theirs.start == own.start && theirs.size == own.size &&
                             (is_passed ? access : other).op == Op::load;
      is_free &= is_update || !may_share_root(*own.roots, *theirs.roots);
    });
    return is_free;
  }

  const Module& module_;
  FunctionId id_;
  const Function& function_;
  const LaneDivergence::OfFunction& facts_;
  unsigned lanes_;
  std::optional<PointerRoots>& roots_;  ///< Most kernels need neither of these.
  std::optional<LinearSteps> linear_;
};

class Batcher final : public CountedLoopRewriter {
 public:
  Batcher(const Function& function, Builder& builder, const Plans& plans, unsigned lanes,
          bool is_entry)
      : CountedLoopRewriter(function, builder), plans_(plans), lanes_(lanes), is_entry_(is_entry) {}

 private:
  /// What a walk moves in one batch, in order of address.
  struct Items {
    const Walk* walk;
    Value pointer;
    Values values;
  };

  void rewrite(const Instruction& instruction) override {
    if (&instruction == ending_.repeat) {
      Values next = map(instruction.operands);
      next.push_back(ending_.done);
      build.repeat(*ending_.batches, std::move(next));
    } else if (const auto plan = plans_.find(instruction.id); plan != plans_.end()) {
      rewrite_loop(instruction, plan->second);
    } else if (const auto items = items_.find(instruction.id); items != items_.end()) {
      exchange_item(instruction, items->second);
    } else {
      copy(instruction);
    }
  }

  void rewrite_loop(const Instruction& loop, const Plan& plan) {
    bind(loop.results, build.block(source.types(loop.results), [&](const Instruction& whole) {
      bind(loop, whole);
      const Values rest = emit_batches(loop, plan);
      build.exit(whole, emit(loop, {Op::loop, rest, 0, {.unroll = Unroll::never}}).results);
    }));
  }

  /// Gives the parameters of the next iteration, unless it has ended the whole loop. A batch's
  /// addresses are the first iteration's plus a count that all lanes share.
  Values emit_batches(const Instruction& loop, const Plan& plan) {
    const Types types = source.types(loop.parameters());
    Values initial = map(loop.operands);
    return build.block(types, [&](const Instruction& block) {
      // A short row must not pay for what is hoisted out of the batches.
      bind(loop.parameters(), initial);
      build.if_then(build.logical_not(surely_repeats(plan.counted, lanes_ - 1)),
                    [&] { build.exit(block, initial); });
      bind(loop.parameters(), initial);
      for (const Walk& walk : plan.walks) {
        items_[walk.access->id] = {&walk, computed(loop, walk.access->operands[0]), {}};
      }
      initial.push_back(build.i64(0));
      build.exit(block, build.loop(initial, types, [&](const Instruction& batches) {
        emit_batch(loop, plan, batches);
      }));
      items_.clear();
    });
  }

  /// Emits the loop's arithmetic for `value`, from the parameters as they are bound.
  Value computed(const Instruction& loop, Value value) {
    const Instruction* definition = source.definition(value);
    if (definition && is_pure(definition->op) && !is_invariant(source, loop, value)) {
      for (const Value operand : definition->operands) computed(loop, operand);
      copy(*definition);
    }
    return map(value);
  }

  void emit_batch(const Instruction& loop, const Plan& plan, const Instruction& batches) {
    Values parameters = batches.parameters();
    const Value done = parameters.back();
    parameters.resize(parameters.size() - 1);
    bind(loop.parameters(), parameters);
    build.if_then(build.logical_not(has_whole_batch(loop, plan)),
                  [&] { build.exit(batches, parameters); });

    for (auto& [id, items] : items_) start_batch(items, done);
    const Region& body = loop.regions[0];
    const Region work(body.begin(), body.end() - 2);
    for (iteration_ = 0; iteration_ < lanes_; ++iteration_) {
      bind(loop.parameters(), iteration_ == 0 ? parameters : map(plan.counted.repeat->operands));
      rewrite_region(work);
    }
    for (auto& [id, items] : items_) {
      if (items.walk->access->op == Op::store) access_all(items);
    }

    ending_ = {plan.counted.repeat, &batches, build.op(Op::add, {done, build.i64(lanes_)})};
    rewrite_region({body.end() - 2, body.end()});
    ending_ = {};
  }

  /// Whether the walks keep their steps through a batch, and the loop goes on to its last
  /// iteration.
  Value has_whole_batch(const Instruction& loop, const Plan& plan) {
    Value holds = build.boolean(true);
    for (const Walk& walk : plan.walks) {
      for (const auto& [value, step, limit] : walk.assumptions) {
        const Value first = computed(loop, value);
        const Type type = build.type(first);
        const Value span = build.constant(type, std::int64_t{step} * (lanes_ - 1));
        for (const Value end : {first, build.op(Op::add, {first, span})}) {
          holds =
              build.op(Op::bit_and, {holds, build.op(Op::ule, {end, build.constant(type, limit)})});
        }
      }
    }
    return build.op(Op::bit_and, {in_all_lanes(holds), surely_repeats(plan.counted, lanes_ - 1)});
  }

  /// Lanes that decide together stay in step, and need no masks. Only the entry can take a vote.
  Value in_all_lanes(Value condition) {
    if (!is_entry_ || build.function().constant(condition)) return condition;
    const Value against = build.op(Op::ballot, {build.logical_not(condition)});
    return build.op(Op::eq, {against, build.i64(0)});
  }

  void start_batch(Items& items, Value done) {
    const std::int64_t step = items.walk->step;
    const Value lowest = step > 0 ? done : build.op(Op::add, {done, build.i64(lanes_ - 1)});
    items.pointer =
        build.op(Op::offset, {items.pointer, build.op(Op::mul, {lowest, build.i64(step)})});
    items.values = items.walk->access->op == Op::load ? access_all(items) : Values(lanes_, Value{});
  }

  Values access_all(const Items& items) {
    const Instruction& access = *items.walk->access;
    Instruction all{access.op, {items.pointer}, 0, access.attributes};
    all.operands.insert(all.operands.end(), items.values.begin(), items.values.end());
    const Types types(access.op == Op::load ? lanes_ : 0, source.accessed_type(access));
    return build.append(std::move(all), types).results;
  }

  void exchange_item(const Instruction& access, Items& items) {
    Value& item = items.values[items.walk->step > 0 ? iteration_ : lanes_ - 1 - iteration_];
    if (access.op == Op::load) return bind(access.result(), item);
    item = map(access.operands[1]);
  }

  const Plans& plans_;
  unsigned lanes_;
  bool is_entry_;
  std::map<InstructionId, Items> items_;  ///< Of the batch that is being emitted, by access.
  unsigned iteration_ = 0;

  /// While the last iteration of a batch ends, its `repeat` starts the next batch.
  struct {
    const Instruction* repeat = nullptr;
    const Instruction* batches = nullptr;
    Value done{};
  } ending_;
};

}  // namespace

bool batch_row_walks(Module& module, const LaneDivergence& divergence, unsigned lanes) {
  std::optional<PointerRoots> roots;
  bool changed = false;
  for (const FunctionId id : module.functions.handles()) {
    const Plans plans = Planner(module, id, divergence, lanes, roots).run();
    if (plans.empty()) continue;
    rewrite_function<Batcher>(module.functions[id], plans, lanes, id == module.entry);
    changed = true;
  }
  return changed;
}

}  // namespace kiln::passes
