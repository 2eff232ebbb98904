#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/thread_pool.hpp"

namespace kiln::cpu {

/// Decides how a kernel's launches are shared among threads, by how long its indices took before.
/// A launch that should be over before other threads could help stays on the calling one.
class Pacer {
 public:
  /// `grain` is a first guess at how many indices are worth sharing. `step` of them run together,
  /// in the lanes of a vector.
  Pacer(std::int64_t grain, std::int64_t step);

  /// As `parallel_for`, with ranges that start at multiples of the step.
  void run(std::int64_t count, const runtime::RangeBody& body);

 private:
  /// Returns how many indices it ran: all, unless they turn out to be slow.
  std::int64_t run_alone(std::int64_t count, const runtime::RangeBody& body);
  void share(std::int64_t first, std::int64_t count, const runtime::RangeBody& body);

  std::atomic<double> nanoseconds_per_index_;
  std::int64_t step_;
};

}  // namespace kiln::cpu
