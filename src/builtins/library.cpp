#include "builtins/link.hpp"
#include "ir/binary.hpp"

namespace kiln::builtins {

// library_source defines these, in kiln's own build.
extern const char library_bytes[];
extern const unsigned library_size;

const ir::Module& library() {
  // Never destroyed, since the destructor of a user's global may launch.
  static const ir::Module& decoded = *new ir::Module(ir::decode({library_bytes, library_size}));
  return decoded;
}

}  // namespace kiln::builtins
