#pragma once

#include <string>

#include "image/description.hpp"

namespace kiln::kilnc {

/// The declarations of what `javascript_for` exports.
std::string typescript_for(const description::Module& module);

}  // namespace kiln::kilnc
