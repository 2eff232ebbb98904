// The host's side of the intrinsics for launches of groups.
#include <atomic>
#include <bit>

#include "backends/debug/group.hpp"
#include "kiln/detail/intrinsics.hpp"

using kiln::debug::Group;
using Kind = kiln::debug::Meeting::Kind;

namespace {

std::int32_t along(const auto& axes, int axis) {
  return static_cast<std::int32_t>(axes[static_cast<std::size_t>(axis)]);
}

std::int32_t first_of_segment(std::int32_t width) { return kiln_lane() / width * width; }

std::int32_t unless_past_segment(std::int32_t source, std::int32_t width) {
  return source < first_of_segment(width) + width ? source : kiln_lane();
}

std::uint32_t shuffle(const void* place, std::uint32_t value, std::int32_t source) {
  return static_cast<std::uint32_t>(Group::current().meet({Kind::shuffle, place, value, source}));
}

}  // namespace

std::int32_t kiln_thread_index(int axis) { return along(Group::current().thread_index(), axis); }
std::int32_t kiln_group_index(int axis) { return along(Group::current().index(), axis); }
std::int32_t kiln_group_size(int axis) { return along(Group::current().launch().group, axis); }
std::int32_t kiln_group_count(int axis) { return along(Group::current().launch().extent, axis); }
std::int32_t kiln_lane() { return Group::current().lane(); }
std::int32_t kiln_warp_size() { return Group::current().warp_size(); }

std::uint64_t kiln_shared_array(std::uint32_t bytes, std::uint32_t alignment) {
  return std::bit_cast<std::uintptr_t>(Group::current().shared().array_of_caller(bytes, alignment));
}

std::uint64_t kiln_dynamic_shared() {
  return std::bit_cast<std::uintptr_t>(Group::current().shared().dynamic());
}

std::int32_t kiln_dynamic_shared_size() {
  return static_cast<std::int32_t>(Group::current().shared().dynamic_bytes());
}

void kiln_barrier() { Group::current().meet({Kind::barrier, __builtin_return_address(0)}); }

std::int32_t kiln_barrier_count(bool vote) {
  return static_cast<std::int32_t>(
      Group::current().meet({Kind::barrier, __builtin_return_address(0), vote ? 1U : 0U}));
}

std::uint32_t kiln_shuffle(std::uint32_t value, std::int32_t lane, std::int32_t width) {
  return shuffle(__builtin_return_address(0), value,
                 first_of_segment(width) + (lane & (width - 1)));
}

std::uint32_t kiln_shuffle_up(std::uint32_t value, std::int32_t distance, std::int32_t width) {
  const std::int32_t source = kiln_lane() - distance;
  return shuffle(__builtin_return_address(0), value,
                 source >= first_of_segment(width) ? source : kiln_lane());
}

std::uint32_t kiln_shuffle_down(std::uint32_t value, std::int32_t distance, std::int32_t width) {
  return shuffle(__builtin_return_address(0), value,
                 unless_past_segment(kiln_lane() + distance, width));
}

std::uint32_t kiln_shuffle_xor(std::uint32_t value, std::int32_t mask, std::int32_t width) {
  return shuffle(__builtin_return_address(0), value,
                 unless_past_segment(kiln_lane() ^ mask, width));
}

// To the threads it is a vote that nobody counts.
void kiln_warp_barrier() { Group::current().meet({Kind::ballot, __builtin_return_address(0)}); }

std::uint64_t kiln_ballot(bool vote) {
  return Group::current().meet({Kind::ballot, __builtin_return_address(0), vote ? 1U : 0U});
}

std::int32_t kiln_group_is_whole() { return 0; }

// A group's threads share one of the host's.
void kiln_group_fence() { std::atomic_signal_fence(std::memory_order_seq_cst); }
