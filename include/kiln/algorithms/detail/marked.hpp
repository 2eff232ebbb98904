// Ranks elements by a scan, with threads that never cooperate. A scan reads its source more than
// once, so the test's answers are stored first.
#pragma once

#include <cstdint>
#include <functional>

#include "kiln/algorithms/detail/each.hpp"
#include "kiln/algorithms/detail/runs.hpp"

namespace kiln::detail::marked {

/// A source of ones for the elements that are chosen, and zeros for the others.
template <class Elements, class Test>
struct Marks {
  Elements elements;
  Test test;

  std::int64_t size() const { return elements.size(); }
  std::uint32_t operator[](std::int64_t index) const { return test(index, elements[index]); }
};

template <class Elements, class Sink>
struct Ranked {
  Elements elements;
  View<const std::uint32_t> marks;
  Sink sink;
  View<std::int64_t> total;

  void operator()(std::int64_t index, std::int64_t before) const {
    sink(index, elements[index], marks[index] != 0, before);
    if (!Sink::reads_total && index == marks.size() - 1) total[0] = before + marks[index];
  }
};

template <class Elements, class Test, class Sink>
void rank(Job& job, const Elements& elements, const Test& test, const Sink& sink,
          View<std::int64_t> total) {
  const auto marks = stored<std::uint32_t>(job, Marks<Elements, Test>{elements, test});
  const auto counts = transformed<std::int64_t>(marks, std::identity{});
  const Combine<std::int64_t, std::plus<>> add{};
  if constexpr (Sink::reads_total) runs::reduce(job, counts, total, Initial<std::int64_t>(), add);
  runs::scan(job, counts, Ranked<Elements, Sink>{elements, marks, sink, total},
             Initial<std::int64_t>(0), add);
}

}  // namespace kiln::detail::marked
