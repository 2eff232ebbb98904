#include "algorithms/fourier/request.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace kiln::detail::fourier {
namespace {

constexpr std::int64_t longest_axis = std::int64_t{1} << 30;

constexpr std::array sizes_differ{
    "the sizes differ along x: {0} for the input, and {1} for the output",
    "the sizes differ along y: {0} for the input, and {1} for the output",
    "the sizes differ along z: {0} for the input, and {1} for the output"};

void check_extents(const Job& job, const Request& request, int first_axis) {
  const Region& in = request.in;
  const Region& out = request.out;
  for (int axis = 0; axis < in.extent.rank; ++axis) {
    const std::int64_t read = in.extent.axes[axis];
    const std::int64_t written = out.extent.axes[axis];
    if (axis != first_axis || in.element_size == out.element_size) {
      job.expect(read == written, sizes_differ[axis], read, written);
      continue;
    }
    const bool is_forward = request.direction == Direction::forward;
    const std::int64_t real = is_forward ? read : written;
    const std::int64_t spectrum = is_forward ? written : read;
    job.expect(spectrum == real / 2 + 1 || (real == 0 && spectrum == 0),
               "the spectrum of n = {0} real numbers has n / 2 + 1 elements, and its view has {1}",
               real, spectrum);
    job.expect(real > 0 || spectrum == 0,
               "there are no real numbers, and their spectrum is not empty");
  }
}

}  // namespace

Axes checked_axes(const Job& job, const Request& request) {
  const int rank = request.in.extent.rank;
  job.expect(rank == request.out.extent.rank,
             "the input's rank is {0}, and the output's is {1}. They must be the same", rank,
             request.out.extent.rank);
  const unsigned every = (1U << rank) - 1;
  const unsigned chosen =
      request.axes == FftAxes::all ? every : static_cast<unsigned>(request.axes);
  job.expect(chosen <= every, "it is given an axis that views of rank {0} do not have", rank);

  Axes axes;
  for (int axis = 0; axis < rank; ++axis) {
    if ((chosen >> axis & 1) == 0) continue;
    const std::int64_t length =
        std::max(request.in.extent.axes[axis], request.out.extent.axes[axis]);
    job.expect(length <= longest_axis, "a length of {0} is more than the longest, {1}", length,
               longest_axis);
    axes.push_back(axis);
  }
  check_extents(job, request, axes.front());
  return axes;
}

}  // namespace kiln::detail::fourier
