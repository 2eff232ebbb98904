// A group can take several *rounds*, in each of which it stands for another group of the grid. What
// it does before the first round or after the last is then shared by more indices.
#pragma once

#include <cstdint>

#include "passes/enclosing_rewriter.hpp"
#include "passes/pass.hpp"

namespace kiln::passes {

class RoundsRewriter : public EnclosingRewriter {
 public:
  using EnclosingRewriter::EnclosingRewriter;

 protected:
  /// Emits the entry's body for that many neighbouring groups along x. With more than one, some
  /// lie past the end of the grid, so the body must test its index.
  void enclose_in_rounds(std::uint32_t rounds);

  void rewrite(const ir::Instruction& instruction) override;

 private:
  ir::Value group_;
};

/// Has each group of a launch over an extent take that many rounds.
void take_rounds(ir::Module& module, std::uint32_t rounds);
KILN_PASS(take_rounds, .expects = {no_traps, no_launch_index});

}  // namespace kiln::passes
