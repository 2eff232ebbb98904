#pragma once

#include <cstdint>

namespace kiln::runtime {

/// Set in the handle of a view of a whole split buffer, of which a process holds only a part. No
/// buffer has such a handle, so nothing can use the view until kiln::mpi has cleared the bit.
inline constexpr std::uint64_t split_mark = std::uint64_t{1} << 62;

}  // namespace kiln::runtime
