#pragma once

#include <span>

#include "ir/module.hpp"

namespace kiln::passes {

/// How deep conditions may nest in a driver that inlines every call. Unless it `has_jumps`, it also
/// makes a chain of else-ifs of a switch, and puts all that follows a conditional jump into another
/// branch.
class Nesting {
 public:
  /// `callees` has the depth of each function that this one calls.
  Nesting(const ir::Function& function, const Table<ir::Function, int>& callees,
          bool has_jumps = false);

  /// Of the deepest place in it. Zero unless it is a construct or a call.
  int depth(ir::InstructionId instruction) const { return facts_[instruction].depth; }
  /// How much deeper it puts what follows it: 1 if it holds a jump to some place outside it.
  int deepening(ir::InstructionId instruction) const { return facts_[instruction].deepening; }
  int depth(std::span<const ir::InstructionId> instructions) const;

 private:
  struct Facts {
    int depth = 0;
    int deepening = 0;
    int level = 0;  ///< How many constructs enclose it.
  };

  /// Returns the lowest level that a jump in it leads to.
  int survey(const ir::Region& region, int level);

  const ir::Function& function_;
  const Table<ir::Function, int>& callees_;
  bool has_jumps_;
  Table<ir::Instruction, Facts> facts_;
};

}  // namespace kiln::passes
