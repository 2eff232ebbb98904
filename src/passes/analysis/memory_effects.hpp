#pragma once

#include <map>
#include <set>

#include "passes/analysis/memory_location.hpp"

namespace kiln::passes {

/// What a construct or a call may do to memory, by all that it holds.
struct Effects {
  bool orders_accesses = false;  ///< So does a call that may trap.
  bool may_leave = false;        ///< It may jump past what follows it, return or trap.
  std::set<const PointerRoots::Roots*> reads{};
  std::set<const PointerRoots::Roots*> writes{};

  bool may_read(const MemoryLocation& location) const;
  bool may_write(const MemoryLocation& location) const;
};

/// Where the accesses of a module go, and the Effects of its constructs and calls.
class MemoryEffects {
 public:
  explicit MemoryEffects(const ir::Module& module);

  /// The answers for one function. They hold until it is rewritten.
  struct OfFunction {
    const MemoryEffects& whole;
    ir::FunctionId id;
    const ir::Function& function;

    MemoryLocation locate(const ir::Instruction& access) const;
    const Effects& effects_of(const ir::Instruction& construct_or_call) const;
  };
  OfFunction of(ir::FunctionId id) const { return {*this, id, module_.functions[id]}; }

  const PointerRoots roots;

 private:
  class Surveyor;

  const ir::Module& module_;
  Table<ir::Function, Effects> calls_;
  Table<ir::Function, std::map<ir::InstructionId, Effects>> constructs_;
};
using FunctionMemory = MemoryEffects::OfFunction;

/// Whether it has Effects.
inline bool is_compound(ir::Op op) { return ir::is_construct(op) || op == ir::Op::call; }

}  // namespace kiln::passes
