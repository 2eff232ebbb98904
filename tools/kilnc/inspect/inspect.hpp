#pragma once

#include "kilnc/command_line.hpp"

namespace kiln::kilnc {

/// `kilnc inspect`, given the words that follow those. Prints to the standard output.
void inspect(const Words& words);

}  // namespace kiln::kilnc
