// The bits of a pointer on a device that has no addresses: a tag that names its variable, above a
// byte offset. A buffer keeps its tag for life, so a launch patches views as it does elsewhere.
#pragma once

#include <cstdint>

#include "support/bits.hpp"

namespace kiln::tagged_pointer {

inline constexpr unsigned offset_bits = 40;
inline constexpr std::uint64_t offset_mask = low_bits(offset_bits);

/// Null has tag 0, and a kernel's own variables have those below the buffers'. The top bit stays
/// clear, since it marks a handle.
inline constexpr std::uint64_t first_buffer_tag = std::uint64_t{1} << 20;
inline constexpr std::uint64_t tag_limit = std::uint64_t{1} << (63 - offset_bits);

constexpr std::uint64_t start_of(std::uint64_t tag) { return tag << offset_bits; }
constexpr std::uint64_t tag_of(std::uint64_t bits) { return bits >> offset_bits; }

}  // namespace kiln::tagged_pointer
