#include <algorithm>

#include "builtins/link.hpp"
#include "ir/binary.hpp"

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
  // Most kernels use no builtin, and should not wait for the library to be decoded.
  if (std::ranges::any_of(module.functions, &ir::Function::is_declaration)) {
    link_from(module, library(), options);
  }
}

}  // namespace kiln::builtins
