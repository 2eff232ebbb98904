#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/module.hpp"
#include "passes/vectorize/target.hpp"

namespace kiln::cpu::direct {

/// What is to be put at the start of a page.
struct MachineCode {
  std::string image;
  std::uint64_t entry = 0;  ///< Where its RowFunction starts.
  /// The places of 64-bit numbers to which the image's address must be added.
  std::vector<std::uint64_t> relocations{};
};

struct Generated {
  MachineCode code;
  std::uint64_t frame_bytes;
  std::uint32_t frame_alignment;
};

/// What it can do with vectors of that many lanes.
passes::VectorTarget vectors_of(std::uint32_t lanes);

/// For the host's processor. The module's vectors have `lanes`, and it has no switch, and no atomic
/// that does more than exchange or add.
Generated generate(const ir::Module& module, std::uint32_t lanes);

}  // namespace kiln::cpu::direct
