#include "targets/cpu/direct/select.hpp"

#include <ranges>

#include "support/format.hpp"
#include "support/internal_error.hpp"
#include "targets/cpu/direct/values.hpp"

namespace kiln::cpu::direct {
namespace {

using namespace ir;

struct Address {
  Base base;
  std::int64_t offset;
  Register start = no_register;

  Step for_step(Kind kind, Type type, std::int64_t further = 0) const {
    return {.kind = kind,
            .type = type,
            .in = {start, no_register, no_register},
            .number = offset + further,
            .base = base};
  }
};

class Selector {
 public:
  Selector(const Module& module, FunctionId id, Layout& layout, const Processor& processor)
      : module_(module),
        id_(id),
        function_(module.functions[id]),
        layout_(layout),
        values_(function_, routine_, layout, processor),
        labels_(function_.instructions),
        end_(layout.add_label()) {}

  Routine run() {
    ensure(!function_.is_declaration(), "every builtin is linked");
    load_from_frame(function_.parameters, layout_.of(id_).parameters);
    select(function_.body);
    bind(end_);
    return std::move(routine_);
  }

 private:
  struct Labels {
    std::int64_t start, end;
  };

  void add(const Step& step) { routine_.steps.push_back(step); }

  void select(const Region& region) {
    for (const InstructionId id : region) select(function_.instructions[id]);
  }

  void select(const Instruction& instruction) {
    switch (instruction.op) {
      case Op::address: return select_address(instruction);
      case Op::load:
      case Op::store:
      case Op::load_lanes:
      case Op::store_lanes: return select_access(instruction);
      case Op::atomic:
      case Op::compare_exchange: return select_atomic(instruction);
      case Op::fence: return select_fence(instruction.attributes);
      case Op::call: return select_call(instruction);
      case Op::block:
      case Op::if_else:
      case Op::loop: return select_construct(instruction);
      case Op::exit:
      case Op::repeat: {
        const Labels& labels = labels_[instruction.target()];
        pass(instruction.operands, function_.receivers(instruction));
        return jump(instruction.op == Op::exit ? labels.end : labels.start);
      }
      case Op::ret:
        store_to_frame(instruction.operands, layout_.of(id_).results);
        return jump(end_);
      case Op::unreachable: return add({.kind = Kind::stop});
      default:
        if (is_pure(instruction.op)) return values_.compute(instruction);
        throw InternalError(format("`{}` is not lowered", name(instruction.op)));
    }
  }

  // --- Memory ------------------------------------------------------------------------------------

  Address address_of(VariableId variable) {
    const bool is_constant = module_.variables[variable].space == Space::constant;
    return {is_constant ? Base::data : Base::frame, layout_.place_of(id_, variable)};
  }

  bool is_arguments(const Instruction& address) const {
    return module_.variables[address.variable()].space == Space::arguments;
  }

  void select_address(const Instruction& address) {
    const Step step = is_arguments(address)
                          ? Address{Base::frame, 0}.for_step(Kind::load, Type::i64)
                          : address_of(address.variable()).for_step(Kind::address, Type::i64);
    values_.bind(address.result(), {values_.arithmetic.append(step)});
  }

  /// With the constant offsets that an instruction can add by itself.
  Address address_of(Value pointer) {
    constexpr std::int64_t farthest = 1 << 24;
    std::int64_t offset = 0;
    while (const Instruction* origin = function_.definition(pointer)) {
      if (origin->op == Op::address && !is_arguments(*origin)) {
        const Address start = address_of(origin->variable());
        return {start.base, start.offset + offset};
      }
      if (origin->op == Op::offset) {
        const std::optional<Constant> step = function_.constant(origin->operands[1]);
        if (!step || step->bits + offset + farthest > 2 * farthest) break;
        offset += step->as_signed();
      } else if (origin->op != Op::within && origin->op != Op::to_space) {
        break;
      }
      pointer = origin->operands[0];
    }
    return {Base::first_input, offset, values_.single(pointer).place};
  }

  /// Returns the bytes that it has moved.
  std::int64_t move(Kind kind, Value value, const Address& address, const Attributes& facts = {},
                    Value mask = {}) {
    const Type type = function_.type(value);
    const Type held = held_type(type);
    Halves halves = kind == Kind::store ? values_.of(value) : Halves();
    const Halves masks = !mask           ? Halves()
                         : is_wide(type) ? values_.beside_wide(mask)
                                         : values_.of(mask);
    std::int64_t bytes = 0;
    for (int half = 0; half < count_of_halves(type); ++half) {
      Step step = address.for_step(kind, held, bytes);
      step.in[1] = halves[half].place;
      step.in[2] = masks[half].place;
      step.width = facts.width;
      step.has_effect = facts.is_volatile;
      if (kind == Kind::load) {
        halves[half] = values_.arithmetic.append(step);
      } else {
        add(step);
      }
      bytes += bytes_of(held);
    }
    if (kind == Kind::load) values_.bind(value, halves);
    return bytes;
  }

  void select_access(const Instruction& access) {
    const bool is_load = access.op == Op::load || access.op == Op::load_lanes;
    const bool has_mask = is_lanes_access(access.op);
    const Value mask =
        has_mask && function_.values[access.operands[1]].bits == 0 ? access.operands[1] : Value();
    const Values items =
        is_load ? Values(access.results)
                : Values(access.operands.begin() + (has_mask ? 2 : 1), access.operands.end());
    Address address = address_of(access.operands[0]);
    for (const Value item : items)
      address.offset +=
          move(is_load ? Kind::load : Kind::store, item, address, access.attributes, mask);
  }

  void load_from_frame(const Values& values, const std::vector<std::int64_t>& places) {
    for (std::size_t index = 0; index < values.size(); ++index)
      move(Kind::load, values[index], {Base::frame, places[index]});
  }

  void store_to_frame(const Values& values, const std::vector<std::int64_t>& places) {
    for (std::size_t index = 0; index < values.size(); ++index)
      move(Kind::store, values[index], {Base::frame, places[index]});
  }

  void select_atomic(const Instruction& atomic) {
    const Values& in = atomic.operands;
    const Type type = held_type(function_.type(atomic.result()));
    const auto as = [&](Type wanted, Item item) {
      return values_.arithmetic.compute(Op::bitcast, wanted, std::array{item});
    };
    const bool compares = atomic.op == Op::compare_exchange;
    const Item old = values_.arithmetic.append(
        {.kind = Kind::atomic,
         .op = atomic.op,
         .type = integer_like(type),
         .in = {compares ? values_.single(in[1]).place : no_register, values_.single(in[0]).place,
                as(integer_like(type), values_.single(in.back())).place},
         .number = atomic.immediate,
         .has_effect = true});
    values_.bind(atomic.result(), {as(type, old)});
  }

  /// A group's threads share one of the host's.
  void select_fence(const Attributes& fence) {
    if (fence.order != Order::relaxed && fence.scope == Scope::device)
      add({.kind = Kind::fence, .number = static_cast<std::int64_t>(fence.order)});
  }

  // --- Control -----------------------------------------------------------------------------------

  void select_call(const Instruction& call) {
    const Layout::OfFunction& callee = layout_.of(call.callee());
    store_to_frame(call.operands, callee.parameters);
    add({.kind = Kind::call, .number = callee.label});
    load_from_frame(call.results, callee.results);
  }

  void jump(std::int64_t label) { add({.kind = Kind::jump, .number = label}); }

  void bind(std::int64_t label, const Values& receivers = {}) {
    add({.kind = Kind::label, .number = label});
    values_.forget_stored_vector();
    for (const Value value : receivers) {
      for (const Item& half : values_.of(value)) {
        if (half.place != no_register)
          add({.kind = Kind::receive, .type = half.type, .out = half.place});
      }
    }
  }

  void pass(const Values& values, const Values& receivers) {
    for (std::size_t index = 0; index < values.size(); ++index) {
      const Halves from = values_.of(values[index]);
      const Halves to = values_.of(receivers[index]);
      for (int half = 0; half < count_of_halves(function_.type(values[index])); ++half) {
        add({.kind = Kind::pass,
             .type = to[half].type,
             .out = to[half].place,
             .in = {from[half].place, no_register, no_register}});
      }
    }
  }

  /// It repeats a comparison that is just before it, whose own step is then mostly dead.
  void branch_unless(const Instruction& branch, std::int64_t label) {
    const Item condition = values_.single(branch.operands[0]);
    Step step{.kind = Kind::branch,
              .op = Op::ne,
              .from = Type::i32,
              .in = {condition.place, values_.arithmetic.like(condition, 0).place, no_register},
              .number = label,
              .is_negated = true};
    constexpr std::size_t most_between = 8;
    for (const Step& earlier :
         routine_.steps | std::views::reverse | std::views::take(most_between)) {
      if (earlier.kind == Kind::label) break;
      if (earlier.out != condition.place || earlier.op < Op::eq || earlier.op > Op::fle) continue;
      step.op = earlier.op;
      step.from = earlier.from;
      step.in = earlier.in;
    }
    add(step);
  }

  void select_construct(const Instruction& construct) {
    const auto [start, end] = labels_[construct.id] = {layout_.add_label(), layout_.add_label()};
    for (const Value result : construct.results) values_.declare(result);
    if (construct.op == Op::if_else) {
      branch_unless(construct, start);
      select(construct.regions[0]);
      bind(start);
      select(construct.regions[1]);
    } else if (construct.op == Op::loop) {
      for (const Value parameter : construct.parameters()) values_.declare(parameter);
      pass(construct.operands, construct.parameters());
      jump(start);
      const std::size_t loop = routine_.loops.size();
      routine_.loops.push_back({static_cast<std::uint32_t>(routine_.steps.size()), 0});
      bind(start, construct.parameters());
      select(construct.regions[0]);
      routine_.loops[loop].end = static_cast<std::uint32_t>(routine_.steps.size());
    } else {
      select(construct.regions[0]);
    }
    bind(end, construct.results);
  }

  const Module& module_;
  FunctionId id_;
  const Function& function_;
  Layout& layout_;
  Routine routine_;
  ValueSelector values_;
  Table<Instruction, Labels> labels_;
  std::int64_t end_;
};

}  // namespace

Routine select_steps(const Module& module, FunctionId function, Layout& layout,
                     const Processor& processor) {
  return Selector(module, function, layout, processor).run();
}

}  // namespace kiln::cpu::direct
