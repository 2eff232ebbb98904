#pragma once

#include "ir/module.hpp"
#include "support/code_writer.hpp"
#include "targets/cpu/local_layout.hpp"
#include "targets/cpu/metadata.hpp"

namespace kiln::cpu {

/// Prints a function's definition, with the attributes #0. The entry becomes the RowFunction.
void print_function(CodeWriter& out, const ir::Module& module, ir::FunctionId function,
                    const LocalLayout& locals, Metadata& metadata);

}  // namespace kiln::cpu
