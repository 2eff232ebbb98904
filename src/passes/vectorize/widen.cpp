// A mask says which lanes are active, and no code runs while it is empty, bar a little arithmetic.
// So what is uniform needs no mask, and a jump that all active lanes take stays a jump.
//
// A landing that gathers has a mask of the lanes that wait there, and their values. A jump to it
// adds the active lanes to those, and control moves on to the innermost place where others may be
// waiting. What waits travels through the constructs in between as their results and parameters.
#include "passes/vectorize/widen.hpp"

#include <algorithm>
#include <map>

#include "passes/analysis/memory_location.hpp"
#include "passes/analysis/speculation.hpp"
#include "passes/vectorize/arithmetic.hpp"
#include "passes/vectorize/effects.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// Up to this much arithmetic costs less than asking whether any lane needs it.
constexpr std::size_t most_speculated = 10;

/// Of a function's instructions, for lanes that are all active.
constexpr std::size_t most_copied = 300;

class Widener {
 public:
  Widener(const Module& module, FunctionId id, const LaneDivergence& divergence, Builder& builder,
          unsigned lanes)
      : source_(module.functions[id]),
        divergence_(divergence),
        facts_(divergence[id]),
        build(builder),
        out(module, builder, lanes),
        values_(source_.values),
        mask_(out.mask_of(true)) {}

  void run(bool is_entry) {
    Function& function = build.function();
    function.name = source_.name;
    function.noinline = source_.noinline;
    function.result_types = packed_types(facts_.end(), source_.result_types);
    for (const Type type : packed_types(facts_.start(), source_.types(source_.parameters))) {
      function.add_parameter(type);
    }
    bind(source_.parameters, function.parameters);
    if (!is_entry) mask_ = function.add_parameter(build.type(mask_));
    build.ret(
        reach(facts_.end(), source_.result_types, [&] { emit_block(facts_.end(), source_.body); }));
  }

 private:
  /// A landing whose scope is being emitted.
  struct Open {
    const Instruction* target = nullptr;  ///< What a jump to it, or the last lane's, names.
    Types types;                          ///< Of the packed values that it receives.
    Values waiting;                       ///< If it gathers: those values, and then the mask.
  };

  // --- Values ------------------------------------------------------------------------------------

  Lanes lanes_of(Value value) {
    const auto constant = source_.constant(value);
    return constant ? Lanes{{}, build.function().intern(*constant)} : values_[value];
  }

  Types packed_types(const LaneLanding& landing, Types types) const {
    for (std::size_t index = 0; index < types.size(); ++index) {
      types[index] = out.packed_type(types[index], landing.passed[index].fact().progression);
    }
    return types;
  }

  Values pack(const LaneLanding& landing, Values values) {
    for (std::size_t index = 0; index < values.size(); ++index) {
      values[index] = out.pack(lanes_of(values[index]), landing.passed[index].fact().progression);
    }
    return values;
  }

  void bind(const Values& values, const Values& packed) {
    for (std::size_t index = 0; index < values.size(); ++index) {
      values_[values[index]] = out.unpack(packed[index], facts_.progression(values[index]));
    }
  }

  // --- What waits --------------------------------------------------------------------------------

  /// Whether lanes may leave the landing's scope while others stay.
  static bool loses_lanes(const LaneLanding& landing) {
    return std::ranges::any_of(landing.beyond, &LaneLanding::gathers);
  }

  /// Adds to `own` what the landing's scope can change: what waits beyond it.
  Values with_outer(const LaneLanding& landing, Values own) {
    for (const LaneLanding* outer : landing.beyond) {
      const Values& waiting = open_[outer].waiting;
      own.insert(own.end(), waiting.begin(), waiting.end());
    }
    return own;
  }

  /// The reverse.
  Values without_outer(const LaneLanding& landing, Values all) {
    for (auto outer = landing.beyond.rbegin(); outer != landing.beyond.rend(); ++outer) {
      Values& waiting = open_[*outer].waiting;
      std::copy(all.end() - std::ssize(waiting), all.end(), waiting.begin());
      all.resize(all.size() - waiting.size());
    }
    return all;
  }

  /// The operands of a real jump, which takes the active lanes to the landing.
  Values with_lanes(const LaneLanding& landing, Values packed) {
    if (loses_lanes(landing)) packed.push_back(mask_);
    return with_outer(landing, std::move(packed));
  }

  /// The reverse.
  Values without_lanes(const LaneLanding& landing, const Values& all) {
    Values packed = without_outer(landing, all);
    if (loses_lanes(landing)) mask_ = packed.back();
    return packed;
  }

  void wait_at(const Instruction& jump) {
    const LaneLanding& landing = facts_.landing_of(jump);
    const Values packed = pack(landing, jump.operands);
    Values& waiting = open_[&landing].waiting;
    const bool is_first = waiting.back() == out.mask_of(false);
    for (std::size_t index = 0; index < packed.size(); ++index) {
      const bool blends = landing.passed[index].is_mixed && !is_first;
      waiting[index] = blends ? out.select(mask_, packed[index], waiting[index]) : packed[index];
    }
    waiting.back() = out.fold(Op::bit_or, mask_, waiting.back());
  }

  /// Ends the region, now that no lane is active.
  void move_on() {
    const Open& open = open_[innermost_];
    build.exit(*open.target, with_outer(*innermost_, open.waiting));
  }

  void move_on_if_empty() {
    build.if_then(out.is_empty(mask_), [&] { move_on(); });
  }

  // --- Constructs --------------------------------------------------------------------------------

  /// Emits a landing's scope with `emit_scope`, and gives the packed values that it receives. The
  /// lanes that reach it are then active, and there may be none.
  Values reach(const LaneLanding& landing, const Types& types, auto&& emit_scope) {
    Open& open = open_[&landing];
    open.types = packed_types(landing, types);
    if (landing.gathers) {
      open.waiting = build.zeros(open.types);
      open.waiting.push_back(out.mask_of(false));
    }
    const Value entered = mask_;
    emit_scope();
    mask_ = entered;
    if (!landing.gathers) return without_lanes(landing, open.target->results);
    if (loses_lanes(landing)) mask_ = open.waiting.back();
    return {open.waiting.begin(), open.waiting.end() - 1};
  }

  /// Emits a construct that ends at the landing. `fill(construct, index)` emits each region.
  void emit_ending_at(const LaneLanding& landing, Instruction draft, auto&& fill) {
    Open& open = open_[&landing];
    const Values before = landing.gathers ? with_outer(landing, open.waiting)
                                          : with_lanes(landing, build.zeros(open.types));
    const Instruction& construct = build.append(std::move(draft), build.function().types(before));
    open.target = &construct;
    const LaneLanding* outer = innermost_;
    if (landing.gathers) innermost_ = &landing;
    const Value entered = mask_;
    const auto resume = [&](const Values& state) {
      const Values own = without_outer(landing, state);
      if (landing.gathers) open.waiting = own;
    };
    for (std::size_t index = 0; index < construct.regions.size(); ++index) {
      mask_ = entered;
      resume(before);
      out.in_region(construct, index, [&] { fill(construct, index); });
    }
    resume(construct.results);
    innermost_ = outer;
  }

  void emit_block(const LaneLanding& landing, const Region& region) {
    emit_ending_at(landing, {Op::block},
                   [&](const Instruction&, std::size_t) { emit_region(region); });
  }

  void emit_construct(const Instruction& construct) {
    const LaneLanding& end = facts_.end_of(construct.id);
    bind(construct.results, reach(end, source_.types(construct.results), [&] {
           if (construct.op == Op::block) return emit_block(end, construct.regions[0]);
           if (construct.op == Op::loop) return emit_loop(construct, end);
           const Lanes selector = lanes_of(construct.operands[0]);
           if (!selector.progression.is_uniform())
             return emit_each_side(construct, end, out.vector_of(selector));
           emit_ending_at(
               end, construct.with_operands({selector.base}),
               [&](const Instruction&, std::size_t side) { emit_region(construct.regions[side]); });
         }));
  }

  void emit_loop(const Instruction& loop, const LaneLanding& end) {
    const LaneLanding& iteration = facts_.iteration_of(loop.id);
    Instruction draft{Op::loop, with_lanes(iteration, pack(iteration, loop.operands)), 0,
                      loop.attributes};
    emit_ending_at(end, std::move(draft), [&](const Instruction& emitted, std::size_t) {
      bind(loop.parameters(), without_lanes(iteration, emitted.parameters()));
      open_[&iteration].target = &emitted;
      if (!iteration.gathers) return emit_region(loop.regions[0]);
      const Values next = reach(iteration, source_.types(loop.parameters()),
                                [&] { emit_block(iteration, loop.regions[0]); });
      if (loses_lanes(iteration)) move_on_if_empty();
      build.repeat(emitted, with_lanes(iteration, next));
    });
  }

  void emit_each_side(const Instruction& branch, const LaneLanding& end, Value selector) {
    const bool was_full = is_full();
    Value rest = mask_;
    for (std::size_t side = 0; side + 1 < branch.regions.size(); ++side) {
      const Value chosen = lanes_for_side(branch, side, selector);
      mask_ = out.fold(Op::bit_and, chosen, rest);
      emit_side(end, branch.regions[side], was_full);
      rest = out.fold(Op::bit_and, out.fold(Op::bit_xor, chosen, out.mask_of(true)), rest);
    }
    mask_ = rest;
    emit_side(end, branch.regions.back(), was_full);
  }

  Value lanes_for_side(const Instruction& branch, std::size_t side, Value selector) {
    if (branch.op == Op::if_else) return selector;
    Value chosen = out.mask_of(false);
    for (const Case& entry : branch.cases) {
      if (entry.region != side) continue;
      const Value matches = out.compare(Op::eq, selector, out.broadcast(build.i32(entry.value)));
      chosen = out.fold(Op::bit_or, matches, chosen);
    }
    return chosen;
  }

  void emit_side(const LaneLanding& end, const Region& side, bool was_full) {
    if (source_.instructions[side.front()].op == Op::unreachable) return;
    if (needs_no_lanes(side)) {
      for (std::size_t at = 0; at + 1 < side.size(); ++at) emit(source_.instructions[side[at]]);
      return wait_at(source_.instructions[side.back()]);
    }
    emit_ending_at(end, {Op::block}, [&](const Instruction&, std::size_t) {
      test_mask(side, was_full);
      emit_region(side);
    });
  }

  /// Whether the rest of a region is a little arithmetic and a wait, which an empty mask can run.
  bool needs_no_lanes(std::span<const InstructionId> rest) const {
    const Instruction& last = source_.instructions[rest.back()];
    if (last.op == Op::unreachable || !facts_.landing_of(last).gathers) return false;
    return rest.size() <= most_speculated &&
           std::all_of(rest.begin(), rest.end() - 1,
                       [&](InstructionId id) { return is_cheap(source_.instructions[id].op); });
  }

  bool is_full() { return mask_ == out.mask_of(true); }

  /// Lanes that may part often do not, so the rest of a region gets a copy with no masks.
  void test_mask(std::span<const InstructionId> rest, bool was_full) {
    if (was_full && affords_copy(rest)) {
      const Value mask = std::exchange(mask_, out.mask_of(true));
      const Values waiting = with_outer(*innermost_, open_[innermost_].waiting);
      const Instruction& branch = build.append({Op::if_else, {out.is_full(mask)}});
      out.in_region(branch, 0, [&] { emit_region(rest); });
      out.in_region(branch, 1, [&] { build.exit(branch); });
      open_[innermost_].waiting = without_outer(*innermost_, waiting);
      mask_ = mask;
    }
    move_on_if_empty();
  }

  /// Only accesses gain from it.
  bool affords_copy(std::span<const InstructionId> rest) {
    std::size_t size = 0;
    bool gains = false;
    source_.walk({rest.begin(), rest.end()}, [&](const Instruction& instruction) {
      ++size;
      if (!is_plain_access(instruction)) return;
      gains |= facts_.progression(instruction.operands[0]).stride != 0;
    });
    if (!gains || size > copies_left_) return false;
    copies_left_ -= size;
    return true;
  }

  // --- Instructions ------------------------------------------------------------------------------

  void emit_region(std::span<const InstructionId> region) {
    for (std::size_t at = 0; at < region.size(); ++at) {
      const bool was_full = is_full();
      emit(source_.instructions[region[at]]);
      const LaneLanding& end = facts_.end_of(region[at]);
      const std::span rest = region.subspan(at + 1);
      if (end.gathers && loses_lanes(end) && !needs_no_lanes(rest)) test_mask(rest, was_full);
    }
  }

  void emit(const Instruction& instruction) {
    if (is_construct(instruction.op)) return emit_construct(instruction);
    if (is_jump(instruction.op) || instruction.op == Op::ret) return emit_jump(instruction);
    if (instruction.op == Op::unreachable) return void(build.append({Op::unreachable}));
    if (instruction.op == Op::call) return emit_call(instruction);

    std::vector<Lanes> operands;
    for (const Value operand : instruction.operands) operands.push_back(lanes_of(operand));
    if (!is_pure(instruction.op)) return emit_effect_of(instruction, operands);
    const Value result = instruction.result();
    values_[result] =
        emit_arithmetic(out, instruction, source_.type(result), facts_[result], operands);
  }

  void emit_effect_of(const Instruction& instruction, const std::vector<Lanes>& operands) {
    const Type type = is_access(instruction.op) ? source_.accessed_type(instruction) : Type::i32;
    const std::vector<Lanes> results = emit_effect(out, instruction, type, operands, mask_);
    for (std::size_t index = 0; index < instruction.results.size(); ++index) {
      values_[instruction.results[index]] = results[index];
    }
  }

  void emit_jump(const Instruction& jump) {
    const LaneLanding& landing = facts_.landing_of(jump);
    if (landing.gathers) {
      wait_at(jump);
      return move_on();
    }
    build.append({jump.op == Op::repeat ? Op::repeat : Op::exit,
                  with_lanes(landing, pack(landing, jump.operands)),
                  open_[&landing].target->id.index});
  }

  void emit_call(const Instruction& call) {
    const LaneDivergence::OfFunction& callee = divergence_[call.callee()];
    Values arguments = pack(callee.start(), call.operands);
    arguments.push_back(mask_);
    bind(call.results, build.call(call.callee(), std::move(arguments),
                                  packed_types(callee.end(), source_.types(call.results))));
  }

  const Function& source_;
  const LaneDivergence& divergence_;
  const LaneDivergence::OfFunction& facts_;
  Builder& build;
  LaneBuilder out;
  Table<ValueInfo, Lanes> values_;
  Value mask_;
  std::size_t copies_left_ = most_copied;
  std::map<const LaneLanding*, Open> open_;
  const LaneLanding* innermost_ = nullptr;  ///< Of those that gather.
};

}  // namespace

void widen_to_lanes(Module& module, const LaneDivergence& divergence, unsigned lanes) {
  for (const FunctionId id : module.functions.handles()) {
    Function result;
    Builder build(result);
    Widener(module, id, divergence, build, lanes).run(id == module.entry);
    module.functions[id] = std::move(result);
  }
}

}  // namespace kiln::passes
