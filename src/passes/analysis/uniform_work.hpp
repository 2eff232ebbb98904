#pragma once

#include <cstdint>

#include "ir/module.hpp"

namespace kiln::passes {

/// What an entry computes from the launch's arguments alone, and could compute anywhere. Each part
/// is an instruction, a call or a whole construct, so `std::pow(0.9f, step)` counts once inlined.
class UniformWork {
 public:
  UniformWork(const ir::Module& module, const ir::Function& entry);

  const ir::Region& parts() const { return parts_; }  ///< In the order of the text.
  bool has(const ir::Instruction& part) const { return is_part_[part.id]; }

  /// In instructions, with those of the calls: of the parts, and of all else.
  std::uint64_t size() const { return size_; }
  std::uint64_t size_of_rest() const { return size_of_rest_; }

 private:
  class Finder;

  ir::Region parts_;
  Table<ir::Instruction, bool> is_part_;
  std::uint64_t size_ = 0;
  std::uint64_t size_of_rest_ = 0;
};

/// Whether a call of it computes its results from its operands, and does nothing else.
bool is_pure_builtin(const ir::Function& function);

}  // namespace kiln::passes
