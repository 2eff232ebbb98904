#pragma once

#include <cstdint>
#include <set>
#include <utility>

#include "ir/module.hpp"

namespace kiln::passes {

/// Which of a thread's accesses to buffers may come before which of the entry's instructions. It
/// goes by the order of the text, and takes all that is in one loop, or under one call, as
/// unordered. The module has `resolved_pointers`.
class AccessOrder {
 public:
  explicit AccessOrder(const ir::Module& module);

  bool may_be_written_before(ir::VariableId variable, ir::InstructionId instruction) const {
    return spans_[variable].first_write <= times_[instruction];
  }
  bool may_be_accessed_around(ir::VariableId variable, ir::InstructionId instruction) const {
    const Span& span = spans_[variable];
    return span.first <= times_[instruction] && times_[instruction] <= span.last;
  }

 private:
  using Time = std::uint32_t;

  struct Span {
    Time first = UINT32_MAX;
    Time first_write = UINT32_MAX;
    Time last = 0;
  };

  /// Each buffer, and whether the access writes it.
  using Accesses = std::set<std::pair<ir::VariableId, bool>>;

  Accesses accesses_of(const ir::Function& function, const ir::Instruction& instruction) const;
  void visit(const ir::Function& entry, const ir::Region& region, bool is_in_loop);

  Table<ir::Instruction, Time> times_;
  Table<ir::Variable, Span> spans_;
  Table<ir::Function, Accesses> accesses_;
  Time now_ = 0;
};

}  // namespace kiln::passes
