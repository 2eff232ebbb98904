#pragma once

#include <cstdint>

#include "passes/runner.hpp"
#include "targets/common/kernel.hpp"
#include "targets/cpu/direct/generate.hpp"
#include "targets/cpu/target.hpp"

namespace kiln::cpu {

struct Plan {
  // See Pacer.
  std::uint32_t grain = 1;
  std::uint32_t step = 1;
  // See LocalLayout. For direct code, they are its frame's.
  std::uint64_t scratch_bytes = 0;
  std::uint32_t scratch_alignment = 1;
  direct::MachineCode machine_code{};  ///< If the target is direct.
};
using Code = targets::CodeWith<Plan>;

/// Gives LLVM IR, as text. Direct code has kiln's own IR for its source, only to be read.
Code compile(passes::Runner& runner, const targets::Kernel& kernel, const Target& target);

}  // namespace kiln::cpu
