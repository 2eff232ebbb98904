// The binary form, in which kernels are embedded in programs. It is private to one build of kiln.
#pragma once

#include <string>
#include <string_view>

#include "ir/module.hpp"

namespace kiln::ir {

std::string encode(const Module& module);

/// Returns a valid module, or throws MalformedInput.
Module decode(std::string_view bytes);

}  // namespace kiln::ir
