// Scans each segment, by one scan of elements that say whether they start one.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "kiln/algorithms/detail/forms.hpp"

namespace kiln::detail {

// Each kind of heads tells whether an element lies in any segment, and whether it starts one.

struct HeadsOfRows {
  std::uint32_t columns;
  Specialized<bool> is_short;  ///< Dividing is several times as quick in 32 bits.

  static bool covers(std::int64_t /*index*/) { return true; }
  bool operator[](std::int64_t index) const {
    return (is_short ? static_cast<std::uint32_t>(index) % columns
                     : as_unsigned(index) % columns) == 0;
  }
};

template <class Segments>
struct MarkedHeads {
  Segments segments;
  View<const std::uint32_t> bits;

  bool covers(std::int64_t index) const {
    const std::int64_t end = segments.start(segments.count());
    return index >= segments.start(0) && index < end;
  }
  bool operator[](std::int64_t index) const {
    const bool is_outside = !covers(index);
    return (bits[index >> 5] >> (index & 31) & 1) != 0 || is_outside;
  }
};

/// The heads of short segments share a word, and a thread sets those that it has with one atomic.
inline constexpr int heads_per_thread = 8;

template <class Segments>
void mark_heads(LongIndex1D thread, const Segments& segments, std::int64_t size,
                View<std::uint32_t> bits) {
  std::array<std::int64_t, heads_per_thread + 1> starts;
  for (int k = 0; k <= heads_per_thread; ++k) {
    starts[k] = segments.start(std::min(thread * heads_per_thread + k, segments.count()));
  }
  for (int k = 0; k < heads_per_thread; ++k) {
    require_segment(segments, starts[k], starts[k + 1], size);
  }
  std::uint32_t heads = 0;
  for (int k = 0; k < heads_per_thread; ++k) {
    if (starts[k] < starts[k + 1]) heads |= 1U << (starts[k] & 31);
    const bool ends_word = k + 1 == heads_per_thread || starts[k] >> 5 != starts[k + 1] >> 5;
    if (!ends_word || heads == 0) continue;
    // No two add the same bit, and `webgl` has no other way to set one.
    atomic::add(bits[starts[k] >> 5], std::exchange(heads, 0));
  }
}

template <class Offsets>
auto heads_of(Job& job, const SegmentsAt<Offsets>& segments, std::int64_t size) {
  const auto bits = zeroed_scratch<std::uint32_t>(job, count_of_parts(size, 32));
  job.launch<mark_heads<SegmentsAt<Offsets>>>(count_of_parts(segments.count(), heads_per_thread),
                                              segments, size, bits);
  return MarkedHeads<SegmentsAt<Offsets>>{segments, bits};
}

inline HeadsOfRows heads_of(Job& /*job*/, const Rows& rows, std::int64_t size) {
  return {static_cast<std::uint32_t>(rows.columns), size <= UINT32_MAX};
}

template <class T, class Sequence, class Heads, class Op>
struct WithHeads {
  using Read = T;

  Sequence elements;
  Heads heads;
  Initial<T> initial;
  Op combine;

  static Headed<T> padding() { return {filler<T>(), 1}; }
  std::int64_t size() const { return elements.size(); }
  Headed<T> operator[](std::int64_t index) const {
    const auto element = static_cast<T>(elements[index]);
    const bool is_head = heads[index];
    return {initial && is_head && heads.covers(index) ? combine(*initial, element) : element,
            is_head};
  }
};

template <class T, class Sequence, class Heads>
struct StoredInSegments {
  StoredIn<Sequence> out;
  Heads heads;
  Initial<T> initial;

  void operator()(std::int64_t index, const Headed<T>& fold) const {
    if (heads.covers(index)) out(index, initial && heads[index] ? *initial : fold.value);
  }
};

/// `segments_of(job)` gives a SegmentsAt or Rows.
template <class T, class Op>
void scan_segments(const Workspace& on, const char* name, const auto& in, auto segments_of,
                   const auto& out, const Initial<T>& initial, const Op& op) {
  check_callable<Op, T, T>();
  Job::run(on, name, [&](Job& job) {
    job.expect_usable(in, out);
    job.expect_alike("input", in, "output", out);
    auto heads = heads_of(job, segments_of(job), in.size());
    if (in.empty()) return;
    auto elements = read_for_scan(job, in, out);
    const Combine<T, Op> combine{op};
    forms::scan(job,
                WithHeads<T, decltype(elements), decltype(heads), Combine<T, Op>>{elements, heads,
                                                                                  initial, combine},
                StoredInSegments{stored_in(out), heads, initial},
                initial ? Initial<Headed<T>>({*initial, 1}) : Initial<Headed<T>>(),
                WithinSegments<T, Combine<T, Op>>{combine});
  });
}

}  // namespace kiln::detail
