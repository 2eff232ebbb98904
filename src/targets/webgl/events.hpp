#pragma once

#include "passes/analysis/access_order.hpp"
#include "targets/shader/memory_layout.hpp"
#include "targets/webgl/plan.hpp"
#include "targets/webgl/target.hpp"

namespace kiln::webgl {

/// What a lowered kernel's accesses to buffers become in the log.
class Events {
 public:
  Events(const ir::Module& module, const shader::MemoryLayout& layout, std::uint32_t header_offset);

  /// Of a store or an atomic. A store of part of a word is a bit_and and then a bit_or.
  static EventKind kind_of(const ir::Instruction& access);

  /// Whether the thread may have stored to the buffer that it loads from.
  bool may_see_own_store(ir::FunctionId function, const ir::Instruction& load) const;

  Scatter plan(const Target& target) const;

 private:
  using Count = std::uint64_t;
  static constexpr Count unbounded = UINT32_MAX;

  bool is_for_reports(std::uint32_t buffer) const;
  void note_channel(Scatter& scatter, std::uint32_t buffer, const ir::Instruction& access) const;
  /// Reports do not count, since they are rare.
  bool is_event(ir::FunctionId function, const ir::Instruction& access) const;
  Count most_events(ir::FunctionId function, const ir::Region& region,
                    const Table<ir::Function, Count>& of_callees) const;

  const ir::Module& module_;
  std::uint32_t header_offset_;
  const shader::MemoryLayout& layout_;
  passes::AccessOrder order_;
};

}  // namespace kiln::webgl
