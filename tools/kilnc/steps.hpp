// What kilnc does for each kind of command. Each throws StepFailed or an error of its own.
#pragma once

#include "kilnc/command_line.hpp"
#include "kilnc/platforms/platform.hpp"
#include "kilnc/system.hpp"

namespace kiln::kilnc {

/// Compiles one input to an object, with its bitcode inside.
void compile(const CommandLine& command, const Platform& platform, const Argument& input,
             const std::string& object);

void compile_all(const CommandLine& command, const Platform& platform);

/// The command's arguments, with each source replaced by its object.
std::vector<Argument> compile_sources(const CommandLine& command, const Platform& platform,
                                      const ScratchDirectory& scratch);

/// Compiles any sources, and writes the exported kernels as a module for another language.
void link_module(const CommandLine& command, const Platform& platform);

/// Compiles any sources, embeds the kernels, and links with kiln's library.
void link(const CommandLine& command, const Platform& platform);

/// Compiles any sources, and joins the objects into one. Its kernels wait for the real link.
void link_partially(const CommandLine& command, const Platform& platform);

/// Runs a command that makes no object, with kiln's headers on the path.
void pass_on(const CommandLine& command, const Platform& platform);

}  // namespace kiln::kilnc
