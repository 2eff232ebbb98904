// Arithmetic of a kernel's that the host can do before a launch.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "ir/op.hpp"
#include "ir/type.hpp"

namespace kiln {

/// One integer or bool. Its operands are earlier formulas, by their numbers.
struct Formula {
  using Number = std::uint32_t;

  /// A `load` reads `width` bytes of the arguments at the offset `immediate`. The operations that
  /// place a thread have their axis there. Any other operation with no operands is a constant.
  ir::Op op = ir::Op::bitcast;
  ir::Type type = ir::Type::i64;
  std::uint8_t width = 0;
  std::uint8_t operand_count = 0;
  std::array<Number, 3> operands{};
  std::uint64_t immediate = 0;

  auto operator<=>(const Formula&) const = default;
};

/// Each formula has a row of values, with a column for each thread that is being tried.
struct FormulaTable {
  std::uint64_t* bits;
  std::size_t stride;  ///< From one row to the next.
  std::size_t columns;

  std::uint64_t* operator[](std::size_t formula) const { return bits + formula * stride; }
};

/// Fills the row of a formula that does not place a thread, from the earlier rows.
void evaluate(std::span<const Formula> formulas, std::size_t number, const FormulaTable& table,
              const void* arguments);

}  // namespace kiln
