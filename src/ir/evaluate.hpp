#pragma once

#include <optional>
#include <span>

#include "ir/function.hpp"

namespace kiln::ir {

/// The result of an operation on constants, for every operation that depends on its operands alone.
/// Pointers are taken as their bits. Where ops.def leaves a choice, `mad` fuses and an unspecified
/// result is zero.
std::optional<Constant> evaluate(Op op, Type result_type, std::span<const Constant> operands);

/// The same where no operand is a float. The run time needs no more, and so a page has no libm.
std::optional<Constant> evaluate_on_integers(Op op, Type result_type,
                                             std::span<const Constant> operands);

}  // namespace kiln::ir
