#pragma once

#include "ir/module.hpp"
#include "support/code_writer.hpp"
#include "targets/shader/memory_layout.hpp"

namespace kiln::webgpu {

/// Whether its words are atomic<u32>, which every access to them must then be.
bool is_atomic(const ir::Module& module, const shader::MemoryLayout& layout,
               ir::VariableId variable);

/// Expects the module's variables to be declared under their names, but for `arguments` and
/// `constants`, and the entry to have `thread`, `group`, `groups` and `lane` as it needs them.
void print_body(const ir::Module& module, ir::FunctionId function,
                const shader::MemoryLayout& layout, CodeWriter& out);

}  // namespace kiln::webgpu
