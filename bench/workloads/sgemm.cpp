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

constexpr const char* sgemm_wgsl = R"(
@group(0) @binding(0) var<uniform> n: u32;
@group(0) @binding(1) var<storage, read> a: array<f32>;
@group(0) @binding(2) var<storage, read> b: array<f32>;
@group(0) @binding(3) var<storage, read_write> c: array<f32>;
var<workgroup> a_tile: array<array<f32, 32>, 32>;
var<workgroup> b_tile: array<array<f32, 32>, 32>;

@compute @workgroup_size(32, 32)
fn main(@builtin(local_invocation_id) at: vec3u, @builtin(global_invocation_id) id: vec3u) {
  var sum = 0.0;
  for (var start = 0u; start < n; start += 32u) {
    a_tile[at.y][at.x] = a[id.y * n + start + at.x];
    b_tile[at.y][at.x] = b[(start + at.y) * n + id.x];
    workgroupBarrier();
    for (var k = 0u; k < 32u; k++) { sum += a_tile[at.y][k] * b_tile[k][at.x]; }
    workgroupBarrier();
  }
  c[id.y * n + id.x] = sum;
})";

void run(kiln::Accelerator& gpu) {
  const int n = problem_size(4096, 512);
  const kiln::Groups groups{.count = {n / tile_size, n / tile_size},
                            .size = {tile_size, tile_size}};
  const std::vector<float> a = random_floats(static_cast<std::size_t>(n) * n, -1, 1);
  const std::vector<float> b = random_floats(a.size(), -1, 1);
  const auto reference = [&](std::size_t i) {
    double sum = 0;
    for (int k = 0; k < n; ++k) sum += double{a[i / n * n + k]} * b[i % n + std::size_t(k) * n];
    return sum;
  };
  constexpr std::size_t stride = 1021;  // A prime, so that each row and column is sampled.
  const auto is_right = [&](const std::vector<float>& found) {
    return sample_is_close(found, reference, 1e-5, stride);
  };
  const std::vector<float> unwritten = poison(a.size());
  auto our_a = gpu.upload(a);
  auto our_b = gpu.upload(b);
  auto our_c = gpu.upload(unwritten);
  const peer::Array peer_a(a);
  const peer::Array peer_b(b);
  const peer::Array peer_c(unwritten);
  compare(gpu, "Tiled SGEMM, " + square(n),
          {[&] { gpu.launch<sgemm>(groups, n, our_a, our_b, our_c); },
           [&] { return is_right(our_c.download()); }},
          {[&] { peer::sgemm(n, peer_a.data(), peer_b.data(), peer_c.data()); },
           [&] { return is_right(peer_c.download()); }},
          {.launches_per_sample = 2},
          {sgemm_wgsl,
           {n},
           {bytes_of(a), bytes_of(b), bytes_of(unwritten)},
           {n / tile_size, n / tile_size},
           checking<float>(is_right)});
}

const Workload workload("sgemm", run);

}  // namespace
}  // namespace bench
