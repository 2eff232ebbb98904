#pragma once

#include <cstdint>

#include "passes/pass.hpp"

namespace kiln::passes {

/// Makes each `print` append a record to the buffer that follows the launch's FaultRecord, with
/// 32-bit atomics alone. A function that prints gets two more parameters: a pointer to the
/// PrintCounts, and the kernel's number. A kernel that does not print is left as it is.
void lower_prints(ir::Module& module, std::uint32_t header_offset);
KILN_PASS(lower_prints, .precedes = {address_spaces}, .leaves = {no_prints});

}  // namespace kiln::passes
