#include "image/formula.hpp"

#include <algorithm>
#include <cstring>

#include "ir/evaluate.hpp"
#include "support/bits.hpp"

namespace kiln {
namespace {

using Bits = std::uint64_t;
using ir::Op;

Bits leaf_value(const Formula& formula, const void* arguments) {
  if (formula.op != Op::load) return formula.immediate;
  Bits value = 0;
  std::memcpy(&value, static_cast<const std::byte*>(arguments) + formula.immediate, formula.width);
  return value;
}

}  // namespace

void evaluate(std::span<const Formula> formulas, std::size_t number, const FormulaTable& table,
              const void* arguments) {
  const Formula& formula = formulas[number];
  const Bits mask = low_bits(bit_width(formula.type));
  Bits* const results = table[number];
  if (formula.operand_count == 0) {
    std::fill_n(results, table.columns, leaf_value(formula, arguments) & mask);
    return;
  }
  const Bits* const a = table[formula.operands[0]];
  const Bits* const b = table[formula.operands[formula.operand_count > 1 ? 1 : 0]];
  const Bits sign = Bits{1} << (bit_width(formulas[formula.operands[0]].type) - 1);
  const auto each = [&, columns = table.columns](auto compute) {
    for (std::size_t at = 0; at < columns; ++at) results[at] = compute(at) & mask;
  };
  // A launch waits for this, so the operations that indices are made of get loops of their own.
  switch (formula.op) {
    case Op::add: return each([&](std::size_t at) { return a[at] + b[at]; });
    case Op::sub: return each([&](std::size_t at) { return a[at] - b[at]; });
    case Op::mul: return each([&](std::size_t at) { return a[at] * b[at]; });
    case Op::bit_and: return each([&](std::size_t at) { return a[at] & b[at]; });
    case Op::bit_or: return each([&](std::size_t at) { return a[at] | b[at]; });
    case Op::bit_xor: return each([&](std::size_t at) { return a[at] ^ b[at]; });
    case Op::sext: return each([&](std::size_t at) { return (a[at] ^ sign) - sign; });
    case Op::ult: return each([&](std::size_t at) -> Bits { return a[at] < b[at] ? 1 : 0; });
    case Op::slt:
      return each([&](std::size_t at) -> Bits { return (a[at] ^ sign) < (b[at] ^ sign) ? 1 : 0; });
    default: break;
  }
  each([&](std::size_t at) {
    std::array<ir::Constant, 3> operands{};
    for (std::size_t index = 0; index < formula.operand_count; ++index) {
      const Formula::Number operand = formula.operands[index];
      operands[index] = {formulas[operand].type, table[operand][at]};
    }
    return ir::evaluate_on_integers(formula.op, formula.type,
                                    {operands.data(), formula.operand_count})
        .value_or(ir::Constant{})
        .bits;
  });
}

}  // namespace kiln
