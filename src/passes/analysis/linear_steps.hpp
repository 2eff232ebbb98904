#pragma once

#include <cstdint>

#include "passes/analysis/known_bits.hpp"

namespace kiln::passes {

/// Finds the arithmetic in an index that may be regrouped as i64, which wrap. An i32 stands for its
/// sign extension, which only distributes over operations that cannot overflow.
class LinearSteps {
 public:
  /// If only the `low_word_matters`, as in an address of 32 bits, overflow does no harm.
  LinearSteps(const ir::Module& module, const ir::Function& function, bool low_word_matters = false)
      : function_(function),
        known_(find_known_bits(module, function)),
        low_word_matters_(low_word_matters) {}

  /// The instruction that makes `value` a sum, difference, multiple or extension, if any does. A
  /// `bit_or` among them is a sum.
  const ir::Instruction* step_to(ir::Value value) const;

  /// What a `mul` or `shl` multiplies by, or 0 if that is no constant.
  std::uint64_t factor(const ir::Instruction& step) const;

  const KnownBits& known(ir::Value value) const { return known_[value]; }

 private:
  const ir::Function& function_;
  Table<ir::ValueInfo, KnownBits> known_;
  bool low_word_matters_;
};

}  // namespace kiln::passes
