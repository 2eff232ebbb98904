// The ways to cut a sequence into segments. Each has `count()`, and `start(segment)` for any
// segment up to and including `count()`. A segment ends where the next one starts. The host knows
// only `most()`, which is no less than the count.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include "kiln/algorithms/detail/sequences.hpp"

namespace kiln::detail {

/// The offsets are the caller's, and may be anything. A kernel stays within its buffers whatever
/// they are, and gives each segment to `require_segment`.
template <class Offsets>
struct SegmentsAt {
  Offsets offsets;

  std::int64_t most() const { return offsets.size() - 1; }
  std::int64_t count() const { return most(); }
  std::int64_t start(std::int64_t segment) const {
    return static_cast<std::int64_t>(offsets[segment]);
  }

  /// How many segments end at or before `element`, but no fewer than `low` nor more than `high`.
  std::int64_t ended_by(std::int64_t element, std::int64_t low, std::int64_t high) const {
    while (low < high) {
      const std::int64_t middle = low + ((high - low + 1) >> 1);
      const bool has_ended = start(middle) <= element;
      low = has_ended ? middle : low;
      high = has_ended ? high : middle - 1;
    }
    return low;
  }
};

/// Segments that an earlier kernel has found and counted. None is empty.
struct FoundSegments {
  SegmentsAt<View<const std::uint32_t>> room;
  View<const std::int64_t> found;

  std::int64_t most() const { return room.most(); }
  std::int64_t count() const { return found[0]; }
  std::int64_t start(std::int64_t segment) const { return room.start(segment); }
  std::int64_t ended_by(std::int64_t element, std::int64_t low, std::int64_t high) const {
    return room.ended_by(element, low, high);
  }
};

struct Rows {
  std::int64_t rows, columns;

  explicit Rows(Index2D extent) : rows(extent.y), columns(extent.x) {}

  /// One row, which may be longer than a matrix's.
  static Rows single(std::int64_t size) {
    Rows one(Index2D{0, 1});
    one.columns = size;
    return one;
  }

  std::int64_t most() const { return rows; }
  std::int64_t count() const { return rows; }
  std::int64_t start(std::int64_t row) const { return row * columns; }
  std::int64_t ended_by(std::int64_t element, std::int64_t low, std::int64_t high) const {
    return columns == 0 ? high : std::clamp(element / columns, low, high);
  }
};

/// Ends the thread with a KernelFault, unless the segment lies in a sequence of that size.
template <class Offsets>
[[gnu::always_inline]] inline void require_segment(const SegmentsAt<Offsets>& /*segments*/,
                                                   std::int64_t start, std::int64_t end,
                                                   std::int64_t size) {
  kiln_require(start <= end, "the offsets go down, from {0} to {1}", start, end);
  kiln_require(start >= 0 && end <= size, "offset {0} is outside an input of {1} elements",
               start < 0 ? start : end, size);
}

/// The other kinds are not the caller's, and need no check.
void require_segment(const auto& /*segments*/, std::int64_t /*start*/, std::int64_t /*end*/,
                     std::int64_t /*size*/) {}

/// A source of segments may read through indices of the caller's. It then keeps bad ones within
/// bounds, with no branch that would hold up its loads, and faults later in `require_reads()`.
[[gnu::always_inline]] inline void require_reads(const auto& source) {
  if constexpr (requires { source.require_reads(); }) source.require_reads();
}

/// The segments that a view of offsets gives, for an algorithm that writes `out`.
template <class AnyView>
auto segments_at(Job& job, const AnyView& offsets, const auto&... out) {
  static_assert(std::integral<ElementOf<AnyView>>, "offsets must be integers");
  job.expect(!offsets.empty(), "there are no offsets. Give one more than there are segments");
  const auto sequence = read_before(job, offsets, out...);
  return SegmentsAt<decltype(for_reading(job, offsets))>{sequence};
}

}  // namespace kiln::detail
