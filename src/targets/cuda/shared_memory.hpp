// Where a kernel's shared variables go.
#pragma once

#include <cstdint>

#include "passes/pass.hpp"

namespace kiln::cuda {

/// Whether a shared variable is larger than PTX may declare, so that the launch must allocate it.
constexpr bool is_allocated_by_launch(const ir::Variable& variable) {
  return variable.space == ir::Space::shared && variable.size > std::uint64_t{48} * 1024;
}

/// Aligns shared variables for the widest access, where that needs no padding.
void align_shared_variables(ir::Module& module, std::uint32_t alignment);

/// Makes the shared variables parts of one, if there might be no room to declare them apart.
void pool_shared_variables(ir::Module& module);

/// The bytes that a launch of the lowered module must ask for.
std::uint32_t launch_shared_bytes(const ir::Module& module);

}  // namespace kiln::cuda

namespace kiln::passes {
KILN_PASS(cuda::align_shared_variables);
KILN_PASS(cuda::pool_shared_variables);
}  // namespace kiln::passes
