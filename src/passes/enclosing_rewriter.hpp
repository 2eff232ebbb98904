#pragma once

#include "passes/rewriter.hpp"

namespace kiln::passes {

/// For passes that put code around what an entry does. A `ret` then leads on to that code.
class EnclosingRewriter : public Rewriter {
 public:
  EnclosingRewriter(const ir::Function& entry, ir::Builder& builder) : Rewriter(entry, builder) {
    bind(entry.parameters, builder.function().parameters);
  }

 protected:
  /// Emits the entry's body, or the end of it, and leaves the builder's region open.
  void enclose(const ir::Region& region) {
    build.block({}, [&](const ir::Instruction& block) {
      end_ = &block;
      rewrite_region(region);
    });
  }

  void rewrite(const ir::Instruction& instruction) override {
    instruction.op == ir::Op::ret ? build.exit(*end_) : void(copy(instruction));
  }

 private:
  const ir::Instruction* end_ = nullptr;
};

/// Replaces the entry with what `Pass(entry, builder, extras...).emit_entry()` makes of it.
template <class Pass, class... Extras>
void rewrite_entry(ir::Module& module, Extras&&... extras) {
  ir::Function& entry = module.functions[module.entry];
  ir::Function result = declaration_like(entry);
  ir::Builder build(result);
  Pass(entry, build, std::forward<Extras>(extras)...).emit_entry();
  build.ret();
  entry = std::move(result);
}

}  // namespace kiln::passes
