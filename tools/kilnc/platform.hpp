// What a command builds for: the desktop, with Clang, or a web page, with Emscripten.
#pragma once

#include "kilnc/command_line.hpp"

namespace kiln::kilnc {

struct Platform {
  bool is_browser = false;
  Words compile_options;     ///< These go before the user's own, which can override them.
  Words link_options;        ///< Likewise.
  Words libraries;           ///< kiln's and what it needs, for the end of a link.
  Words system_directories;  ///< Where the linker looks for libraries by itself.
};

/// Refuses a compiler whose bitcode kilnc cannot read, and options that kiln cannot work with.
Platform find_platform(const CommandLine& command);

/// The path of a file of cmake/link_parts.cmake. Throws if it is missing.
std::string link_part(const std::string& name, bool is_browser);

/// What a program with a Mirror needs, so that its allocations can go there.
Words mirror_allocator(const CommandLine& command, const Platform& platform,
                       bool has_own_operator_new);

/// kiln::mpi's library, and the MPI that it was built with. Throws if this kiln has none.
Words mpi_libraries(const Platform& platform);

}  // namespace kiln::kilnc
