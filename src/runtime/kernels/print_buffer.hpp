// The records that kernels leave for the host to print.
#pragma once

#include <cstddef>
#include <cstdint>

#include "image/launch_abi.hpp"
#include "runtime/kernels/kernel_cache.hpp"

namespace kiln::runtime {

/// A PrintCounts, and the room for records.
inline constexpr std::size_t print_buffer_bytes =
    sizeof(PrintCounts) + print_buffer_words * sizeof(std::uint64_t);

/// Writes the text of a print buffer's copy to stdout, and says on stderr if any was lost.
void write_prints(const std::byte* buffer, KernelCache& kernels);

}  // namespace kiln::runtime
