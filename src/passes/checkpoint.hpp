#pragma once

#include <string_view>

#include "ir/module.hpp"

namespace kiln::passes {

/// With KILN_VALIDATE=1 in the environment, throws an InternalError that blames `last_pass` if the
/// module is not valid. Otherwise does nothing, so a pipeline calls it after each pass.
void checkpoint(const ir::Module& module, std::string_view last_pass);

}  // namespace kiln::passes
