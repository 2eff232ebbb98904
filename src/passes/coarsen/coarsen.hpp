#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "passes/pass.hpp"

namespace kiln::passes {

struct CoarseningOptions {
  std::uint32_t widest_access;  ///< In bytes.
  std::uint32_t header_offset;
  bool ignores_cost = false;
  std::uint32_t subgroup_size = 32;
  std::optional<std::array<std::int64_t, 3>> extent{};  ///< If it is known.
  bool stores_words = false;  ///< Whether a store of part of a word is slow.
};

/// How many indices each thread has.
struct Coarseness {
  std::uint32_t along_x = 1;
  std::uint32_t rows = 1;
};

/// Gives each thread of a launch over an extent several values of x, if the kernel would gain by
/// it. Then a group covers that many times its width, and x is lowered as
/// `lower_launch_index_to_grid` would. y and z are not. A group of several rows may become narrower
/// and taller.
///
/// If the extent is known and rows share their loads, as in a matrix product, a thread takes
/// several rows too. The launch's y then counts threads, so its height must be divided by that.
///
/// The indices are neighbours if their accesses would merge, and otherwise lie a group's width
/// apart. They run in step, in a form of the kernel that assumes that no edge is near. A thread for
/// which that does not hold runs the plain kernel for one index after another.
///
/// It finds little in a module that is not optimised. Clean up and merge accesses afterwards.
Coarseness coarsen(ir::Module& module, std::array<std::uint32_t, 3>& group,
                   const CoarseningOptions& options);
KILN_PASS(coarsen, .expects = {no_traps, no_prints}, .precedes = {no_launch_index});

}  // namespace kiln::passes
