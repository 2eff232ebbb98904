#pragma once

#include <cstdint>

#include "passes/runner.hpp"
#include "targets/common/kernel.hpp"
#include "targets/cuda/target.hpp"

namespace kiln::cuda {

struct Plan {
  std::uint32_t shared_bytes = 0;  ///< That each launch must ask for.
};
using Code = targets::CodeWith<Plan>;

/// Gives PTX.
Code compile(passes::Runner& runner, const targets::Kernel& kernel, const Target& target);

}  // namespace kiln::cuda
