// The host's side of the intrinsics: for kernels on this back end, and for views in host code.
#include "kiln/detail/intrinsics.hpp"

#include <bit>

#include "backends/debug/kernel_thread.hpp"
#include "kiln/error.hpp"
#include "runtime/memory/buffer_table.hpp"

using namespace kiln::debug;

void* kiln_view_address(std::uint64_t handle) {
  if ((handle & kiln::runtime::handle_mark) == 0) {
    return std::bit_cast<void*>(static_cast<std::uintptr_t>(handle));
  }
  fail_if_in_kernel({"a view was used that the launch could not see, in a union or a buffer"});
  throw kiln::InvalidArgument(
      "a view's elements are on the device, so only a kernel can reach them. On the host, use "
      "download or copy");
}

/// A kernel on this back end works on the host's own object.
void* kiln_mirror_address(std::uint64_t handle, std::uint64_t address) {
  kiln_view_address(handle);
  return std::bit_cast<void*>(static_cast<std::uintptr_t>(address));
}

std::int32_t kiln_launch_index(int axis) {
  return static_cast<std::int32_t>(current_index()[static_cast<std::size_t>(axis)]);
}

std::int64_t kiln_launch_long_index() { return current_index()[0]; }

void kiln_check(bool holds, const char* message, std::int64_t first, std::int64_t second,
                const char* file, int line) {
  if (holds) return;
  const Failure failure{message, {first, second}, file, line};
  fail_if_in_kernel(failure);
  throw kiln::InvalidArgument(describe(failure));
}

void kiln_require(bool holds, const char* message, std::int64_t first, std::int64_t second) {
  kiln_check(holds, message, first, second, nullptr, 0);
}
