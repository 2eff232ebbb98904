// Segments as a sort sees them: Rows, or CheckedSegments.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kiln/algorithms/detail/each.hpp"
#include "kiln/algorithms/detail/segments.hpp"

namespace kiln::detail {

template <class Segments>
void check_segment(LongIndex1D number, const Segments& segments, std::int64_t size,
                   View<std::uint32_t> is_bad) {
  // A thread for each offset, so that a lone one is checked too.
  const std::int64_t start = segments.start(std::max<std::int64_t>(number - 1, 0));
  const std::int64_t end = segments.start(number);
  if (start < 0 || start > end || end > size) is_bad[0] = 1;
  require_segment(segments, start, end, size);
}

/// The caller's segments, or if any of them is bad, empty ones. So no two that are sorted overlap.
template <class Segments>
class CheckedSegments {
 public:
  CheckedSegments(Job& job, const Segments& segments, std::int64_t size) : segments_(segments) {
    const auto is_bad = zeroed_scratch<std::uint32_t>(job, 1);
    job.launch<check_segment<Segments>>(segments.count() + 1, segments, size, is_bad);
    is_bad_ = is_bad;
  }

  std::int64_t count() const { return segments_.count(); }
  std::int64_t start(std::int64_t segment) const {
    const std::int64_t given = segments_.start(segment);
    return is_bad_[0] != 0 ? 0 : given;
  }
  std::int64_t ended_by(std::int64_t element, std::int64_t low, std::int64_t high) const {
    return is_bad_[0] != 0 ? high : segments_.ended_by(element, low, high);
  }

 private:
  Segments segments_;
  View<const std::uint32_t> is_bad_;
};

struct Span {
  std::int64_t first, size;

  std::int64_t end() const { return first + size; }
};

Span span_of(const auto& segments, std::int64_t number) {
  const std::int64_t first = segments.start(number);
  return {first, segments.start(number + 1) - first};
}

/// The segment that has this element. If none does, an empty one there.
Span segment_around(const auto& segments, std::int64_t element) {
  const std::int64_t number = segments.ended_by(element, 0, segments.count());
  if (number == segments.count() || segments.start(number) > element) return {element, 0};
  return span_of(segments, number);
}

}  // namespace kiln::detail
