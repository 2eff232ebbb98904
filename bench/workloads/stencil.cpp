// The mean of each cell and its four neighbours. The border is copied.

#include "../workload.hpp"

namespace bench {
namespace peer {
void stencil(int n, const float* in, float* out);
}  // namespace peer

namespace {

void stencil(kiln::Index2D cell, kiln::View2D<const float> in, kiln::View2D<float> out) {
  const auto [x, y] = cell;
  if (x > 0 && y > 0 && x < in.extent().x - 1 && y < in.extent().y - 1) {
    out[cell] =
        0.2F * (in[cell] + in[{x - 1, y}] + in[{x + 1, y}] + in[{x, y - 1}] + in[{x, y + 1}]);
  } else {
    out[cell] = in[cell];
  }
}

void run(kiln::Accelerator& gpu) {
  constexpr int n = 8192;
  const kiln::Index2D extent{n, n};
  const std::vector<float> in = random_floats(extent.size(), -1, 1);
  const auto reference = [&](std::size_t i) -> double {
    const std::size_t x = i % n;
    const std::size_t y = i / n;
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return in[i];
    return 0.2 * (double{in[i]} + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
  };
  auto our_in = gpu.upload(in, extent);
  auto our_out = gpu.upload(poison(in.size()), extent);
  const peer::Array peer_in(in);
  const peer::Array peer_out(poison(in.size()));
  compare(gpu, "Five-point stencil, 8192 x 8192",
          {[&] { gpu.launch<stencil>(extent, our_in, our_out); },
           [&] { return is_close(our_out.download(), reference, 1e-6); }},
          {[&] { peer::stencil(n, peer_in.data(), peer_out.data()); },
           [&] { return is_close(peer_out.download(), reference, 1e-6); }});
}

const Workload workload("stencil", run);

}  // namespace
}  // namespace bench
