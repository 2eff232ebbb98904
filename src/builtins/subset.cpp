#include "builtins/subset.hpp"

#include "builtins/helpers.hpp"
#include "passes/optimize/remove_unused_symbols.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace kiln::builtins {
namespace {

using namespace ir;

class NeedFinder {
 public:
  explicit NeedFinder(const Module& library) : library_(library), needed_(library.functions) {}

  void visit(const Module& module) {
    for (const Function& function : module.functions) {
      if (function.is_declaration()) need_each_form(function.name);
    }
    for (const std::string& name : helpers_for(module)) need_each_form(name);
  }

  Module subset() const {
    Module kept = library_;
    passes::keep_functions(kept, needed_);
    return kept;
  }

 private:
  /// NAME, and each NAME_SUFFIX that link_builtins may take in its place.
  void need_each_form(const std::string& name) {
    for (const FunctionId id : library_.functions.handles()) {
      const std::string& own = library_.functions[id].name;
      if (own == name || own.starts_with(name + '_')) need(id);
    }
  }

  void need(FunctionId id) {
    if (std::exchange(needed_[id], true)) return;
    const Function& function = library_.functions[id];
    if (function.is_declaration()) return need_each_form(function.name);
    function.walk([&](const Instruction& instruction) {
      if (instruction.op == Op::call) need(instruction.callee());
    });
  }

  const Module& library_;
  Table<Function, bool> needed_;
};

}  // namespace

Module subset_for(std::span<const Module> kernels, const Module& library) {
  NeedFinder finder(library);
  for (const Module& kernel : kernels) finder.visit(kernel);
  // The operations of a builtin may need helpers in their turn.
  for (Module subset = finder.subset();;) {
    finder.visit(subset);
    Module larger = finder.subset();
    if (larger.functions.size() == subset.functions.size()) return subset;
    subset = std::move(larger);
  }
}

std::string library_source(std::string_view bytes) {
  return format(R"(#pragma GCC diagnostic ignored "-Woverlength-strings"
namespace kiln::builtins {{
extern const char library_bytes[] = {};
extern const unsigned library_size = {};
}}
)",
                string_literal(bytes), bytes.size());
}

}  // namespace kiln::builtins
