// What the tiles and kilnc agree on. In a kernel, each function is the operation of that name in
// kiln's IR. The bodies here serve the debug back end.
#pragma once

#include <cstdint>

#include "kiln/detail/intrinsics.hpp"

namespace kiln::detail {

/// What multiplies a device's tiles. From `registers` on, a device has those before its own too.
enum class MatrixUnit : std::uint8_t {
  plain,       ///< A loop for each element.
  vectors,     ///< A processor's vectors, with a thread in each lane.
  registers,   ///< Any GPU's arithmetic, on a block of registers in each thread.
  warps,       ///< PTX's `mma.sync`, from compute capability 8.0.
  warpgroups,  ///< PTX's `wgmma`, for four warps at once, on 9.0 alone.
};

}  // namespace kiln::detail

extern "C" {

/// The device's MatrixUnit.
inline std::int32_t kiln_matrix_unit() { return 0; }

/// Whether a launch's facts, such as its strides of one, prove that this holds.
inline bool kiln_is_known(bool holds) { return holds; }

/// As kiln_shared_array, with numbers that need only be constant at launch. All calls with the same
/// `area`, other than zero, give the same memory.
[[gnu::always_inline]] inline std::uint64_t kiln_allocate_shared(std::uint32_t bytes,
                                                                 std::uint32_t alignment,
                                                                 std::uint32_t /*area*/) {
  return kiln_shared_array(bytes, alignment);
}

/// Runs the literal `text` as PTX. In it, #0 stands for `count` integers or floats of 4 or 8 bytes,
/// which it may change, and #1 to #9 for the integers that follow.
// NOLINTNEXTLINE(modernize-avoid-variadic-functions): one name must serve any operands.
inline void kiln_assembly(const char* /*text*/, void* /*items*/, std::int32_t /*count*/,
                          std::int32_t /*item_bytes*/, std::int32_t /*are_floats*/, ...) {}
}
