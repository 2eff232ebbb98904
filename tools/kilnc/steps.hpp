// What kilnc does for each kind of command. Each throws StepFailed or an error of its own.
#pragma once

#include "kilnc/command_line.hpp"

namespace kiln::kilnc {

/// Refuses a compiler that is not Clang, or whose bitcode kilnc cannot read.
void check_compiler(const std::string& compiler);

/// Compiles one input to an object, with its bitcode inside.
void compile(const CommandLine& command, const Argument& input, const std::string& object);

void compile_all(const CommandLine& command);

/// Compiles any sources, embeds the kernels, and links with kiln's library.
void link(const CommandLine& command);

/// Runs a command that makes no object, with kiln's headers on the path.
void pass_on(const CommandLine& command);

}  // namespace kiln::kilnc
