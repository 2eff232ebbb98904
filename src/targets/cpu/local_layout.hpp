#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "ir/module.hpp"

namespace kiln::cpu {

/// A kernel runs on whichever thread launched it, whose stack may be small. So its local variables
/// get only so much stack, and the largest go in scratch memory that each thread is handed. Calls
/// never recurse, so each has a fixed place there.
struct LocalLayout {
  std::map<std::pair<ir::FunctionId, ir::VariableId>, std::uint64_t> scratch_offsets;
  std::uint64_t scratch_bytes = 0;
  std::uint32_t scratch_alignment = 1;
};

LocalLayout lay_out_locals(const ir::Module& module);

}  // namespace kiln::cpu
