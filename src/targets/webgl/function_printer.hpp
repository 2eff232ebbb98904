#pragma once

#include <string_view>

#include "support/code_writer.hpp"
#include "targets/webgl/printer.hpp"

namespace kiln::webgl {

std::string_view spell(ir::Type type);

/// Expects the parts of kernel_parts.hpp that the function needs to come before it.
void print_body(const PrintedKernel& printed, ir::FunctionId function, CodeWriter& out);

}  // namespace kiln::webgl
