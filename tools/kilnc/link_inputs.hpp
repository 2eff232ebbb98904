#pragma once

#include <deque>
#include <string>
#include <vector>

#include "frontend/extract/unit.hpp"
#include "kilnc/command_line.hpp"

namespace kiln::kilnc {

/// The source of what a link will take: each object, and the members of archives that it needs.
struct LinkInputs {
  frontend::Sources sources;
  std::vector<std::size_t> launchers;  ///< The units that launch kernels.
  bool lacks_mpi = false;              ///< Whether it uses kiln::mpi, and does not define that.
  std::deque<std::string> bitcode;     ///< Owns what the units refer to.
};

/// `system_directories` are where the linker looks for libraries after those that -L names.
LinkInputs find_link_inputs(const std::vector<Argument>& arguments,
                            const Words& system_directories);

}  // namespace kiln::kilnc
