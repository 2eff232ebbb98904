#pragma once

#include <string>
#include <string_view>

#include "ir/module.hpp"
#include "targets/common/kernel.hpp"
#include "targets/cuda/target.hpp"

namespace kiln::cuda {

/// What a kernel is called in its PTX, and so in a profiler.
std::string entry_symbol(std::string_view kernel_name);

/// What the driver's compiler may count on.
struct ThreadLimits {
  targets::GroupShape group;
  std::uint32_t registers = 0;  ///< If not zero, it need not make do with fewer for each thread.
};

std::string print_ptx(const ir::Module& module, std::string_view entry, const ThreadLimits& limits,
                      const Target& target);

}  // namespace kiln::cuda
