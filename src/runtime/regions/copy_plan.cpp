#include "runtime/regions/copy_plan.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "support/insertion_sort.hpp"

namespace kiln::runtime {
namespace {

/// One loop of a copy, with its steps in bytes.
struct Loop {
  std::size_t count = 1;
  std::size_t to = 0;
  std::size_t from = 0;
};

std::array<std::size_t, 3> axes_fastest_first(const Strides& strides) {
  std::array<std::size_t, 3> axes{0, 1, 2};
  insertion_sort(axes, [&](std::size_t axis) { return strides[axis]; });
  return axes;
}

/// Starts with a loop over an element's bytes, and joins each axis to the last loop if it can.
std::vector<Loop> merged_loops(const StridedCopy& copy) {
  std::vector<Loop> loops{{copy.element_size, 1, 1}};
  for (const std::size_t axis : axes_fastest_first(copy.to)) {
    const Loop next{static_cast<std::size_t>(copy.extent[axis]),
                    static_cast<std::size_t>(copy.to[axis]) * copy.element_size,
                    static_cast<std::size_t>(copy.from[axis]) * copy.element_size};
    if (next.count == 1) continue;
    Loop& last = loops.back();
    if (next.to == last.count * last.to && next.from == last.count * last.from) {
      last.count *= next.count;
    } else {
      loops.push_back(next);
    }
  }
  return loops;
}

}  // namespace

Strides dense_strides(const Extent& extent, const Strides& model) {
  Strides strides{};
  std::int64_t next = 1;
  for (const std::size_t axis : axes_fastest_first(model)) {
    if (extent[axis] > 1) strides[axis] = next;
    next *= extent[axis];
  }
  return strides;
}

std::int64_t span_of(const Extent& extent, const Strides& strides) {
  std::int64_t span = 1;
  for (std::size_t axis = 0; axis < extent.size(); ++axis)
    span += (extent[axis] - 1) * strides[axis];
  return span;
}

void for_each_runs(const StridedCopy& copy, const RunsVisitor& visit) {
  std::vector<Loop> loops = merged_loops(copy);
  const std::size_t bytes = loops[0].count;
  loops.resize(4, {1, bytes, bytes});
  // The queue does one loop in a single call, so it gets the longest.
  insertion_sort(std::span(loops).subspan(1),
                 [](const Loop& loop) { return SIZE_MAX - loop.count; });
  const Runs runs{bytes, loops[1].count, loops[1].to, loops[1].from};
  const Loop& inner = loops[2];
  const Loop& outer = loops[3];
  for (std::size_t j = 0; j < outer.count; ++j) {
    for (std::size_t i = 0; i < inner.count; ++i) {
      visit(j * outer.to + i * inner.to, j * outer.from + i * inner.from, runs);
    }
  }
}

}  // namespace kiln::runtime
