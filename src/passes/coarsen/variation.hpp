// What differs between indices that differ in x alone, as those of one thread do. Once the launch's
// index is lowered, x is the thread's place in its group.
#pragma once

#include <cstdint>

#include "ir/builder.hpp"
#include "ir/module.hpp"

namespace kiln::passes {

/// Each claims less than the one before.
enum class Varies : std::uint8_t {
  never,      ///< It depends on the launch's arguments alone, and can be computed anywhere.
  by_thread,  ///< A thread's indices all get the same.
  by_x,
  by_data,  ///< It comes from memory that they do not share, or from ways that they took apart.
};

class Variation {
 public:
  /// With `across_rows`, the indices differ in y too, which then counts as `by_x`.
  Variation(const ir::Module& module, const ir::Function& entry, bool across_rows = false);

  Varies of(ir::Value value) const { return values_[value]; }
  bool is_shared(ir::Value value) const { return of(value) <= Varies::by_thread; }

  /// Whether the indices may take different ways through a construct. If so, no jump leaves it,
  /// unless it is inside another such construct or in the tail.
  bool diverges(const ir::Instruction& construct) const { return diverges_[construct.id]; }

  /// How many instructions of the body come before the tail, in which some indices may return
  /// early.
  std::size_t head_size() const { return head_size_; }

 private:
  Table<ir::ValueInfo, Varies> values_;
  Table<ir::Instruction, bool> diverges_;
  std::size_t head_size_;
};

/// Whether a value comes from the arguments and the thread's place alone, in a few steps.
bool is_recomputable(const ir::Module& module, const ir::Function& entry, ir::Value value);

/// Computes such a value of `entry`, or one that never varies, in another function.
ir::Value recompute(const ir::Function& entry, ir::Value value, ir::Builder& build);

}  // namespace kiln::passes
