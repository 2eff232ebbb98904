#pragma once

#include "ir/builder.hpp"
#include "ir/module.hpp"

namespace kiln::passes {

/// Copies a function's instructions to a builder. A pass overrides `rewrite` to emit something else
/// for those that it cares about. A region may be copied many times, as unrolling does.
class Rewriter {
 public:
  Rewriter(const ir::Function& source, ir::Builder& build);
  Rewriter(const Rewriter&) = delete;
  Rewriter& operator=(const Rewriter&) = delete;
  virtual ~Rewriter() = default;

  /// Emits the source's body, with `arguments` for its parameters.
  void rewrite_body(const ir::Values& arguments);

 protected:
  virtual void rewrite(const ir::Instruction& instruction) { copy(instruction); }

  /// Stops early once the builder's region is terminated, since the rest cannot run.
  void rewrite_region(const ir::Region& region);

  /// Emits the instruction with its operands mapped and its regions rewritten.
  const ir::Instruction& copy(const ir::Instruction& instruction);

  /// The two halves of `copy`, for a pass that changes something in between. `changed` may have
  /// other operands, attributes or immediate, and results of `extra_results` after the original's.
  ir::Instruction mapped(const ir::Instruction& instruction);
  const ir::Instruction& emit(const ir::Instruction& original, ir::Instruction changed,
                              const ir::Types& extra_results = {});

  /// What stands for a value or construct of the source in the new code.
  ir::Value map(ir::Value value);
  ir::Values map(const ir::Values& values);
  const ir::Instruction& map(ir::InstructionId construct) const;

  void bind(ir::Value value, ir::Value replacement) { values_[value] = replacement; }
  void bind(const ir::Values& values, const ir::Values& replacements);
  void bind(const ir::Instruction& construct, const ir::Instruction& replacement);

  const ir::Function& source;
  ir::Builder& build;

 private:
  Table<ir::ValueInfo, ir::Value> values_;
  Table<ir::Instruction, ir::InstructionId> constructs_;
};

/// A function with the name and signature of `function`, and no body.
ir::Function declaration_like(const ir::Function& function);

/// Replaces a function's body with what `Pass(function, builder, extras...)` makes of it.
template <class Pass, class... Extras>
void rewrite_function(ir::Function& function, Extras&&... extras) {
  if (function.is_declaration()) return;
  ir::Function result = declaration_like(function);
  ir::Builder build(result);
  Pass(function, build, std::forward<Extras>(extras)...).rewrite_body(result.parameters);
  function = std::move(result);
}

/// The same for each function that has an instruction which the pass would change, as
/// `matters(function, instruction)` tells. Returns whether there was any.
template <class Pass, class... Extras>
bool rewrite_functions_with(ir::Module& module, auto matters, const Extras&... extras) {
  bool changed = false;
  for (ir::Function& function : module.functions) {
    if (!function.contains([&](const ir::Instruction& each) { return matters(function, each); })) {
      continue;
    }
    rewrite_function<Pass>(function, extras...);
    changed = true;
  }
  return changed;
}

/// For that, where the operation is all that matters.
template <ir::Op... ops>
bool is_one_of(const ir::Function& /*function*/, const ir::Instruction& instruction) {
  return ((instruction.op == ops) || ...);
}

}  // namespace kiln::passes
