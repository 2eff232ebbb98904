#pragma once

#include <string>

#include "image/description.hpp"

namespace kiln::kilnc {

/// An ES module that is only data: the description, and the encoded table of kernels. The npm
/// package's `defineModule` makes functions of them.
std::string javascript_for(const description::Module& module, const std::string& table);

/// The names of its types, enumerations and kernels, as `export { ... }` takes them. Each is local
/// with a `$` before it, since C++ allows names that JavaScript reserves.
std::string export_list(const description::Module& module);

}  // namespace kiln::kilnc
