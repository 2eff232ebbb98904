#pragma once

#include <string>
#include <string_view>

#include "ir/module.hpp"
#include "runtime/backend.hpp"
#include "targets/cuda/target.hpp"

namespace kiln::cuda {

/// What a kernel is called in its PTX, and so in a profiler.
std::string entry_symbol(std::string_view kernel_name);

/// Expects a module that the pipeline has lowered.
std::string print_ptx(const ir::Module& module, std::string_view entry,
                      const runtime::GroupShape& group, Target target);

}  // namespace kiln::cuda
