// The threads of one group, in a launch over `Groups`.
//
// All of a group's threads must reach the same barrier. One that has returned counts as arrived,
// and has no vote.
#pragma once

#include <cstdint>
#include <memory>

#include "kiln/kernel/index.hpp"
#include "kiln/kernel/shared_memory.hpp"

namespace kiln::group {

/// This thread's place in the group, and how many threads the group has.
inline Index3D index() {
  return {kiln_thread_index(0), kiln_thread_index(1), kiln_thread_index(2)};
}
inline Index3D size() { return {kiln_group_size(0), kiln_group_size(1), kiln_group_size(2)}; }

/// The same place as one number, with `x` changing fastest.
inline std::int32_t linear_index() {
  return (index().z * size().y + index().y) * size().x + index().x;
}

/// Waits for the group. What any of its threads wrote before is visible to all afterwards.
[[gnu::always_inline]] inline void barrier() { kiln_barrier(); }

/// A barrier that also tells for how many, all or any of the threads `vote` holds.
[[gnu::always_inline]] inline std::int32_t barrier_count(bool vote) {
  return kiln_barrier_count(vote);
}
[[gnu::always_inline]] inline bool barrier_and(bool vote) { return barrier_count(!vote) == 0; }
[[gnu::always_inline]] inline bool barrier_or(bool vote) { return barrier_count(vote) != 0; }

/// A barrier that gives every thread the `value` of the one whose linear index is `source`.
template <class T>
[[nodiscard, gnu::always_inline]] inline T broadcast(const T& value, std::int32_t source,
                                                     detail::SourceLine where = {}) {
  where.check(source >= 0 && source < size().size(), "there is no thread {0} in a group of {1}",
              source, size().size());
  T* slot = shared_array<T, 1>().data();
  if (linear_index() == source) std::construct_at(slot, value);
  barrier();
  const T result = *slot;
  barrier();  // In a loop, the next round writes the same slot.
  return result;
}

/// Orders this thread's earlier accesses before its later ones, as its group sees them.
inline void fence() { kiln_group_fence(); }

}  // namespace kiln::group
