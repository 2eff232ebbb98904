#pragma once

#include <string_view>

#include "support/code_writer.hpp"
#include "targets/shader/memory_layout.hpp"
#include "targets/webgl/plan.hpp"

namespace kiln::webgl {

std::string_view spell(ir::Type type);

void print_body(const ir::Module& module, ir::FunctionId function,
                const shader::MemoryLayout& layout, const Plan& plan, CodeWriter& out);

}  // namespace kiln::webgl
