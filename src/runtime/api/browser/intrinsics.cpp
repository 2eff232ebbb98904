// The host's side of the intrinsics. A page has no debug back end, so only host code calls these.
#include "kiln/detail/intrinsics.hpp"

#include "kiln/error.hpp"
#include "runtime/kernels/fault.hpp"
#include "runtime/memory/buffer_table.hpp"

namespace {

[[noreturn]] void outside_kernel() {
  throw kiln::InvalidArgument(
      "the grid, groups, warps and shared memory exist only in a kernel, and host code used them");
}

}  // namespace

void* kiln_mirror_address(std::uint64_t handle, std::uint64_t /*address*/) {
  return kiln_view_address(handle);
}

void* kiln_view_address(std::uint64_t handle) {
  if ((handle & kiln::runtime::handle_mark) == 0) return nullptr;  // A view of no buffer.
  throw kiln::InvalidArgument(
      "a view's elements are on the device, so only a kernel can reach them. On the host, use "
      "download or copy");
}

void kiln_check(bool holds, const char* message, std::int64_t first, std::int64_t second,
                const char* file, int line) {
  if (holds) return;
  const kiln::ir::Site site{message, file != nullptr ? file : "", static_cast<std::uint32_t>(line)};
  throw kiln::InvalidArgument(kiln::runtime::describe_site(site, {first, second}));
}

void kiln_require(bool holds, const char* message, std::int64_t first, std::int64_t second) {
  kiln_check(holds, message, first, second, nullptr, 0);
}

void kiln_check_halo(std::uint64_t /*handle*/, std::int64_t /*offset*/, const char* /*file*/,
                     int /*line*/) {}

std::int32_t kiln_launch_index(int /*axis*/) { outside_kernel(); }
std::int64_t kiln_launch_long_index() { outside_kernel(); }
std::int32_t kiln_thread_index(int /*axis*/) { outside_kernel(); }
std::int32_t kiln_group_index(int /*axis*/) { outside_kernel(); }
std::int32_t kiln_group_size(int /*axis*/) { outside_kernel(); }
std::int32_t kiln_group_count(int /*axis*/) { outside_kernel(); }
std::int32_t kiln_lane() { outside_kernel(); }
std::int32_t kiln_warp_size() { outside_kernel(); }
std::uint64_t kiln_shared_array(std::uint32_t /*bytes*/, std::uint32_t /*alignment*/) {
  outside_kernel();
}
std::uint64_t kiln_dynamic_shared() { outside_kernel(); }
std::int32_t kiln_dynamic_shared_size() { outside_kernel(); }
void kiln_barrier() { outside_kernel(); }
void kiln_warp_barrier() { outside_kernel(); }
std::int32_t kiln_barrier_count(bool /*vote*/) { outside_kernel(); }
std::uint32_t kiln_shuffle(std::uint32_t /*value*/, std::int32_t /*lane*/, std::int32_t /*width*/) {
  outside_kernel();
}
std::uint32_t kiln_shuffle_up(std::uint32_t /*value*/, std::int32_t /*distance*/,
                              std::int32_t /*width*/) {
  outside_kernel();
}
std::uint32_t kiln_shuffle_down(std::uint32_t /*value*/, std::int32_t /*distance*/,
                                std::int32_t /*width*/) {
  outside_kernel();
}
std::uint32_t kiln_shuffle_xor(std::uint32_t /*value*/, std::int32_t /*mask*/,
                               std::int32_t /*width*/) {
  outside_kernel();
}
std::uint64_t kiln_ballot(bool /*vote*/) { outside_kernel(); }
void kiln_group_fence() {}
std::int32_t kiln_group_is_whole() { outside_kernel(); }
