// The softmax of each row of a matrix, one row on each group.

#include "softmax.hpp"

#include "../workload.hpp"

namespace bench {
namespace {

struct Group {
  float* shared;
  int thread;

  static void barrier() { kiln::group::barrier(); }
};

void softmax(int columns, kiln::View<const float> in, kiln::View<float> out) {
  const auto shared = kiln::shared_array<float, peer::block_size>();
  softmax_row(Group{shared.data(), kiln::group::index().x}, kiln::grid::index().x, columns, in,
              out);
}

void run(kiln::Accelerator& gpu) {
  constexpr int rows = 16384;
  constexpr int columns = 4096;
  const std::vector<float> in = random_floats(std::size_t{rows} * columns, -8, 8);
  std::vector<double> sums(rows);
  for (std::size_t i = 0; i < in.size(); ++i) sums[i / columns] += std::exp(in[i]);
  const auto reference = [&](std::size_t i) { return std::exp(double{in[i]}) / sums[i / columns]; };
  const kiln::Groups groups{.count = rows, .size = peer::block_size};
  auto our_in = gpu.upload(in);
  auto our_out = gpu.upload(poison(in.size()));
  const peer::Array peer_in(in);
  const peer::Array peer_out(poison(in.size()));
  compare(gpu, "Row softmax, 16384 rows of 4096",
          {[&] { gpu.launch<softmax>(groups, columns, our_in, our_out); },
           [&] { return is_close(our_out.download(), reference, 1e-6); }},
          {[&] { peer::softmax(rows, columns, peer_in.data(), peer_out.data()); },
           [&] { return is_close(peer_out.download(), reference, 1e-6); }});
}

const Workload workload("softmax", run);

}  // namespace
}  // namespace bench
