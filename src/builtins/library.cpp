#include <algorithm>

#include "builtins/helpers.hpp"
#include "builtins/link.hpp"
#include "ir/binary.hpp"
#include "passes/lower/approximate_floats.hpp"

namespace kiln::builtins {

/// Defined by the file that make_library writes during the build.
std::string_view library_bytes();

const ir::Module& library() {
  static const ir::Module decoded = ir::decode(library_bytes());
  return decoded;
}

void link_builtins(ir::Module& module, const Options& options) {
  if (options.approximates()) passes::approximate_floats(module);  // Not those of the builtins.
  // Most kernels use no builtin, and should not wait for the library to be decoded.
  if (std::ranges::any_of(module.functions, &ir::Function::is_declaration)) {
    link_builtins(module, library(), options);
  }
}

void link_with_true_fma(ir::Module& module) {
  link_builtins(module, {});
  if (passes::call_helpers(module, true_fma_helpers())) link_builtins(module, {});
}

}  // namespace kiln::builtins
