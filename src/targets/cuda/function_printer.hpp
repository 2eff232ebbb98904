#pragma once

#include "ir/module.hpp"
#include "support/code_writer.hpp"
#include "targets/cuda/target.hpp"

namespace kiln::cuda {

/// The line that opens a function other than the entry.
void print_signature(CodeWriter& out, const ir::Module& module, ir::FunctionId function);

/// A function's registers, local variables and instructions, in braces.
void print_body(CodeWriter& out, const ir::Module& module, ir::FunctionId function,
                const Target& target);

}  // namespace kiln::cuda
