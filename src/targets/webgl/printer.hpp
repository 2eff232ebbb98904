#pragma once

#include <string>

#include "ir/module.hpp"
#include "targets/shader/memory_layout.hpp"
#include "targets/webgl/plan.hpp"
#include "targets/webgl/target.hpp"

namespace kiln::webgl {

/// The module gathers or scatters, and `layout` is its own.
std::string print_glsl(const ir::Module& module, const shader::MemoryLayout& layout,
                       const Plan& plan, const Target& target);

}  // namespace kiln::webgl
