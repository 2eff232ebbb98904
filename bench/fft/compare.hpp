// Times kiln::fft beside a peer. The peer's plan is made beforehand, and kiln has none to make.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <kiln/fft.hpp>
#include <kiln/kiln.hpp>
#include <kiln/random.hpp>
#include <limits>
#include <vector>

#include "../harness/table.hpp"
#include "../harness/timing.hpp"
#include "problem.hpp"

namespace bench {

/// What a peer makes of a problem and its input.
template <class T>
struct Peer {
  Side side;
  std::function<std::vector<std::complex<T>>()> result;
};

/// The batch is the axis after those that are transformed.
inline kiln::Index3D extent_of(const Problem& problem) {
  std::vector<int> axes(problem.lengths.rbegin(), problem.lengths.rend());
  axes.insert(axes.end(), {problem.batch, 1});
  return {axes[0], axes[1], axes[2]};
}

inline kiln::FftAxes axes_of(const Problem& problem) {
  using enum kiln::FftAxes;
  return problem.lengths.size() == 1 ? x : problem.lengths.size() == 2 ? xy : all;
}

/// Whether the root mean square of their difference is that of rounding.
template <class T>
bool agree(const std::vector<std::complex<T>>& ours, const std::vector<std::complex<T>>& theirs) {
  double difference = 0;
  double size = 0;
  for (std::size_t at = 0; at < ours.size(); ++at) {
    difference += std::norm(ours[at] - theirs[at]);
    size += std::norm(theirs[at]);
  }
  return std::sqrt(difference / size) < 12 * std::numeric_limits<T>::epsilon();
}

template <class T>
kiln::Buffer<T> random_numbers(kiln::Queue& queue, int count) {
  auto numbers = queue.allocate_for_overwrite<T>(count);
  queue.launch(count, [out = numbers.view()](kiln::Index1D index) {
    out[index] = 2 * kiln::Random(1, index).uniform<T>() - 1;
  });
  return numbers;
}

/// `make_peer(problem, numbers)` gives a Peer, where the numbers are the input's, as a buffer of T.
template <class T>
void compare(kiln::Accelerator& gpu, const Problem& problem, auto make_peer, Sampling sampling,
             Table& table) {
  auto numbers = random_numbers<T>(gpu, problem.batch * problem.size() * (problem.is_real ? 1 : 2));
  const kiln::Index3D extent = extent_of(problem);
  auto out = gpu.allocate<std::complex<T>>(
      kiln::Index3D{problem.is_real ? extent.x / 2 + 1 : extent.x, extent.y, extent.z});
  const auto transform = [&] {
    if (problem.is_real) return kiln::fft(gpu, numbers.view().as_3d(extent), out, axes_of(problem));
    const auto in = numbers.view().template cast<std::complex<T>>().as_3d(extent);
    kiln::fft(gpu, in, out, axes_of(problem));
  };
  // A sample of a small problem must last long enough to time.
  sampling.calls = std::max(sampling.calls, (1 << 18) / static_cast<int>(extent.size()));
  const Peer<T> peer = make_peer(problem, numbers);
  const std::vector<Time> times =
      measure({{transform, [&] { gpu.synchronize(); }, peer.side.prepare}, peer.side}, sampling);
  const double ours = times[0].total;
  const double theirs = times[1].total;
  table.add(problem.title, {ours, theirs, Ratio{ours / theirs, problem.is_in_mean},
                            Verdict{agree(out.download(), peer.result())}});
}

/// Prints the table, and returns whether all results agreed.
inline bool compare_all(kiln::Accelerator& gpu, const std::vector<Problem>& problems,
                        auto make_peer, Sampling sampling) {
  Table table({"Transform", "kiln (ms)", "Peer (ms)", "Ratio", "Results"});
  for (const Problem& problem : problems) {
    if (problem.is_double) {
      compare<double>(gpu, problem, make_peer, sampling, table);
    } else {
      compare<float>(gpu, problem, make_peer, sampling, table);
    }
  }
  return table.finish();
}

}  // namespace bench
