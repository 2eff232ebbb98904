#pragma once

#include <cstdint>
#include <vector>

#include "ir/module.hpp"

namespace kiln::passes {

struct WishedInteger {
  std::uint32_t offset;  ///< In the arguments.
  std::uint32_t bytes;
  std::uint64_t largest;  ///< Of the values that are worth knowing.

  bool operator==(const WishedInteger&) const = default;
};

/// The integers among the first `argument_bytes` that an optimised entry would gain by having as
/// constants: divisors, strides in loops, and small numbers that decide how a loop goes.
std::vector<WishedInteger> find_wished_integers(const ir::Module& module,
                                                std::uint32_t argument_bytes);

}  // namespace kiln::passes
