// The product of two square matrices through tiles in shared memory, one element on each thread.

#include "../workload.hpp"

namespace bench {
namespace peer {
void sgemm(int n, const float* a, const float* b, float* c);
}  // namespace peer

namespace {

constexpr int tile_size = 32;

void sgemm(int n, kiln::View<const float> a, kiln::View<const float> b, kiln::View<float> c) {
  const auto a_tile = kiln::shared_array<float, tile_size * tile_size>();
  const auto b_tile = kiln::shared_array<float, tile_size * tile_size>();
  const auto [x, y, z] = kiln::group::index();
  const auto [column, row, plane] = kiln::grid::global_index();
  float sum = 0;
  for (int start = 0; start < n; start += tile_size) {
    a_tile[y * tile_size + x] = a[row * n + start + x];
    b_tile[y * tile_size + x] = b[(start + y) * n + column];
    kiln::group::barrier();
    for (int k = 0; k < tile_size; ++k)
      sum += a_tile[y * tile_size + k] * b_tile[k * tile_size + x];
    kiln::group::barrier();
  }
  c[row * n + column] = sum;
}

void run(kiln::Accelerator& gpu) {
  constexpr int n = 4096;
  const kiln::Groups groups{.count = {n / tile_size, n / tile_size},
                            .size = {tile_size, tile_size}};
  const std::vector<float> a = random_floats(std::size_t{n} * n, -1, 1);
  const std::vector<float> b = random_floats(a.size(), -1, 1);
  const auto reference = [&](std::size_t i) {
    double sum = 0;
    for (std::size_t k = 0; k < n; ++k) sum += double{a[i / n * n + k]} * b[k * n + i % n];
    return sum;
  };
  constexpr std::size_t stride = 1021;  // A prime, so that each row and column is sampled.
  auto our_a = gpu.upload(a);
  auto our_b = gpu.upload(b);
  auto our_c = gpu.upload(poison(a.size()));
  const peer::Array peer_a(a);
  const peer::Array peer_b(b);
  const peer::Array peer_c(poison(a.size()));
  compare(gpu, "Tiled SGEMM, 4096 x 4096",
          {[&] { gpu.launch<sgemm>(groups, n, our_a, our_b, our_c); },
           [&] { return sample_is_close(our_c.download(), reference, 1e-5, stride); }},
          {[&] { peer::sgemm(n, peer_a.data(), peer_b.data(), peer_c.data()); },
           [&] { return sample_is_close(peer_c.download(), reference, 1e-5, stride); }},
          {.launches_per_sample = 2});
}

const Workload workload("sgemm", run);

}  // namespace
}  // namespace bench
