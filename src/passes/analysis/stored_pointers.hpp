#pragma once

#include <cstdint>
#include <vector>

#include "ir/module.hpp"

namespace kiln::passes {

/// The buffers through which a kernel's pointers could pass to another launch, or come from one.
/// Each is given by the offset in the arguments of every view of it.
struct StoredPointers {
  std::vector<std::uint32_t> stored_in{};
  std::vector<std::uint32_t> read_from{};
};

/// For a specialised module.
StoredPointers find_stored_pointers(const ir::Module& module);

}  // namespace kiln::passes
