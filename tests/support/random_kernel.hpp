#pragma once

#include <cstdint>
#include <vector>

#include "ir/module.hpp"

namespace kiln::testing {

/// The 64-bit words of the buffer that each index of a random kernel has to itself.
inline constexpr std::size_t words_per_index = 18;

/// A kernel whose first argument points to its one buffer. Each index runs `random_module(seed)`,
/// with its own part of the buffer for memory. An input is the same for all indices, or steps with
/// the index, or neither, as the seed has it.
ir::Module random_kernel(std::uint32_t seed);

/// The same, where passes can see that an input is the same for all indices of a launch.
ir::Module random_kernel_with_uniform_work(std::uint32_t seed);

/// The buffer, which starts as that many zeros, after the interpreter has run such a kernel. If its
/// entry has parameters, it takes the indices as one row, and otherwise one by one.
std::vector<std::uint64_t> interpret_kernel(ir::Module kernel, std::uint64_t indices,
                                            std::size_t words);

}  // namespace kiln::testing
