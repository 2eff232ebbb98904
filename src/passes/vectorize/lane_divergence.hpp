// What differs between the lanes when they run a kernel's entry in step: which values, and where
// the lanes part and meet again. `lane` is the source of all of it.
#pragma once

#include <vector>

#include "ir/module.hpp"
#include "passes/analysis/divergence.hpp"
#include "passes/vectorize/progression.hpp"

namespace kiln::passes {

using LaneLanding = Landing<Derivation>;

class LaneDivergence;

/// For one function of the module. All calls of a function share one vector form of it.
class LaneRules {
 public:
  using Fact = Derivation;
  static constexpr Derivation varying{Progression::varying()};
  static constexpr bool trusts_equal_values = true;
  static bool is_uniform(const Derivation& fact) { return fact.progression.is_uniform(); }
  static Derivation join(const Derivation& a, const Derivation& b) {
    return {either(a.progression, b.progression)};
  }

  LaneRules(LaneDivergence& all, ir::FunctionId function) : all_(all), function_(function) {}

  Derivation derive(const ir::Instruction& instruction, const Divergence<LaneRules>& facts) const;
  Divergence<LaneRules>& callee_of(const ir::Instruction& call) const;
  bool sweep(ir::FunctionId callee) const;

 private:
  LaneDivergence& all_;
  ir::FunctionId function_;
};

class LaneDivergence {
 public:
  struct OfFunction : Divergence<LaneRules> {
    OfFunction(const ir::Module& module, const ir::Function& function)
        : Divergence(function), bits(find_known_bits(module, function)) {}

    Progression progression(ir::Value value) const { return (*this)[value].progression; }

    Table<ir::ValueInfo, KnownBits> bits;
  };

  /// The entry reaches every function, and there are `no_locals`.
  LaneDivergence(const ir::Module& module, unsigned lanes);

  const OfFunction& operator[](ir::FunctionId function) const { return functions_[function.index]; }

 private:
  friend LaneRules;

  /// Does nothing for a function that has been swept in this pass over the module.
  bool sweep(ir::FunctionId function);

  const ir::Module& module_;
  unsigned lanes_;
  std::vector<OfFunction> functions_;
  std::vector<bool> is_swept_;
};

/// Whether each lane must do it by itself, one after another.
bool is_serial(const ir::Instruction& instruction);

/// How many neighbouring items a load or a store moves for each lane.
inline std::size_t items_of(const ir::Instruction& access) {
  return access.op == ir::Op::store ? access.operands.size() - 1 : access.results.size();
}

/// Lanes that add one number to one place can do so together after all.
inline bool is_integer_add(const ir::Instruction& instruction) {
  return instruction.op == ir::Op::atomic && instruction.atomic_op() == ir::AtomicOp::add;
}

}  // namespace kiln::passes
