// What the headers and kilnc agree on. In a kernel, kilnc turns each of these functions into IR. On
// the host they are ordinary functions of the library, which serve the debug back end.
#pragma once

#include <cstdint>

// Leaves the host's copy of a function unoptimised. kilnc does that to whatever leads to a barrier,
// for the debug back end, and is spared compiling the file again if it finds it done.
#if defined(__clang__)
#define KILN_DETAIL_COOPERATES [[clang::optnone]]
#else
#define KILN_DETAIL_COOPERATES
#endif

extern "C" {

/// The address behind a view's handle. Outside a kernel it throws InvalidArgument.
void* kiln_view_address(std::uint64_t handle);

/// A pointer to what is at the host's `address` in the mirror with that handle. Outside a kernel it
/// throws InvalidArgument.
void* kiln_mirror_address(std::uint64_t handle, std::uint64_t address);

/// The index that this thread runs the kernel for. `axis` is a literal.
std::int32_t kiln_launch_index(int axis);
std::int64_t kiln_launch_long_index();

// The thread's place in a launch of groups. `axis` is a literal.
std::int32_t kiln_thread_index(int axis);
std::int32_t kiln_group_index(int axis);
std::int32_t kiln_group_size(int axis);
std::int32_t kiln_group_count(int axis);
std::int32_t kiln_lane();
std::int32_t kiln_warp_size();

// The debug back end tells these apart by where they are called from, so the host's compiler must
// neither copy nor merge a call.
#if defined(__clang__)
#define KILN_ONE_PLACE [[clang::nomerge, clang::noduplicate, clang::not_tail_called]]
#else
#define KILN_ONE_PLACE
#endif

/// The handle of an array in the group's shared memory. Both arguments are literals.
KILN_ONE_PLACE std::uint64_t kiln_shared_array(std::uint32_t bytes, std::uint32_t alignment);
/// The handle of the shared memory that the launch asked for, which is aligned to 16 bytes.
std::uint64_t kiln_dynamic_shared();
std::int32_t kiln_dynamic_shared_size();

// As the operations of the same names in kiln's IR.
KILN_ONE_PLACE void kiln_barrier();
KILN_ONE_PLACE std::int32_t kiln_barrier_count(bool vote);
KILN_ONE_PLACE void kiln_warp_barrier();
KILN_ONE_PLACE std::uint32_t kiln_shuffle(std::uint32_t value, std::int32_t lane,
                                          std::int32_t width);
KILN_ONE_PLACE std::uint32_t kiln_shuffle_up(std::uint32_t value, std::int32_t distance,
                                             std::int32_t width);
KILN_ONE_PLACE std::uint32_t kiln_shuffle_down(std::uint32_t value, std::int32_t distance,
                                               std::int32_t width);
KILN_ONE_PLACE std::uint32_t kiln_shuffle_xor(std::uint32_t value, std::int32_t mask,
                                              std::int32_t width);
KILN_ONE_PLACE std::uint64_t kiln_ballot(bool vote);
void kiln_group_fence();
std::int32_t kiln_group_is_whole();

#undef KILN_ONE_PLACE

/// Unless `holds`, raises `message`, a literal in which {0} and {1} stand for the two numbers: as
/// InvalidArgument on the host, and as KernelFault from a kernel on `debug` or in checked mode.
/// Elsewhere the call vanishes. A caller is always_inline, so that the user's line is the one
/// named.
void kiln_check(bool holds, const char* message, std::int64_t first, std::int64_t second,
                const char* file, int line);

/// As kiln_check, but it never vanishes.
void kiln_require(bool holds, const char* message, std::int64_t first, std::int64_t second);

/// As kiln_check, for an access at the `offset` in bytes from a view's handle. In a launch over a
/// rank's share it must be within that view's HeldBytes, and in any other the call does nothing.
void kiln_check_halo(std::uint64_t handle, std::int64_t offset, const char* file, int line);
}

namespace kiln::detail {

// kilnc finds these types by name in a kernel's arguments, and tells the run time their offsets.

/// Where a view starts. On the host, `handle` names a buffer and has its top bit set, or is zero. A
/// launch replaces it with the bits of a pointer to the view's first element, and `offset` with 0.
struct ViewOrigin {
  std::uint64_t handle = 0;
  std::int64_t offset = 0;  ///< In bytes.
};

/// A kernel may follow the host's addresses from `start` on, to the bytes of a buffer from
/// `position` on. The buffer also has a margin on each side, so one check serves all of a small
/// object.
struct MirrorWindow {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::uint64_t position = 0;
};
inline constexpr std::uint64_t mirror_margin = 256;

/// Where a mirror is.
struct MirrorOrigin {
  ViewOrigin buffer;
  MirrorWindow block;      ///< What the mirror has allocated.
  MirrorWindow constants;  ///< The program's, if anything in the block may point to them.
  std::uint64_t object = 0;
};

/// The step between elements along one axis. Kernels are compiled apart for a step of 1.
struct Stride {
  std::int32_t elements = 1;
};

/// What a launch over a rank's share may reach of one view, in bytes from the view's start.
struct HeldBytes {
  std::int64_t first = INT64_MIN;
  std::int64_t end = INT64_MAX;
  std::int64_t first_owned = INT64_MIN;  ///< It may write only these.
  std::int64_t end_of_owned = INT64_MAX;
};

inline constexpr const char* beyond_the_halo =
    "a split buffer is used beyond its halo. Give it a wider one, as in {{.halo = 1}";

/// Kernels are compiled apart for each value.
template <class T>
struct SpecializedValue {
  T value;
};

}  // namespace kiln::detail
