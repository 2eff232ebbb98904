// Turns a call into steps. The planner is in the library, in src/algorithms/fourier.
#pragma once

#include <cstdint>
#include <vector>

#include "kiln/algorithms/detail/fourier/steps.hpp"
#include "kiln/algorithms/detail/fourier/tuning.hpp"
#include "kiln/algorithms/detail/job.hpp"
#include "kiln/algorithms/fft_axes.hpp"

namespace kiln::detail::fourier {

enum class Direction : std::uint8_t { forward, inverse };

struct Request {
  Direction direction;
  Region in, out;  ///< The elements of one may be real, and so half the size of the other's.
  FftAxes axes;
};

/// Checks the request, and takes the scratch memory that its steps use.
std::vector<Step> plan(Job& job, const Request& request, const Tuning& tuning);

}  // namespace kiln::detail::fourier
