#include <algorithm>

#include "builtins/helpers.hpp"
#include "builtins/link.hpp"
#include "ir/binary.hpp"
#include "passes/lower/numbers/approximate_floats.hpp"
#include "passes/lower/numbers/reproducible_floats.hpp"

namespace kiln::builtins {

// library_source defines these: for the desktop in kiln's own build, and for a page in its link.
extern const char library_bytes[];
extern const unsigned library_size;

const ir::Module& library() {
  // Never destroyed, since the destructor of a user's global may launch.
  static const ir::Module& decoded = *new ir::Module(ir::decode({library_bytes, library_size}));
  return decoded;
}

void link_builtins(ir::Module& module, const Options& options) {
  if (options.approximates()) passes::approximate_floats(module);  // Not those of the builtins.
  // Most kernels use no builtin, and should not wait for the library to be decoded.
  if (std::ranges::any_of(module.functions, &ir::Function::is_declaration)) {
    link_builtins(module, library(), options);
  }
}

void link_reproducibly(ir::Module& module) {
  link_builtins(module, {.extended = true});
  passes::make_floats_reproducible(module);
}

void link_with_true_fma(ir::Module& module) {
  link_builtins(module, {});
  if (passes::call_helpers(module, true_fma_helpers())) link_builtins(module, {});
}

}  // namespace kiln::builtins
