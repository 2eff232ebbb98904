// The acceleration of each body by all the others, which pass through shared memory tile by tile.

#include "n_body.hpp"

#include <array>
#include <cmath>

#include "../workload.hpp"

namespace bench {
namespace {

constexpr int group_size = peer::block_size;

struct Body {
  float x, y, z, mass;
};

void n_body(int n, kiln::View<const Body> bodies, kiln::View<Body> accelerations) {
  const auto tile = kiln::shared_array<Body, group_size>();
  const int local = kiln::group::index().x;
  const int global = kiln::grid::global_index().x;
  const Body self = bodies[global];
  Body sum{};
  for (int start = 0; start < n; start += group_size) {
    tile[local] = bodies[start + local];
    kiln::group::barrier();
    for (int j = 0; j < group_size; ++j) {
      const Body other = tile[j];
      const float dx = other.x - self.x;
      const float dy = other.y - self.y;
      const float dz = other.z - self.z;
      const float inverse = kiln::rsqrt(dx * dx + dy * dy + dz * dz + softening);
      const float scale = other.mass * inverse * inverse * inverse;
      sum.x += dx * scale;
      sum.y += dy * scale;
      sum.z += dz * scale;
    }
    kiln::group::barrier();
  }
  accelerations[global] = sum;
}

void run(kiln::Accelerator& gpu) {
  const int n = problem_size(1 << 16, 1 << 13);
  const kiln::Groups groups{.count = n / group_size, .size = group_size};
  const std::vector<float> bodies = random_floats(std::size_t{4} * n, 0, 1);
  const auto reference = [&](std::size_t i) {
    const std::size_t axis = i % 4;
    double sum = 0;
    for (std::size_t other = 0; axis < 3 && other < bodies.size(); other += 4) {
      std::array<double, 3> apart{};
      double square = softening;
      for (std::size_t k = 0; k < 3; ++k) {
        apart[k] = double{bodies[other + k]} - bodies[i - axis + k];
        square += apart[k] * apart[k];
      }
      sum += apart[axis] * bodies[other + 3] / (square * std::sqrt(square));
    }
    return sum;
  };
  constexpr std::size_t stride = 61;
  auto our_bodies = gpu.upload(bodies);
  auto our_out = gpu.upload(poison(bodies.size()));
  const peer::Array peer_bodies(bodies);
  const peer::Array peer_out(poison(bodies.size()));
  compare(gpu, "n-body, " + power_of_two(n) + " bodies",
          {[&] {
             gpu.launch<n_body>(groups, n, our_bodies.view().cast<Body>(),
                                our_out.view().cast<Body>());
           },
           [&] { return sample_is_close(our_out.download(), reference, 1e-4, stride); }},
          {[&] { peer::n_body(n, peer_bodies.data(), peer_out.data()); },
           [&] { return sample_is_close(peer_out.download(), reference, 1e-4, stride); }});
}

const Workload workload("n_body", run);

}  // namespace
}  // namespace bench
