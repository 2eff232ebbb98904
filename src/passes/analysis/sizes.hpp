// How much a kernel asks of a device.
#pragma once

#include <cstdint>
#include <functional>

#include "ir/module.hpp"

namespace kiln::passes {

/// The most local memory that any chain of calls holds at once.
std::uint64_t local_bytes(const ir::Module& module);

/// How many instructions the entry would have if every call were inlined, or at most 2^62.
std::uint64_t inlined_size(const ir::Module& module);

/// The same with a weight for each instruction. A call counts with all that it calls.
using Weight = std::function<std::uint64_t(const ir::Function&, const ir::Instruction&)>;
std::uint64_t inlined_size(const ir::Module& module, const Weight& weight);

}  // namespace kiln::passes
