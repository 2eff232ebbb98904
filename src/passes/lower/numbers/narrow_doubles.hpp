// These trade a double's digits and range for speed. A double that is only copied keeps its bits.
//
// A call of the builtin NAME goes to the form that each function names, if `library` has it. Other
// calls, and the rarer operations, still work on f64. So do builtins that are linked already.
#pragma once

#include <array>
#include <string_view>

#include "passes/pass.hpp"

namespace kiln::passes {

/// Computes with an f32 in place of each f64, and calls NAMEf.
void narrow_doubles_to_floats(ir::Module& module, const ir::Module& library);
KILN_PASS(narrow_doubles_to_floats, .undoes = {linked});

/// Computes with the sum of two f32, and calls NAME_pair. An operation is the builtin with its name
/// after `pair_prefix`.
void narrow_doubles_to_pairs(ir::Module& module, const ir::Module& library);
KILN_PASS(narrow_doubles_to_pairs, .undoes = {linked});

inline constexpr std::string_view pair_prefix = "kiln_pair_";

/// Between a pair and a double's bits.
inline constexpr std::string_view pair_from_bits = "kiln_pair_from_bits";
inline constexpr std::string_view pair_to_bits = "kiln_pair_to_bits";

/// The conversions are those to and from i32.
inline constexpr std::array pair_operations{ir::Op::fadd,
                                            ir::Op::fsub,
                                            ir::Op::fmul,
                                            ir::Op::fdiv,
                                            ir::Op::sqrt,
                                            ir::Op::fneg,
                                            ir::Op::fabs,
                                            ir::Op::fmin,
                                            ir::Op::fmax,
                                            ir::Op::floor,
                                            ir::Op::ceil,
                                            ir::Op::trunc,
                                            ir::Op::feq,
                                            ir::Op::fne,
                                            ir::Op::flt,
                                            ir::Op::fle,
                                            ir::Op::signed_to_float,
                                            ir::Op::float_to_signed};

}  // namespace kiln::passes
