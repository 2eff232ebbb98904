#pragma once

#include <cstdint>

#include "passes/pass.hpp"

namespace kiln::passes {

/// For a back end that splits a launch of groups along y and z. On those axes, `group_index` then
/// counts from the header's origin, and `group_count` is the header's extent.
void count_groups_from_origin(ir::Module& module, std::uint32_t header_offset);
KILN_PASS(count_groups_from_origin);

}  // namespace kiln::passes
