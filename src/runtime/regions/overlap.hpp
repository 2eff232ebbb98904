#pragma once

#include "kiln/detail/transfer_types.hpp"

namespace kiln::runtime {

/// Whether the bytes between the first and last elements of two views have any in common.
bool spans_overlap(const detail::Region& a, const detail::Region& b);

/// Whether some byte is in an element of each. Views that interleave, as columns do, have none.
bool share_bytes(const detail::Region& a, const detail::Region& b);

}  // namespace kiln::runtime
