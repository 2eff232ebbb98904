// The registers of a function's values, and the steps for operations that only compute.
#pragma once

#include "targets/cpu/direct/arithmetic.hpp"

namespace kiln::cpu::direct {

/// Whether a value takes both Halves.
constexpr bool is_wide(ir::Type type) { return is_vector(type) && bit_width(type) == 64; }
constexpr int count_of_halves(ir::Type type) { return is_wide(type) ? 2 : 1; }

/// What one register of such a value holds.
ir::Type held_type(ir::Type type);

class ValueSelector {
 public:
  ValueSelector(const ir::Function& function, Routine& routine, Layout& layout,
                const Processor& processor)
      : arithmetic(routine, layout, processor),
        function_(function),
        routine_(routine),
        layout_(layout),
        held_(function.values),
        wide_masks_(function.values) {}

  Halves of(ir::Value value);
  Item single(ir::Value value) { return of(value)[0]; }
  /// For an operation on 64-bit lanes. A mask or a shift's count is widened, and a scalar is in
  /// both.
  Halves beside_wide(ir::Value value);

  void bind(ir::Value value, const Halves& halves) { held_[value] = halves; }
  /// Gives it registers that nothing has set yet.
  const Halves& declare(ir::Value value);

  void compute(const ir::Instruction& instruction);

  /// Comes at each label, since other paths may have stored another vector for `extract`.
  void forget_stored_vector() { stored_ = no_register; }

  Arithmetic arithmetic;

 private:
  Halves computed(const ir::Instruction& instruction);
  Halves by_halves(const ir::Instruction& instruction, ir::Type half_type);
  Halves broadcast(ir::Value scalar, ir::Type type);
  Item extract(ir::Value vector, unsigned lane);
  Halves insert(ir::Value vector, unsigned lane, ir::Value scalar);

  const ir::Function& function_;
  Routine& routine_;
  Layout& layout_;
  Table<ir::ValueInfo, Halves> held_;
  Table<ir::ValueInfo, Halves> wide_masks_;  ///< What a comparison of 64-bit lanes gave at first.
  std::optional<std::int64_t> lanes_in_frame_;
  Register stored_ = no_register;  ///< The vector that is there.
};

}  // namespace kiln::cpu::direct
