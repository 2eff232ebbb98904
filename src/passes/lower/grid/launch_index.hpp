// The two ways to spread a launch's indices over threads.
#pragma once

#include <array>
#include <cstdint>

#include "ir/builder.hpp"
#include "passes/pass.hpp"

namespace kiln::passes {

/// The most indices that one grid may cover on an axis, which keeps positions within 32 bits.
inline constexpr std::int64_t widest_grid = std::int64_t{1} << 31;

/// i32 if the entry asks for one on the axis, since it is then never launched with an extent that
/// an i32 cannot hold. Otherwise i64.
ir::Type index_type(const ir::Function& entry, unsigned axis);

/// The same number as an i32 or i64. It is signed.
ir::Value resized_index(ir::Builder& build, ir::Value index, ir::Type type);

/// Emits the entry's body for one index, in a block that each return leaves.
void emit_for_index(const ir::Function& entry, ir::Builder& build,
                    const std::array<ir::Value, 3>& index);

/// Runs one index on each thread of a grid of groups of that shape. A grid starts at the header's
/// origin, and covers up to its extent with as few groups as it can. A launch must not be split
/// along x unless it is wider than `widest_grid`.
void lower_launch_index_to_grid(ir::Module& module, const std::array<std::uint32_t, 3>& group,
                                std::uint32_t header_offset);
KILN_PASS(lower_launch_index_to_grid, .leaves = {no_launch_index});

/// Makes the entry run a piece of a row. Its parameters become four i64: the first x, one past the
/// last, y and z. The piece is not empty.
void lower_launch_index_to_loop(ir::Module& module);
KILN_PASS(lower_launch_index_to_loop, .expects = {no_traps}, .leaves = {no_launch_index});

/// The same for an entry that all lanes of a vector run, taking an index each in every iteration.
void lower_launch_index_to_vector_loop(ir::Module& module, std::uint32_t lanes);
KILN_PASS(lower_launch_index_to_vector_loop, .expects = {no_traps}, .leaves = {no_launch_index});

}  // namespace kiln::passes
