#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ir/builder.hpp"
#include "ir/module.hpp"
#include "passes/launch_header.hpp"

namespace kiln::passes {

/// A kernel as it is away from the edges of its extent, where clamps, tests for a border and checks
/// of an index all come out one way. That way is a guess: x or y, give or take a little, is above
/// any small constant and below any other bound that the arguments give.
class Interior {
 public:
  using Corner = std::array<ir::Value, 2>;

  /// The entry must outlive this.
  Interior(const ir::Module& module, const ir::Function& entry);

  /// The entry with those guesses in it, and not yet simplified.
  ir::Function kernel;

  /// Whether a thread at the start or end of a row may be outside it.
  bool has_sides() const { return axes_[0].least > 0 || !axes_[0].limits.empty(); }

  /// Emits a test of whether the guesses hold for nearly all of a launch.
  ir::Value suits_launch(ir::Builder& build, const HeaderReader& header) const;

  /// Emits a test of whether, in such a launch, they hold from one x and y to another.
  ir::Value contains(ir::Builder& build, const Corner& first, const Corner& last) const;

 private:
  class Guesser;

  /// The index plus `offset` is below `bound`, a value of the entry.
  struct Limit {
    ir::Value bound;
    std::int64_t offset;
  };

  struct Axis {
    bool is_guessed = false;
    std::int64_t least = 0;
    std::vector<Limit> limits;
  };

  const ir::Function& entry_;
  std::array<Axis, 2> axes_;
};

}  // namespace kiln::passes
