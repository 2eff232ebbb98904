// A shader declares each buffer as an array of one type, and no access is wider than an element.
#pragma once

#include <cstdint>

#include "ir/module.hpp"

namespace kiln::passes {

/// The size of the aligned pieces that an access could be made of.
std::uint32_t aligned_bytes(const ir::Function& function, const ir::Instruction& access);

/// The bytes in each variable's elements: over 4 for a buffer that is best an array of vectors. A
/// load may take part of a vector, which costs a few instructions. A store must not: WGSL lets
/// that write all of it. Expects `resolved_pointers`.
Table<ir::Variable, std::uint32_t> choose_elements(const ir::Module& module);

}  // namespace kiln::passes
