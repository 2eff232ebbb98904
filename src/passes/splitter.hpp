#pragma once

#include "passes/rewriter.hpp"

namespace kiln::passes {

/// Holds each value of one type as several values of other types. It passes these parts through
/// constructs, selects and calls, so that each part which nothing needs is dead on its own.
class Splitter : public Rewriter {
 public:
  Splitter(ir::Module& module, ir::FunctionId function, ir::Builder& builder, ir::Type whole,
           ir::Types parts);

  /// Gives the builder's function its signature and body. The entry keeps its signature.
  void run();

 protected:
  /// Between a value of the new code and its parts.
  virtual ir::Values split(ir::Value whole) = 0;
  virtual ir::Value join(const ir::Values& parts) = 0;

  /// The parts of the instruction's result. With none, it is kept and works on whole values.
  virtual ir::Values expand(const ir::Instruction& instruction) = 0;

  /// What stands for values of the source. One of another type is its own only part.
  ir::Values parts_of(ir::Value value);
  ir::Values parts_of(const ir::Values& values);

  ir::Module& module;

 private:
  void rewrite(const ir::Instruction& instruction) final;
  void rewrite_select(const ir::Instruction& select);
  void rewrite_in_parts(const ir::Instruction& instruction);
  void rewrite_whole(const ir::Instruction& instruction);

  bool passes_parts(const ir::Instruction& instruction) const;
  ir::Types part_types(const ir::Types& types) const;
  void bind_parts(const ir::Values& values, const ir::Values& parts);
  void bind_wholes(const ir::Values& values, const ir::Values& wholes);

  bool is_entry_;
  ir::Type whole_;
  ir::Types part_types_;
  Table<ir::ValueInfo, ir::Values> parts_;
};

/// Rewrites each function with `Pass(module, function, builder, extras...)`, a Splitter.
template <class Pass, class... Extras>
void split_values(ir::Module& module, const Extras&... extras) {
  for (const ir::FunctionId id : module.functions.handles()) {
    if (module.functions[id].is_declaration()) continue;
    ir::Function result;
    ir::Builder build(result);
    Pass(module, id, build, extras...).run();
    module.functions[id] = std::move(result);
  }
}

}  // namespace kiln::passes
