// The sum of each group's elements, by a tree in shared memory.

#include <numeric>

#include "../workload.hpp"

namespace bench {
namespace peer {
void tiled_sum(int n, const float* in, float* sums);
}  // namespace peer

namespace {

constexpr int group_size = peer::block_size;

void tiled_sum(kiln::View<const float> in, kiln::View<float> sums) {
  const auto tile = kiln::shared_array<float, group_size>();
  const int local = kiln::group::index().x;
  tile[local] = in[kiln::grid::global_index().x];
  kiln::group::barrier();
  for (int half = group_size / 2; half > 0; half /= 2) {
    if (local < half) tile[local] += tile[local + half];
    kiln::group::barrier();
  }
  if (local == 0) sums[kiln::grid::index().x] = tile[0];
}

void run(kiln::Accelerator& gpu) {
  const int n = problem_size(1 << 28, 1 << 24);
  const kiln::Groups groups{.count = n / group_size, .size = group_size};
  const std::vector<float> in = random_floats(n, 0, 1);
  const auto reference = [&](std::size_t group) {
    const float* first = &in[group * group_size];
    return std::accumulate(first, first + group_size, 0.0);
  };
  auto our_in = gpu.upload(in);
  auto our_sums = gpu.upload(poison(n / group_size));
  const peer::Array peer_in(in);
  const peer::Array peer_sums(poison(n / group_size));
  compare(gpu, "Tiled reduction, " + power_of_two(n) + " floats",
          {[&] { gpu.launch<tiled_sum>(groups, our_in, our_sums); },
           [&] { return is_close(our_sums.download(), reference, 1e-6); }},
          {[&] { peer::tiled_sum(n, peer_in.data(), peer_sums.data()); },
           [&] { return is_close(peer_sums.download(), reference, 1e-6); }},
          {.is_in_suite = false});
}

const Workload workload("tiled_sum", run);

}  // namespace
}  // namespace bench
