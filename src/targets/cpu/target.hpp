#pragma once

#include <optional>
#include <string_view>

#include "passes/vectorize/target.hpp"

namespace kiln::cpu {

struct Target {
  passes::VectorTarget vectors;
  std::string_view processor;  ///< LLVM's name for what to compile for. Empty for the host.
  bool fuses;                  ///< Whether it has an instruction for `fma`.
  bool converts_halves;        ///< The same for floats of 16 bits.
  bool is_direct = false;      ///< Whether kiln makes the machine code itself, and LLVM does not.
};

/// The host, with its widest vectors.
Target host_target();

/// The name of the host's set of instructions, as far as kiln's own compiler uses it.
const char* host_level();

/// For tests: vectors of 4, 8 or 16 lanes wherever they can be used, with the instructions of the
/// first processors to have them; or none, for 1. On a host that lacks them, LLVM splits them.
Target target_with_lanes(std::uint32_t lanes);

/// The same target for kiln's own compiler, with no more lanes than the host has. Nothing if the
/// host lacks the instructions that that uses.
std::optional<Target> without_llvm(const Target& target);

}  // namespace kiln::cpu
