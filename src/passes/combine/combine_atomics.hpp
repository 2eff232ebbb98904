#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "passes/combine/counters.hpp"
#include "passes/group_shape.hpp"
#include "passes/pass.hpp"

namespace kiln::passes {

struct CombiningOptions {
  std::uint32_t most_bytes;  ///< Of the copies. Counters that do not fit stay as they are.
  /// None is for an entry that loops over many indices by itself.
  std::optional<GroupShape> group{};
  std::uint32_t rounds = 1;  ///< See rounds.hpp.
};

/// Gives each group a copy of the counters in shared memory, for its threads to update. At its end,
/// the group applies those that have changed to the real ones. Without a group, each run of the
/// entry has a local copy.
void combine_atomics(ir::Module& module, const std::vector<Counters>& counters,
                     const CombiningOptions& options);
KILN_PASS(combine_atomics, .expects = {no_traps, no_launch_index});

}  // namespace kiln::passes
