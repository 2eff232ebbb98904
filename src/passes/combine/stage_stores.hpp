#pragma once

#include <cstdint>

#include "passes/group_shape.hpp"
#include "passes/pass.hpp"

namespace kiln::passes {

/// For threads that each store a wide element, such as a struct, a piece at a time. Each piece of a
/// warp's would fill a little of many sectors of the cache, and cost a write of each. So the
/// threads store to shared memory instead, and at its end the group copies what they stored, with
/// neighbouring threads on neighbouring words. It uses no more than `shared_bytes`.
bool stage_stores(ir::Module& module, const GroupShape& group, std::uint32_t shared_bytes);
KILN_PASS(stage_stores, .expects = {no_traps, no_launch_index});

}  // namespace kiln::passes
