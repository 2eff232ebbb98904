#pragma once

#include <vector>

#include "kiln/algorithms/detail/fourier/plan.hpp"

namespace kiln::detail::fourier {

/// In rising order, where x is 0. There is at least one in a request.
using Axes = std::vector<int>;

/// Throws InvalidArgument unless the views have the request's axes, and extents that suit them.
Axes checked_axes(const Job& job, const Request& request);

}  // namespace kiln::detail::fourier
