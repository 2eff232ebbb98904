#pragma once

#include "kilnc/command_line.hpp"

namespace kiln::kilnc {

/// Throws, with the reason, if an option asks Emscripten for a program that kiln cannot be part of.
void check_emscripten_options(const CommandLine& command);

}  // namespace kiln::kilnc
