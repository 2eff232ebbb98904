// Turns a copy between two strided arrays into few, long runs of bytes.
#pragma once

#include <array>
#include <cstddef>
#include <functional>

#include "runtime/backend.hpp"

namespace kiln::runtime {

/// The step between neighbours on each axis, in elements.
using Strides = std::array<std::int64_t, 3>;

/// The strides of an array without gaps, whose axes lie in memory in the same order as `model`'s.
/// An axis with one element gets 0, so that equal layouts compare equal.
Strides dense_strides(const Extent& extent, const Strides& model = {1, 2, 3});

/// How many elements lie from an array's first to its last, both included.
std::int64_t span_of(const Extent& extent, const Strides& strides);

struct StridedCopy {
  Extent extent;  ///< Never empty.
  std::size_t element_size;
  Strides to;
  Strides from;
};

/// Gets the offset in bytes at which the runs start on each side.
using RunsVisitor = std::function<void(std::size_t to, std::size_t from, const Runs& runs)>;

void for_each_runs(const StridedCopy& copy, const RunsVisitor& visit);

}  // namespace kiln::runtime
