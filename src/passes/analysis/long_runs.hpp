// Finds the runs of operations that shared_operations.hpp tells of.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/module.hpp"

namespace kiln::passes {

/// Of one instruction, in a module whose builtins are not linked. Zero if it is short.
std::uint64_t emulated_size(const ir::Module& module, const ir::Function& function,
                            const ir::Instruction& instruction);

/// Whether it gives one number from up to three, and does nothing else.
bool only_computes(const ir::Module& module, const ir::Function& function,
                   const ir::Instruction& instruction);

/// Consecutive instructions of a region, which may as well run in the order of these three lists.
struct Run {
  ir::Region before{};
  ir::Region steps{};  ///< Each `only_computes`.
  ir::Region after{};
};

/// Cuts a region into as few as it can.
std::vector<Run> cut_into_runs(const ir::Module& module, const ir::Function& function,
                               const ir::Region& region);

}  // namespace kiln::passes
