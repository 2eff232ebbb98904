#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/function.hpp"

namespace kiln::wasm {

/// The address of an access, as a pointer and the offset that the instruction itself adds.
struct Place {
  ir::Value base;
  std::uint32_t offset;
};

Place place_of(const ir::Function& function, const ir::Instruction& access);

/// The values that the instruction's code reads. An access reads the base of its place, and an
/// `offset` reads an extended i32 as it was. Masks of accesses are always true, and are left out.
ir::Values inputs_of(const ir::Function& function, const ir::Instruction& instruction);

/// Gives each part of each value that is needed a local variable. Values whose lives do not overlap
/// share one, since an engine's first compiler gives each a slot on a small stack, and allows only
/// 50,000.
class Locals {
 public:
  explicit Locals(const ir::Function& function);

  /// Whether the instruction has an effect, or a result that such an instruction depends on.
  bool is_needed(const ir::Instruction& instruction) const;
  std::uint32_t index(ir::Value value, unsigned part) const { return indices_[value][part]; }
  /// Of each local, the parameters first.
  const std::vector<std::string_view>& types() const { return types_; }

 private:
  class Allocator;

  void find_needed(const ir::Region& region);

  const ir::Function& function_;
  Table<ir::ValueInfo, bool> is_read_;
  Table<ir::ValueInfo, std::array<std::uint32_t, 2>> indices_;
  std::vector<std::string_view> types_;
};

}  // namespace kiln::wasm
