// What stands for the functions that count the owners of a shared_ptr.
//
// A count on the thread's heap is the thread's alone, and needs no atomics. One in a mirror is left
// as it is, since a thread's copies end with it. Only a kernel that may store a pointer in a mirror
// must keep that count true.
#pragma once

#include <atomic>
#include <memory>

extern "C" {
bool kiln_is_mirrored(const void* pointer);
bool kiln_relinks_mirror();
}

namespace kiln::kernel_library {

/// Has the layout of the standard library's own.
class OwnerCounts {
 public:
  virtual ~OwnerCounts() = default;
  virtual void destroy_object() = 0;
#if defined(__GLIBCXX__)
  using Count = int;
  static constexpr Count none = 0;
#else
  using Count = long;
  static constexpr Count none = -1;
  virtual const void* deleter() = 0;
#endif
  virtual void destroy_counts() = 0;

  Count owners;
  Count observers;  ///< All the owners together are one more.

  [[gnu::always_inline]] Count read(Count& count) const {
    return is_contended() ? std::atomic_ref(count).load(std::memory_order_relaxed) : count;
  }

  /// Returns whether there are none left.
  [[gnu::always_inline]] bool change(Count& count, Count step) const {
    if (!kiln_is_mirrored(this)) return (count += step) == none;
    return kiln_relinks_mirror() &&
           std::atomic_ref(count).fetch_add(step, std::memory_order_relaxed) + step == none;
  }

 private:
  [[gnu::always_inline]] bool is_contended() const {
    return kiln_relinks_mirror() && kiln_is_mirrored(this);
  }
};

// NOLINTBEGIN(misc-definitions-in-headers): only library.cpp includes it.
extern "C" {

[[gnu::always_inline]] void kiln_add_owner(OwnerCounts* counts) {
  counts->change(counts->owners, 1);
}
[[gnu::always_inline]] void kiln_add_observer(OwnerCounts* counts) {
  counts->change(counts->observers, 1);
}

[[gnu::always_inline]] void kiln_remove_observer(OwnerCounts* counts) {
  if (counts->change(counts->observers, -1)) counts->destroy_counts();
}

[[gnu::always_inline]] void kiln_remove_owner(OwnerCounts* counts) {
  if (!counts->change(counts->owners, -1)) return;
  counts->destroy_object();
  kiln_remove_observer(counts);
}

[[gnu::always_inline]] long kiln_count_owners(OwnerCounts* counts) {
  return counts->read(counts->owners) - OwnerCounts::none;
}

/// The last owner of something in a mirror cannot go while a kernel runs: that is a fault.
[[gnu::always_inline]] bool kiln_try_to_add_owner(OwnerCounts* counts) {
  if (kiln_count_owners(counts) == 0) return false;
  kiln_add_owner(counts);
  return true;
}

[[gnu::always_inline]] OwnerCounts* kiln_lock(OwnerCounts* counts) {
  return kiln_try_to_add_owner(counts) ? counts : nullptr;
}
}
// NOLINTEND(misc-definitions-in-headers)

}  // namespace kiln::kernel_library
