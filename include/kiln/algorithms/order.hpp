// How sorts, merges and searches are told the order of their keys. Each takes either of:
//
// - An Order, for integers or enumerations of up to 64 bits, Half, BFloat16, float or double. -0
// and
//   +0 are equal. So are all NaNs, which come last in either order.
// - A comparison `before(a, b)`, for keys of any type. As for std::sort, it must be a strict weak
//   order. If it is not, the results are unspecified, but the algorithm ends, gives the comparison
//   only elements of its input, and stays within its buffers.
#pragma once

#include <cstdint>

namespace kiln {

enum class Order : std::uint8_t { ascending, descending };

}  // namespace kiln
