// Appends the steps for operations on values that fit one register.
#pragma once

#include <span>
#include <unordered_map>

#include "ir/function.hpp"
#include "targets/cpu/direct/assembler.hpp"
#include "targets/cpu/direct/layout.hpp"

namespace kiln::cpu::direct {

/// A Virtual, as some type of its size.
struct Item {
  Register place = no_register;
  ir::Type type = ir::Type::i64;

  Item as(ir::Type element) const { return {place, with_lanes(element, lanes_of(type))}; }
};

/// A vector of 64-bit lanes takes two registers. Anything else leaves the second empty.
using Halves = std::array<Item, 2>;

/// For VectorTarget.
bool computes_on_vectors(ir::Op op, ir::Type result, ir::Type last_operand);

class Arithmetic {
 public:
  Arithmetic(Routine& routine, Layout& layout, const Processor& processor)
      : routine_(routine), layout_(layout), processor_(processor) {}

  Item fresh(ir::Type type);
  /// Gives the step an output of its type.
  Item append(Step step);

  /// With those bits in each lane.
  Item constant(ir::Type type, std::uint64_t bits);
  /// With `bits(lane)`.
  Item table(ir::Type type, const auto& bits) {
    std::string bytes;
    for (unsigned byte = 0; byte < std::max(bytes_of(type), 8U); ++byte)
      bytes += static_cast<char>(bits(byte / byte_size(type)) >> byte % byte_size(type) * 8);
    return add({type, true, layout_.add_to_data(bytes)});
  }

  /// Any operation that keeps the width of lanes, and any on scalars. A comparison of vectors gives
  /// integers of that width. `known` is the last operand, if it is a constant.
  Item compute(ir::Op op, ir::Type type, std::span<const Item> in,
               std::optional<ir::Constant> known = {});

  /// Operations on vectors that change the width of their lanes, or go through wider ones.
  Halves widen(ir::Op op, ir::Type element, Item vector);
  Item narrow(ir::Op op, ir::Type element, const Halves& halves);
  Halves wide_product(ir::Op op, Item a, Item b);
  Item divide(ir::Op op, Item a, Item b);

  Item apply(ir::Op code, Item a, Item b);
  Item select(Item condition, Item yes, Item no);
  Item broadcast(Item scalar, unsigned lanes);
  Item negated(Item integer) { return apply(ir::Op::sub, like(integer, 0), integer); }
  Item like(Item model, std::uint64_t bits) { return constant(model.type, bits); }

 private:
  Item add(Virtual value);
  Item native(ir::Op code, ir::Type type, Item a, Item b = {}, Item c = {});
  Item number(ir::Type type, double value);
  Item top_bit(Item model) { return like(model, std::uint64_t{1} << (bit_width(model.type) - 1)); }
  Item inverted(Item truth);

  Item compare(ir::Op code, Item a, Item b);
  Item shift(ir::Op code, Item value, Item count);
  Item shift(ir::Op code, Item value, unsigned count);
  Item multiply(Item a, Item b);
  Item high_product(Item a, Item b);
  Item funnel(Item high, Item low, Item count, std::optional<ir::Constant> known);
  Item from_unsigned(ir::Type type, Item integer);
  Item to_unsigned(ir::Type type, Item real);
  Item multiply_and_add(Item a, Item b, Item c);
  Item reinterpret(ir::Type type, Item value);

  Routine& routine_;
  Layout& layout_;
  const Processor& processor_;
  /// What some values are the opposite of, for instructions that can flip an input themselves.
  std::unordered_map<Register, Item> negations_, inversions_;
};

}  // namespace kiln::cpu::direct
