// Works around a fault in the Wasm interpreter of WebKit, as in WebKitGTK 2.50.
//
// When an exception leaves a `call_indirect`, it seeks the handler of the instruction after the
// call. So where a `try` begins or ends right there, a catch or a destructor is skipped, or the
// wrong one runs. Any virtual call may be such a call. A `nop` after it cures that, and must be
// added last of all, since an optimiser would remove it.
#pragma once

#include <filesystem>

#include "kilnc/command_line.hpp"

namespace kiln::kilnc {

/// Adds those `nop`s to a .wasm file. Doing so again changes nothing.
void fix_catches_for_webkit(const std::filesystem::path& module);

/// The same for whatever module a link by Emscripten has just written.
void fix_catches_for_webkit(const CommandLine& link);

}  // namespace kiln::kilnc
