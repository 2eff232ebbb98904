// Transposes through tiles in shared memory, so that both the reads and the writes are contiguous.

#include "../workload.hpp"

namespace bench {
namespace peer {
void transpose(int n, const float* in, float* out);
}  // namespace peer

namespace {

constexpr int tile_size = 32;
constexpr int group_rows = 8;

void transpose(int n, kiln::View<const float> in, kiln::View<float> out) {
  constexpr int pitch = tile_size + 1;  // Puts a column's elements in different banks.
  const auto tile = kiln::shared_array<float, tile_size * pitch>();
  const auto [x, y, z] = kiln::group::index();
  const int left = kiln::grid::index().x * tile_size;
  const int top = kiln::grid::index().y * tile_size;
  for (int row = 0; row < tile_size; row += group_rows) {
    tile[(y + row) * pitch + x] = in[(top + y + row) * n + left + x];
  }
  kiln::group::barrier();
  for (int row = 0; row < tile_size; row += group_rows) {
    out[(left + y + row) * n + top + x] = tile[x * pitch + y + row];
  }
}

void run(kiln::Accelerator& gpu) {
  constexpr int n = 8192;
  const kiln::Groups groups{.count = {n / tile_size, n / tile_size},
                            .size = {tile_size, group_rows}};
  const std::vector<float> in = random_floats(std::size_t{n} * n, -1, 1);
  const auto reference = [&](std::size_t i) -> double { return in[i % n * n + i / n]; };
  auto our_in = gpu.upload(in);
  auto our_out = gpu.upload(poison(in.size()));
  const peer::Array peer_in(in);
  const peer::Array peer_out(poison(in.size()));
  compare(gpu, "Tiled transpose, 8192 x 8192",
          {[&] { gpu.launch<transpose>(groups, n, our_in, our_out); },
           [&] { return is_close(our_out.download(), reference, 1e-30); }},
          {[&] { peer::transpose(n, peer_in.data(), peer_out.data()); },
           [&] { return is_close(peer_out.download(), reference, 1e-30); }});
}

const Workload workload("transpose", run);

}  // namespace
}  // namespace bench
