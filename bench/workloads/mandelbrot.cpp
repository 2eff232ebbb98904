#include "mandelbrot.hpp"

#include <algorithm>

#include "../workload.hpp"

namespace bench {
namespace {

constexpr int side = 4096;
constexpr int most_rounds = 1000;

void mandelbrot(kiln::Index1D i, int n, int limit, kiln::View<int> counts) {
  counts[i] = escape_count<float>(i, n, limit);
}

/// Orbits near the set's edge are chaotic, so a few pixels differ from the host's doubles.
bool is_right(const std::vector<int>& counts) {
  constexpr int stride = 13;  // A sample that meets every row and column.
  int different = 0;
  for (int pixel = 0; pixel < side * side; pixel += stride) {
    different += counts[pixel] != escape_count<double>(pixel, side, most_rounds) ? 1 : 0;
  }
  return std::ranges::min(counts) >= 0 && different < side * side / stride / 200;
}

void run(kiln::Accelerator& gpu) {
  const std::vector<int> unwritten(std::size_t{side} * side, -1);
  auto ours = gpu.upload(unwritten);
  const peer::Array theirs(unwritten);
  compare(gpu, "Mandelbrot, 4096 x 4096, 1000 rounds",
          {[&] { gpu.launch<mandelbrot>(side * side, side, most_rounds, ours); },
           [&] { return is_right(ours.download()); }},
          {[&] { peer::mandelbrot(side, most_rounds, theirs.data()); },
           [&] { return is_right(theirs.download()); }});
}

const Workload workload("mandelbrot", run);

}  // namespace
}  // namespace bench
