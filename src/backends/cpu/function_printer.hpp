#pragma once

#include "backends/cpu/local_layout.hpp"
#include "backends/cpu/metadata.hpp"
#include "ir/module.hpp"
#include "support/code_writer.hpp"

namespace kiln::cpu {

/// Prints a function's definition, with the attributes #0. The entry becomes the RowFunction.
void print_function(CodeWriter& out, const ir::Module& module, ir::FunctionId function,
                    const LocalLayout& locals, Metadata& metadata);

}  // namespace kiln::cpu
