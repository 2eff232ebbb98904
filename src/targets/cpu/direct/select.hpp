#pragma once

#include "targets/cpu/direct/assembler.hpp"
#include "targets/cpu/direct/layout.hpp"

namespace kiln::cpu::direct {

/// Expects what `generate` does.
Routine select_steps(const ir::Module& module, ir::FunctionId function, Layout& layout,
                     const Processor& processor);

}  // namespace kiln::cpu::direct
