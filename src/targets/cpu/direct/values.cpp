#include "targets/cpu/direct/values.hpp"

namespace kiln::cpu::direct {

using namespace ir;

Type held_type(Type type) {
  const Type element = element_of(type);
  const Type held = element == Type::boolean ? Type::i32
                    : element == Type::ptr   ? Type::i64
                                             : element;
  return with_lanes(held, lanes_of(type) / count_of_halves(type));
}

Halves ValueSelector::of(Value value) {
  const std::optional<Constant> constant = function_.constant(value);
  if (!constant || held_[value][0].place != no_register) return held_[value];
  const bool is_mask = is_vector(constant->type) && element_of(constant->type) == Type::boolean;
  const Item item =
      arithmetic.constant(held_type(constant->type), is_mask ? -constant->bits : constant->bits);
  return held_[value] = {item, item};
}

Halves ValueSelector::beside_wide(Value value) {
  const Type type = function_.type(value);
  if (is_wide(type)) return of(value);
  if (!is_vector(type)) return {single(value), single(value)};
  if (wide_masks_[value][0].place != no_register) return wide_masks_[value];
  return arithmetic.widen(Op::sext, Type::i64, single(value));
}

const Halves& ValueSelector::declare(Value value) {
  const Type type = function_.type(value);
  for (int half = 0; half < count_of_halves(type); ++half)
    held_[value][half] = arithmetic.fresh(held_type(type));
  return held_[value];
}

void ValueSelector::compute(const Instruction& instruction) {
  bind(instruction.result(), computed(instruction));
}

Halves ValueSelector::computed(const Instruction& instruction) {
  const Op op = instruction.op;
  const Values& in = instruction.operands;
  const Type type = function_.type(instruction.result());
  const auto lane = [&] { return static_cast<unsigned>(function_.values[in[1]].bits); };
  switch (op) {
    case Op::lane_numbers: return {arithmetic.table(type, [](unsigned each) { return each; })};
    case Op::broadcast: return broadcast(in[0], type);
    case Op::extract: return {extract(in[0], lane())};
    case Op::insert: return insert(in[0], lane(), in[2]);
    default: break;
  }

  const Type element = element_of(held_type(type));
  const bool is_from_wide = is_wide(function_.type(in[op == Op::select ? 1 : 0]));
  if (is_wide(type) && is_from_wide) return by_halves(instruction, held_type(type));
  if (is_wide(type) && in.size() == 2)
    return arithmetic.wide_product(op, single(in[0]), single(in[1]));
  if (is_wide(type)) return arithmetic.widen(op, element, single(in[0]));
  if (is_from_wide && in.size() == 1) return {arithmetic.narrow(op, element, of(in[0]))};
  if (is_from_wide) {
    const Halves& masks = wide_masks_[instruction.result()] = by_halves(instruction, type);
    return {arithmetic.narrow(Op::low_word, Type::i32, masks)};
  }
  std::array<Item, 3> items;
  for (std::size_t index = 0; index < in.size(); ++index) items[index] = single(in[index]);
  return {arithmetic.compute(op, held_type(type), {items.data(), in.size()},
                             function_.constant(in.back()))};
}

Halves ValueSelector::by_halves(const Instruction& instruction, Type half_type) {
  const Values& in = instruction.operands;
  std::array<std::array<Item, 3>, 2> items;
  for (std::size_t index = 0; index < in.size(); ++index) {
    const Halves both = beside_wide(in[index]);
    for (int half = 0; half < 2; ++half) items[half][index] = both[half];
  }
  Halves results;
  for (int half = 0; half < 2; ++half) {
    results[half] = arithmetic.compute(instruction.op, half_type, {items[half].data(), in.size()},
                                       function_.constant(in.back()));
  }
  return results;
}

Halves ValueSelector::broadcast(Value scalar, Type type) {
  const bool is_bool = function_.type(scalar) == Type::boolean;
  const Item item = arithmetic.broadcast(
      is_bool ? arithmetic.negated(single(scalar)) : single(scalar), lanes_of(held_type(type)));
  return {item, item};
}

/// Through memory, since code that takes one lane mostly goes on to the others.
Item ValueSelector::extract(Value vector, unsigned lane) {
  const Type type = held_type(function_.type(vector));
  const Item half = of(vector)[lane / lanes_of(type)];
  if (!lanes_in_frame_)
    lanes_in_frame_ = layout_.add_to_frame(Layout::widest_vector, Layout::widest_vector);
  if (std::exchange(stored_, half.place) != half.place) {
    routine_.steps.push_back({.kind = Kind::store,
                              .type = type,
                              .in = {no_register, half.place, no_register},
                              .number = *lanes_in_frame_,
                              .base = Base::frame});
  }
  const Item scalar = arithmetic.append(
      {.kind = Kind::load,
       .type = element_of(type),
       .number = *lanes_in_frame_ + std::int64_t{lane % lanes_of(type)} * byte_size(type),
       .base = Base::frame});
  const bool is_bool = element_of(function_.type(vector)) == Type::boolean;
  return is_bool ? arithmetic.negated(scalar) : scalar;
}

Halves ValueSelector::insert(Value vector, unsigned lane, Value scalar) {
  const Type type = function_.type(vector);
  Halves halves = of(vector);
  const unsigned lanes = lanes_of(halves[0].type);
  Item& half = halves[lane / lanes];
  const Item is_that_lane = arithmetic.table(
      half.type, [&](unsigned each) { return each == lane % lanes ? UINT64_MAX : 0; });
  half = arithmetic.select(is_that_lane, broadcast(scalar, type)[0], half);
  return halves;
}

}  // namespace kiln::cpu::direct
