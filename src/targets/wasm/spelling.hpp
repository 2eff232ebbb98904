// How the types, constants and simple operations of kiln IR read in WebAssembly's text form.
#pragma once

#include <string>
#include <string_view>

#include "ir/function.hpp"

namespace kiln::wasm {

/// A bool is an i32 that is 0 or 1, and a pointer is an i32 too. In a vector, true is all ones.
std::string_view type_name(ir::Type type);

/// How instructions name the type, which for a v128 is by its lanes.
std::string_view shape_name(ir::Type type);

/// A vector of 64-bit numbers takes two v128, the lower lanes first.
unsigned parts_of(ir::Type type);

/// Of each part.
std::string literal(ir::Constant constant);

/// The expression for a pure operation, or for one part of it. Empty if WebAssembly has none.
///
///   {0} to {2}  the inputs          {3}, {4}  the shapes of the first input and of the result
///   {5}         "low" or "high"     {6}       the first input, with that half in its low lanes
std::string_view pattern(ir::Op op, ir::Type result, ir::Type first, ir::Type last);

/// The lanes of a shuffle that makes one vector from the results of a pattern for two parts.
std::string_view joining_lanes(ir::Op op);

/// What follows the type in the instruction's name.
std::string_view atomic_name(const ir::Instruction& atomic);

}  // namespace kiln::wasm
