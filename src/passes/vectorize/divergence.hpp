// What differs between the lanes when a warp runs a kernel's entry in step: which values, and where
// the lanes part and meet again. `lane` is the source of all of it.
#pragma once

#include <optional>
#include <vector>

#include "ir/module.hpp"
#include "passes/vectorize/progression.hpp"

namespace kiln::passes {

/// A place that jumps lead to: the end of a construct or function, or the next iteration of a loop.
/// Its scope is the code that may jump there.
struct Landing {
  struct Passed {
    ir::Value first;        ///< What the first jump passes.
    bool is_mixed = false;  ///< Whether lanes that come at different times may pass other things.
    std::optional<Progression> met{};

    Progression progression() const { return met.value_or(Progression{}); }
  };

  /// Whether lanes may come at different times, so that the first must wait there for the rest.
  /// Otherwise each jump takes along all the lanes that will come.
  bool gathers = false;
  std::vector<Passed> passed;
  std::vector<const Landing*> beyond;  ///< The outer ones that jumps in its scope lead to.
};

class Divergence {
 public:
  struct OfFunction {
    OfFunction(const ir::Module& module, const ir::Function& function);

    Progression progression(ir::Value value) const { return values[value].progression; }

    /// The one that an `exit`, `repeat` or `ret` leads to.
    const Landing& landing_of(const ir::Instruction& jump) const;

    Table<ir::ValueInfo, KnownBits> bits;
    Table<ir::ValueInfo, Derivation> values;
    Table<ir::Instruction, Landing> ends;
    Table<ir::Instruction, Landing> iterations;
    Landing start;  ///< What calls pass. All calls of a function share one vector form of it.
    Landing end;
  };

  /// Expects every function to be reached, and no local variables: see `give_lanes_their_locals`.
  Divergence(const ir::Module& module, unsigned lanes);
  Divergence(const Divergence&) = delete;
  Divergence& operator=(const Divergence&) = delete;

  const OfFunction& operator[](ir::FunctionId function) const { return functions_[function.index]; }

 private:
  class Solver;

  std::vector<OfFunction> functions_;
};

/// Whether each lane must do it by itself, one after another.
bool is_serial(const ir::Instruction& instruction);

/// Lanes that add one number to one place can do so together after all.
inline bool is_integer_add(const ir::Instruction& instruction) {
  return instruction.op == ir::Op::atomic && instruction.atomic_op() == ir::AtomicOp::add;
}

}  // namespace kiln::passes
