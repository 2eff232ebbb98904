// How the builtins get into a program. A page would take too long to download with all of them.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ir/module.hpp"

namespace kiln::builtins {

/// All of the library that any back end can link into these kernels, under any options.
ir::Module subset_for(std::span<const ir::Module> kernels, const ir::Module& library);

/// C++ that defines the bytes which `library()` decodes.
std::string library_source(std::string_view bytes);

}  // namespace kiln::builtins
