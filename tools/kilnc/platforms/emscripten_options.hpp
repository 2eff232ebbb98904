#pragma once

#include "kilnc/command_line.hpp"

namespace kiln::kilnc {

/// Throws, with the reason, if an option asks Emscripten for a program that kiln cannot be part of.
void check_emscripten_options(const CommandLine& command);

/// Whether the command turns on one of Emscripten's settings, such as SINGLE_FILE.
bool turns_on(const CommandLine& command, std::string_view setting);

}  // namespace kiln::kilnc
