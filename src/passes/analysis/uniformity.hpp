#pragma once

#include <cstdint>

#include "ir/module.hpp"

namespace kiln::passes {

/// Whether a thread waits there for others.
bool is_meeting(ir::Op op);

/// Which of a group's threads run an instruction together. Each claims less than the one before.
enum class Reach : std::uint8_t {
  all,
  remaining,  ///< All but those that have ended, or that will end without waiting again.
  some,
};

/// What the threads of a group provably have in common, in a kernel's entry. A call
/// is taken to return, as it does once there are `no_traps`. Little is claimed about code that no
/// barrier follows.
class Uniformity {
 public:
  explicit Uniformity(const ir::Module& module);

  /// Whether the threads that compute it together all get the same.
  bool is_uniform(ir::Value value) const { return !varies_[value]; }
  Reach reach(ir::InstructionId instruction) const { return reach_[instruction]; }

 private:
  class Solver;

  Table<ir::ValueInfo, bool> varies_;
  Table<ir::Instruction, Reach> reach_;
};

/// Whether a group is whole subgroups, and all its threads provably reach each warp operation.
/// Barriers count too, since the loop that makes them uniform would part the lanes of a shuffle.
bool subgroups_stay_whole(const ir::Module& module, std::uint32_t subgroup_size);

}  // namespace kiln::passes
