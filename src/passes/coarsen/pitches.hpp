#pragma once

#include <cstdint>

#include "passes/coarsen/affine_accesses.hpp"

namespace kiln::passes {

/// A kernel as it is when every row starts at an aligned address. Pitches and offsets among the
/// arguments are taken to be multiples of whatever that needs.
class AlignedRows {
 public:
  /// For threads that take `count` neighbours each, with accesses of up to `widest_access` bytes.
  /// Their entry must outlive this.
  AlignedRows(const AffineAccesses& accesses, std::uint32_t count, std::uint32_t widest_access);

  /// The entry with the low bits of those values cleared, so that other passes can see it.
  ir::Function kernel;

  bool assumes_anything() const { return assumes_anything_; }

  /// Emits a test of whether clearing them changes nothing.
  ir::Value suits_launch(ir::Builder& build) const;

 private:
  const ir::Function& entry_;
  Table<ir::ValueInfo, std::uint32_t> zero_bits_;
  bool assumes_anything_ = false;
};

/// The alignment that lets `count` neighbours share the widest accesses that they can.
std::uint32_t alignment_to_merge(const AffineAddress& address, std::uint32_t count,
                                 std::uint32_t widest_access);

}  // namespace kiln::passes
