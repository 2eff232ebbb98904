// What a command builds for: a desktop, with Clang, or a web page, with Emscripten.
#pragma once

#include <filesystem>

#include "kilnc/command_line.hpp"
#include "kilnc/platforms/library.hpp"

namespace kiln::kilnc {

struct Platform {
  Library library;
  bool is_browser = false;
  Words compile_options{};     ///< These go before the user's own, which can override them.
  Words link_options{};        ///< Likewise.
  Words own_object_options{};  ///< For the objects that kilnc adds to a link.
  Words libraries{};           ///< kiln's and what it needs, for the end of a link.
  Words system_directories{};  ///< Where the linker looks for libraries by itself.

  /// On the debug back end these must end the kernel, not the process.
  Words ways_to_abort{};
  /// Those besides C's plain ones, whose allocations may have to go to a Mirror.
  Words aligned_allocators{"aligned_alloc", "posix_memalign"};
  /// Whether the linker can see what the standard library's operator new calls.
  bool links_operator_new = false;

  // Where Clang stands in for another compiler.
  Words unknown_to_clang{};  ///< Of the command's options.
  Words openmp_libraries{};  ///< For the start of a link that has Clang's code for OpenMP.
};

/// Refuses a compiler whose bitcode kilnc cannot read, and options that kiln cannot work with.
Platform find_platform(const CommandLine& command);

// Its parts.
Platform find_browser(const CommandLine& command);
Platform find_desktop(const CommandLine& command);
void stand_in_for_gcc(const CommandLine& command, int clang_version, Platform& platform);

/// The option that sends calls of these functions to `__wrap_NAME`.
std::string wrapping(const Words& functions);

/// What a program with a Mirror needs, so that its allocations can go there.
Words mirror_allocator(const CommandLine& command, const Platform& platform,
                       bool has_own_operator_new);

/// kiln::mpi's library, and the MPI that it was built with. Throws if this kiln has none.
Words mpi_libraries(const Platform& platform);

}  // namespace kiln::kilnc
