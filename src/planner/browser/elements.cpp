// The algorithms that move and count elements.
#include "planner/browser/planner.hpp"

namespace kiln::planner {

/// An element of any type, as a run of words.
template <class Word>
struct Rows {
  View<Word> words;
  Specialized<std::int32_t> length;

  std::int64_t size() const { return words.size() / length; }
};

/// Copies the element that an index names to the thread's own, or the other way.
template <class Word>
void move_rows(LongIndex1D row, Rows<const Word> in, Rows<Word> out,
               View<const std::int32_t> indices, Specialized<bool> gathers) {
  const std::int64_t named = indices[row];
  if (gathers) {
    kiln_require(detail::is_below(named, in.size()),
                 "index {0} is outside an input of {1} elements", named, in.size());
  } else {
    kiln_require(detail::is_below(named, out.size()),
                 "index {0} is outside an output of {1} elements", named, out.size());
  }
  const std::int64_t from = (gathers ? named : row) * in.length;
  const std::int64_t to = (gathers ? row : named) * in.length;
  for (int word = 0; word < in.length; ++word) out.words[to + word] = in.words[from + word];
}

/// `totals` counts the elements that are kept, up to and with each one.
template <class Word>
void keep_rows(LongIndex1D row, Rows<const Word> in, Rows<Word> out,
               View<const std::uint32_t> totals) {
  const std::int64_t before = row == 0 ? 0 : totals[row - 1];
  if (totals[row] == before) return;
  for (int word = 0; word < in.length; ++word) {
    out.words[before * in.length + word] = in.words[row * in.length + word];
  }
}

template <class Word>
void repeat_row(LongIndex1D word, View<Word> out, View<const Word> element,
                Specialized<std::int32_t> length) {
  out[word] = element[word % length];
}

template <class T>
void mark_changes(LongIndex1D index, View<const T> in, View<std::uint32_t> flags) {
  flags[index] = index == 0 || !(in[index] == in[index - 1]) ? 1 : 0;
}

struct IsSet {
  std::uint32_t operator()(auto flag) const { return flag != 0 ? 1 : 0; }
};

namespace {

// Their views are as in algorithms.js, and no input overlaps an output.
enum class Algorithm : std::uint8_t {
  fill,
  gather,
  scatter,
  keep,
  sequence,
  histogram,
  mark_set,
  mark_changes
};

template <class Word>
void move_elements(Queue& on, const Call& call) {
  const auto length = static_cast<std::int32_t>(call.views[0].element_size / sizeof(Word));
  const Rows<const Word> in{call.view<const Word>(0), length};
  const Rows<Word> out{call.view<Word>(1), length};
  const auto indices = call.view<const std::int32_t>(2);
  switch (const auto algorithm = static_cast<Algorithm>(call.algorithm)) {
    case Algorithm::fill:
      return on.launch<repeat_row<Word>>(out.words.size(), out.words, in.words, length);
    case Algorithm::keep:
      return on.launch<keep_rows<Word>>(in.size(), in, out, call.view<const std::uint32_t>(2));
    default:
      return on.launch<move_rows<Word>>(indices.size(), in, out, indices,
                                        algorithm == Algorithm::gather);
  }
}

template <class T>
void use_numbers(Queue& on, const Call& call) {
  using Bits = detail::UnsignedOfSize<sizeof(T)>;
  using Alike = std::conditional_t<std::is_integral_v<T>, Bits, T>;  // For all but order.
  switch (static_cast<Algorithm>(call.algorithm)) {
    case Algorithm::sequence:
      return sequence(on, call.view<Alike>(0), call.value<Alike>(0), call.value<Alike>(1));
    case Algorithm::mark_changes:
      return on.launch<mark_changes<Alike>>(call.views[0].extent[0], call.view<const Alike>(0),
                                            call.view<std::uint32_t>(1));
    case Algorithm::mark_set:
      if constexpr (std::is_integral_v<T>)
        transform(on, call.view<const Bits>(0), call.view<std::uint32_t>(1), IsSet{});
      return;
    default:
      if constexpr (std::is_integral_v<T> && sizeof(T) <= 4) {
        with_wide(on, call.view<const T>(0), [&](auto bins) {
          histogram(on, bins.template cast<const std::int32_t>(), call.view<std::uint32_t>(1));
        });
      }
  }
}

}  // namespace

void plan(Queue& on, const Call& call) {
  if (static_cast<Algorithm>(call.algorithm) > Algorithm::keep) {
    return with_type(call.type, [&]<class T>(T /*tag*/) { use_numbers<T>(on, call); });
  }
  const bool has_words =
      (call.views[0].element_size | call.views[0].offset | call.views[1].offset) % 4 == 0;
  has_words ? move_elements<std::uint32_t>(on, call) : move_elements<std::uint8_t>(on, call);
}

}  // namespace kiln::planner
