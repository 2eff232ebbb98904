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

/// kiln::mpi's library, and the MPI that it was built with. Throws if this kiln has none.
Words mpi_libraries(const Platform& platform);

}  // namespace kiln::kilnc
