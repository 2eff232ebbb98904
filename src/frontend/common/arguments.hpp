#pragma once

#include <vector>

#include "image/kernel_image.hpp"

namespace kiln::frontend {

/// What the type of a kernel's arguments tells about their bytes.
struct Arguments {
  ArgumentLayout layout;
  std::vector<ByteRange> host_pointers;  ///< Plain pointers, which a kernel may not follow.
  bool has_view_in_union = false;
  /// Whether the symbols are the host's addresses, which `layout.symbols` then has.
  bool has_host_symbols = false;
};

}  // namespace kiln::frontend
