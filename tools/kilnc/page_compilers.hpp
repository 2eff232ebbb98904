// A page downloads the compiler of the back end that it uses. compiler_files.js says from where.
#pragma once

#include "kilnc/command_line.hpp"
#include "kilnc/system.hpp"

namespace kiln::kilnc {

/// With -sSINGLE_FILE, the options that put them all into the program's JavaScript.
Words embedded_compilers(const CommandLine& command, const ScratchDirectory& scratch);

/// Otherwise, after the link, this puts them beside the program.
void copy_compilers(const CommandLine& command);

}  // namespace kiln::kilnc
