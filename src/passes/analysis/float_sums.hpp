// A *sum* is a relaxed atomic fadd whose result nothing uses. A device that has no such operation
// can be much freer with it than with a compare-and-swap, as long as no thread can watch.
#pragma once

#include <vector>

#include "ir/module.hpp"
#include "passes/analysis/atomic_forms.hpp"
#include "passes/analysis/pointer_roots.hpp"

namespace kiln::passes {

bool has_sum(const ir::Module& module, ir::Type type);

class FloatSums {
 public:
  explicit FloatSums(const ir::Module& module);

  bool is_sum(ir::FunctionId function, const ir::Instruction& instruction) const {
    return forms_[function.index][instruction.id] == AtomicForm::sum;
  }

  /// Whether it is a sum, and nothing else may reach its memory while other threads add to it. A
  /// plain access would then be a race.
  bool is_unwatched(ir::FunctionId function, const ir::Instruction& instruction) const;

  /// Whether it is a sum, and nothing else reaches its memory at all.
  bool is_only_use(ir::FunctionId function, const ir::Instruction& instruction) const;

 private:
  bool is_sum_apart_from(const Table<ir::Variable, bool>& others, ir::FunctionId function,
                         const ir::Instruction& instruction) const;

  PointerRoots roots_;
  std::vector<Table<ir::Instruction, AtomicForm>> forms_;  ///< For each function.
  Table<ir::Variable, bool> is_watched_;
  Table<ir::Variable, bool> has_other_use_;
};

}  // namespace kiln::passes
