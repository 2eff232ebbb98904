#include "targets/cpu/direct/arithmetic.hpp"

#include <cmath>

#include "passes/analysis/speculation.hpp"
#include "support/bits.hpp"

namespace kiln::cpu::direct {

using namespace ir;

bool computes_on_vectors(Op op, Type result, Type last_operand) {
  const auto is_long = [](Type type) { return element_of(type) == Type::i64; };
  switch (op) {
    case Op::count_ones:
    case Op::leading_zeros:
    case Op::trailing_zeros: return false;
    case Op::signed_to_float:
    case Op::unsigned_to_float: return !is_long(last_operand);
    case Op::float_to_signed:
    case Op::float_to_unsigned:
    case Op::umul_high: return !is_long(result);
    default: return !passes::is_integer_division(op) || !is_long(result);
  }
}

Item Arithmetic::add(Virtual value) {
  routine_.virtuals.push_back(value);
  return {static_cast<Register>(routine_.virtuals.size() - 1), value.type};
}

Item Arithmetic::fresh(Type type) { return add({type}); }

Item Arithmetic::append(Step step) {
  const Item result = fresh(step.type);
  step.out = result.place;
  routine_.steps.push_back(step);
  return result;
}

Item Arithmetic::constant(Type type, std::uint64_t bits) {
  if (is_in_vector_register(type)) return table(type, [&](unsigned /*lane*/) { return bits; });
  return add({type, true, static_cast<std::int64_t>(bits & low_bits(bit_width(type)))});
}

Item Arithmetic::number(Type type, double value) {
  return constant(type, Constant::of_float(element_of(type), value).bits);
}

Item Arithmetic::native(Op code, Type type, Item a, Item b, Item c) {
  return append({.kind = Kind::compute,
                 .op = code,
                 .type = type,
                 .from = a.type,
                 .in = {a.place, b.place, c.place}});
}

Item Arithmetic::apply(Op code, Item a, Item b) { return compute(code, a.type, std::array{a, b}); }

Item Arithmetic::compute(Op op, Type type, std::span<const Item> in,
                         std::optional<Constant> known) {
  const Item a = in[0];
  const Item b = in.size() > 1 ? in[1] : Item();
  if (op >= Op::eq && op <= Op::fle) return compare(op, a, b);
  switch (op) {
    case Op::mul: return multiply(a, b);
    case Op::umul_high: return high_product(a, b);
    case Op::smul_wide:
    case Op::umul_wide: {
      if (is_vector(type)) break;
      const Op extension = op == Op::smul_wide ? Op::sext : Op::zext;
      const Item left = native(extension, type, a);
      return native(Op::mul, type, left, native(extension, type, b));
    }
    case Op::sdiv:
    case Op::udiv:
    case Op::srem:
    case Op::urem: return divide(op, a, b);
    case Op::smin:
    case Op::smax:
    case Op::umin:
    case Op::umax: {
      if (is_vector(type) && element_of(type) == Type::i32) break;
      const Item less = compare(op == Op::smin || op == Op::smax ? Op::slt : Op::ult, a, b);
      return op == Op::smin || op == Op::umin ? select(less, a, b) : select(less, b, a);
    }
    case Op::shl:
    case Op::lshr:
    case Op::ashr:
      return known ? shift(op, a, static_cast<unsigned>(known->bits)) : shift(op, a, b);
    case Op::funnel_shl: return funnel(a, b, in[2], known);
    case Op::mad:
    case Op::fma: return multiply_and_add(a, b, in[2]);
    case Op::fneg: {
      const Item result = native(Op::bit_xor, type, a, top_bit(a));
      negations_[result.place] = a;
      return result;
    }
    case Op::bit_xor: {
      const Item result = native(op, type, a, b);
      const bool is_mask = known && element_of(known->type) == Type::boolean && known->bits == 1;
      if (is_mask && is_vector(type)) inversions_[result.place] = a;
      return result;
    }
    case Op::bit_and:
      for (const auto& [first, second] : {std::pair(a, b), std::pair(b, a)}) {
        const auto inverse = inversions_.find(first.place);
        if (inverse == inversions_.end()) continue;
        const Item result = native(op, type, inverse->second, second);
        routine_.steps.back().is_negated = true;
        return result;
      }
      break;
    case Op::fabs: return native(Op::bit_and, type, a, like(a, low_bits(bit_width(type) - 1)));
    case Op::copysign: {
      const Item size = compute(Op::fabs, type, in);
      return native(Op::bit_or, type, size, native(Op::bit_and, type, b, top_bit(b)));
    }
    case Op::fmin:
    case Op::fmax: {
      const Item unless_nan = native(op, type, a, b);
      if (known && !std::isnan(Constant{element_of(type), known->bits}.as_double()))
        return unless_nan;
      return select(compare(Op::feq, b, b), unless_nan, a);
    }
    case Op::rcp_approx: return native(Op::fdiv, type, number(type, 1), a);
    case Op::rsqrt_approx:
      return native(Op::fdiv, type, number(type, 1), native(Op::sqrt, type, a));
    case Op::select: return select(a, b, in[2]);
    case Op::unsigned_to_float: return from_unsigned(type, a);
    case Op::float_to_unsigned: return to_unsigned(type, a);
    case Op::low_word:
    case Op::bitcast:
    case Op::within:
    case Op::to_space: return reinterpret(type, a);
    case Op::offset: return native(Op::add, type, a, b);
    case Op::permute: {
      if (!processor_.has_neon) break;
      const Item lane = native(Op::bit_and, b.type, b, like(b, lanes_of(type) - 1));
      const Item first_byte = native(Op::mul, b.type, lane, like(b, 0x0404'0404));
      return native(op, type, a, native(Op::add, b.type, first_byte, like(b, 0x0302'0100)));
    }
    case Op::mask_bits: {
      if (!processor_.has_neon) break;
      const Item bits = table(a.type, [](unsigned lane) { return 1U << lane; });
      return native(op, type, native(Op::bit_and, a.type, a, bits));
    }
    default: break;
  }
  return native(op, type, a, b);
}

Item Arithmetic::multiply_and_add(Item a, Item b, Item c) {
  std::int64_t signs = 0;
  const auto plain = [&](Item item, Signs sign) {
    const auto found = negations_.find(item.place);
    if (found == negations_.end()) return item.place;
    signs ^= sign;
    return found->second.place;
  };
  const std::array in{plain(a, negative_product), plain(b, negative_product),
                      plain(c, negative_addend)};
  return append({.kind = Kind::compute,
                 .op = Op::fma,
                 .type = a.type,
                 .from = a.type,
                 .in = in,
                 .number = signs});
}

Item Arithmetic::reinterpret(Type type, Item value) {
  if (is_in_vector_register(type) == is_in_vector_register(value.type)) return {value.place, type};
  return native(Op::bitcast, type, value);
}

Item Arithmetic::broadcast(Item scalar, unsigned lanes) {
  return native(Op::broadcast, with_lanes(scalar.type, lanes), scalar);
}

Item Arithmetic::select(Item condition, Item yes, Item no) {
  if (is_vector(yes.type) && !is_vector(condition.type))
    condition = broadcast(negated(condition), bytes_of(yes.type) / byte_size(Type::i32));
  return native(Op::select, yes.type, condition, yes, no);
}

Item Arithmetic::inverted(Item truth) { return apply(Op::bit_xor, truth, like(truth, UINT64_MAX)); }

Item Arithmetic::compare(Op code, Item a, Item b) {
  if (!is_vector(a.type)) return native(code, Type::i32, a, b);
  switch (code) {
    case Op::ne: return inverted(compare(Op::eq, a, b));
    case Op::fne: return inverted(compare(Op::feq, a, b));
    case Op::sle: return inverted(compare(Op::slt, b, a));
    case Op::ule: return inverted(compare(Op::ult, b, a));
    case Op::ult: {
      const Item left = apply(Op::bit_xor, a, top_bit(a));
      return compare(Op::slt, left, apply(Op::bit_xor, b, top_bit(b)));
    }
    default: return native(code, a.as(integer_like(a.type)).type, a, b);
  }
}

Item Arithmetic::shift(Op code, Item value, Item count) {
  if (is_vector(value.type) && !is_vector(count.type)) {
    const bool is_wide = bit_width(value.type) == 64;
    count = broadcast(is_wide ? native(Op::zext, Type::i64, count) : count, lanes_of(value.type));
  }
  if (code != Op::ashr || !is_vector(value.type) || bit_width(value.type) == 32)
    return native(code, value.type, value, count);
  const Item sign = shift(Op::lshr, top_bit(value), count);
  return apply(Op::sub, apply(Op::bit_xor, shift(Op::lshr, value, count), sign), sign);
}

Item Arithmetic::shift(Op code, Item value, unsigned count) {
  count %= bit_width(value.type);
  if (count == 0) return value;
  if (!is_vector(value.type)) return native(code, value.type, value, constant(Type::i32, count));
  if (code == Op::ashr && bit_width(value.type) == 64) {
    const Item sign = like(value, std::uint64_t{1} << (63 - count));
    return apply(Op::sub, apply(Op::bit_xor, shift(Op::lshr, value, count), sign), sign);
  }
  return append({.kind = Kind::compute,
                 .op = code,
                 .type = value.type,
                 .from = value.type,
                 .in = {value.place, no_register, no_register},
                 .number = count});
}

/// Unless the count is known, the low word moves in two steps: one of 32 bits is not defined.
Item Arithmetic::funnel(Item high, Item low, Item count, std::optional<Constant> known) {
  if (known) {
    const auto up = static_cast<unsigned>(known->bits % 32);
    if (up == 0) return high;
    const Item kept = shift(Op::shl, high, up);
    return apply(Op::bit_or, kept, shift(Op::lshr, low, 32 - up));
  }
  const Item up = apply(Op::bit_and, count, like(count, 31));
  const Item down = apply(Op::bit_xor, up, like(up, 31));
  const Item kept = shift(Op::shl, high, up);
  return apply(Op::bit_or, kept, shift(Op::lshr, shift(Op::lshr, low, 1U), down));
}

Item Arithmetic::multiply(Item a, Item b) {
  if (!is_vector(a.type) || bit_width(a.type) == 32) return native(Op::mul, a.type, a, b);
  const Item first = apply(Op::umul_wide, shift(Op::lshr, a, 32U), b);
  const Item second = apply(Op::umul_wide, a, shift(Op::lshr, b, 32U));
  const Item upper = shift(Op::shl, apply(Op::add, first, second), 32U);
  return apply(Op::add, apply(Op::umul_wide, a, b), upper);
}

Halves Arithmetic::wide_product(Op op, Item a, Item b) {
  const Halves left = widen(Op::zext, Type::i64, a);
  const Halves right = widen(Op::zext, Type::i64, b);
  return {native(op, left[0].type, left[0], right[0]), native(op, left[0].type, left[1], right[1])};
}

Item Arithmetic::high_product(Item a, Item b) {
  if (a.type == Type::i64) return native(Op::umul_high, a.type, a, b);
  if (a.type == Type::i32)
    return shift(Op::lshr, compute(Op::umul_wide, Type::i64, std::array{a, b}), 32U).as(Type::i32);
  const Halves whole = wide_product(Op::umul_wide, a, b);
  return narrow(Op::low_word, Type::i32,
                {shift(Op::lshr, whole[0], 32U), shift(Op::lshr, whole[1], 32U)});
}

/// No quotient of two i32 is so near a whole number that a double rounds to that.
Item Arithmetic::divide(Op op, Item a, Item b) {
  const bool is_signed = op == Op::sdiv || op == Op::srem;
  Item quotient;
  if (is_vector(a.type)) {
    const Op conversion = is_signed ? Op::signed_to_float : Op::unsigned_to_float;
    const Halves top = widen(conversion, Type::f64, a);
    const Halves bottom = widen(conversion, Type::f64, b);
    quotient = narrow(is_signed ? Op::float_to_signed : Op::float_to_unsigned, Type::i32,
                      {apply(Op::fdiv, top[0], bottom[0]), apply(Op::fdiv, top[1], bottom[1])});
  } else {
    quotient = native(is_signed ? Op::sdiv : Op::udiv, a.type, a, b);
  }
  return op == Op::sdiv || op == Op::udiv ? quotient : apply(Op::sub, a, multiply(quotient, b));
}

Item Arithmetic::from_unsigned(Type type, Item integer) {
  const auto converted = [&](Item value) { return native(Op::signed_to_float, type, value); };
  if (integer.type == Type::i32) return converted(native(Op::zext, Type::i64, integer));
  if (is_vector(type)) {
    const Item upper = converted(shift(Op::lshr, integer, 16U));
    const Item lower = converted(apply(Op::bit_and, integer, like(integer, 0xFFFF)));
    return native(Op::fma, type, upper, number(type, 0x1p16), lower);
  }
  // The bit that halving drops still decides how it rounds.
  const Item dropped = apply(Op::bit_and, integer, like(integer, 1));
  const Item half = converted(apply(Op::bit_or, shift(Op::lshr, integer, 1U), dropped));
  const Item twice = apply(Op::fadd, half, half);
  const Item plain = converted(integer);
  return select(compare(Op::slt, integer, like(integer, 0)), twice, plain);
}

Item Arithmetic::to_unsigned(Type type, Item real) {
  if (type == Type::i32) return native(Op::float_to_signed, Type::i64, real).as(Type::i32);
  const Item middle = number(real.type, std::ldexp(1.0, static_cast<int>(bit_width(type)) - 1));
  const Item small = native(Op::float_to_signed, type, real);
  const Item excess = native(Op::float_to_signed, type, apply(Op::fsub, real, middle));
  const Item large = apply(Op::bit_xor, excess, top_bit(excess));
  return select(compare(Op::flt, real, middle), small, large);
}

Halves Arithmetic::widen(Op op, Type element, Item vector) {
  const Type type = with_lanes(element, lanes_of(vector.type) / 2);
  const bool is_unsigned = op == Op::unsigned_to_float;
  if (is_unsigned) vector = apply(Op::bit_xor, vector, top_bit(vector));
  Halves halves;
  for (int half = 0; half < 2; ++half) {
    halves[half] = append({.kind = Kind::widen,
                           .op = is_unsigned ? Op::signed_to_float : op,
                           .type = type,
                           .from = vector.type,
                           .in = {vector.place, no_register, no_register},
                           .number = half});
    if (is_unsigned) halves[half] = apply(Op::fadd, halves[half], number(type, 0x1p31));
  }
  return halves;
}

Item Arithmetic::narrow(Op op, Type element, const Halves& halves) {
  const Type from = halves[0].type;
  if (op == Op::float_to_unsigned) {
    const auto centred = [&](Item half) {
      return apply(Op::fsub, native(Op::trunc, from, half), number(from, 0x1p31));
    };
    const Item result =
        narrow(Op::float_to_signed, element, {centred(halves[0]), centred(halves[1])});
    return apply(Op::bit_xor, result, top_bit(result));
  }
  return append({.kind = Kind::narrow,
                 .op = op,
                 .type = with_lanes(element, 2 * lanes_of(from)),
                 .from = from,
                 .in = {halves[0].place, halves[1].place, no_register}});
}

}  // namespace kiln::cpu::direct
