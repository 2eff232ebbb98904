// Counting elements by their bins.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>

#include "kiln/algorithms/detail/forms.hpp"

namespace kiln {
namespace detail {

/// Counts are 32 bits wide while they are made, so a longer input is taken in parts.
inline constexpr std::int64_t most_counted_at_once = std::int64_t{1} << 31;

/// A source of the bins of one part of a sequence.
template <class Sequence, class ToBin>
struct BinsOfPart {
  Sequence elements;
  ToBin to_bin;
  Specialized<std::int64_t> first;

  std::int64_t size() const { return std::min(elements.size() - first, most_counted_at_once); }
  std::int64_t operator[](std::int64_t index) const {
    return static_cast<std::int64_t>(to_bin(elements[first + index]));
  }
};

template <class Sequence, class ToBin, class Bins>
void count_bins(Job& job, const Sequence& elements, const ToBin& to_bin, const Bins& bins) {
  constexpr bool is_direct = is_contiguous<Bins> && sizeof(ElementOf<Bins>) == 4;
  View<std::uint32_t> counts;
  if constexpr (is_direct) {
    counts = bins.template cast<std::uint32_t>();
  } else {
    counts = job.scratch<std::uint32_t>(bins.size());
  }
  fill_sequence(job, bins, 0);
  for (std::int64_t first = 0; first < elements.size(); first += most_counted_at_once) {
    if constexpr (!is_direct) fill_sequence(job, counts, 0);
    forms::histogram(job, BinsOfPart<Sequence, ToBin>{elements, to_bin, first}, counts);
    if constexpr (!is_direct) transform_sequences(job, bins, std::plus<>{}, bins, counts);
  }
}

}  // namespace detail

/// Sets each of `bins`, which are integers of 32 or 64 bits, to the count of the elements for which
/// `to_bin` gives its index. Any other result is a KernelFault, and leaves the counts unspecified.
template <detail::OnDevice In, detail::OnDevice Bins, class ToBin = std::identity>
void histogram(Workspace on, const In& in, Bins&& bins, ToBin to_bin = {}) {
  using Count = detail::ElementOf<Bins>;
  detail::check_callable<ToBin, detail::ElementOf<In>>();
  using Bin = detail::ResultOf<ToBin, detail::ElementOf<In>>;
  static_assert(std::integral<Bin> || std::is_enum_v<Bin>,
                "an element's bin must be an integer: give histogram a lambda that makes one");
  static_assert(detail::AtomicInteger<Count>, "a histogram counts in integers of 32 or 64 bits");
  const auto from = detail::view_of(in);
  const auto to = detail::view_of(bins);
  detail::Job::run(on, "histogram", [&](detail::Job& job) {
    job.expect_usable(from, to);
    job.expect(from.empty() || !to.empty(), "there are no bins for the {0} elements", from.size());
    job.expect(detail::as_unsigned(from.size()) <= std::numeric_limits<Count>::max(),
               "bins of {0} bytes cannot count {1} elements", sizeof(Count), from.size());
    detail::count_bins(job, detail::read_before(job, from, to), to_bin, detail::for_writing(to));
  });
}

}  // namespace kiln
