#pragma once

#include <string>
#include <string_view>

namespace kiln::wasm {

/// The binary form of a module's text, so that what a user reads is what runs. It takes the part of
/// the text format that the printer writes:
///
///   (module
///     (import "kiln" "memory" (memory 1 65536 shared))
///     (func $twice (export "run") (param i32) (result i32) (local f32 v128)
///       (local.get 0) if $label
///         (return (i32.add (local.get 0) (local.get 0)))
///       end
///       unreachable))
///
/// Locals have numbers, and a function comes before its callers. Anything else is an InternalError.
std::string assemble(std::string_view text);

}  // namespace kiln::wasm
