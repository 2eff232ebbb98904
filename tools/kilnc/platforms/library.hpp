// An installation has a build of the run-time library for each platform that it can build for.
#pragma once

#include <filesystem>
#include <string>

namespace kiln::kilnc {

struct Library {
  /// As `kiln_find_platform` gives it in CMake.
  std::string name = "browser";

  /// Throws for a target that kiln does not run on.
  static Library of(const std::string& triple, bool has_libcxx);

  /// Whether it is for the platform that kilnc runs on, which alone has kiln::mpi.
  bool is_native() const;

  /// Each throws if the file is missing, and says how to get it.
  std::filesystem::path archive() const;
  std::filesystem::path part(const std::string& file) const;

  /// Where a program may seek the CPU module. Empty if that is for another machine.
  std::string module_directory() const;
};

}  // namespace kiln::kilnc
