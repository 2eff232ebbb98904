#pragma once

#include <deque>
#include <string>
#include <vector>

#include "frontend/extract/unit.hpp"
#include "kilnc/command_line.hpp"

namespace kiln::kilnc {

/// Where an object file is.
struct ObjectPlace {
  std::string
      word;  ///< What names its file among the linker's arguments: the path, or -l and a name.
  std::string path;
  std::optional<std::uint64_t> member{};  ///< Its offset, if that is an archive.
};

/// The source of what a link will take: each object, and the members of archives that it needs.
struct LinkInputs {
  frontend::Sources sources;
  std::vector<std::size_t> launchers;  ///< The units that launch kernels.
  bool lacks_mpi = false;              ///< Whether it uses kiln::mpi, and does not define that.
  bool has_clangs_openmp = false;
  bool has_mirror = false;
  bool has_own_operator_new = false;
  std::vector<ObjectPlace> places;  ///< Of each unit.
  std::deque<std::string> bitcode;  ///< Owns what the units refer to.
};

/// `system_directories` are where the linker looks for libraries after those that -L names.
LinkInputs find_link_inputs(const std::vector<Argument>& arguments,
                            const Words& system_directories);

}  // namespace kiln::kilnc
