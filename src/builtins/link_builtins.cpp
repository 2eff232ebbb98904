#include <algorithm>

#include "builtins/link.hpp"

namespace kiln::builtins {

void link_builtins(ir::Module& module, const Options& options) {
  // Most kernels use no builtin, and should not wait for the library to be decoded.
  if (std::ranges::any_of(module.functions, &ir::Function::is_declaration)) {
    link_from(module, library(), options);
  }
}

}  // namespace kiln::builtins
