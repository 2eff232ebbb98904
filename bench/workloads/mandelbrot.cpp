#include "mandelbrot.hpp"

#include <algorithm>

#include "../workload.hpp"

namespace bench {
namespace {

constexpr int max_iterations = 1000;

void mandelbrot(kiln::Index1D i, int n, int limit, kiln::View<int> counts) {
  counts[i] = escape_count<float>(i, n, limit);
}

constexpr const char* mandelbrot_wgsl = R"(
struct Parameters { n: u32, limit: i32 }
@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> counts: array<i32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let n = parameters.n;
  let pixel = id.y * groups.x * 256u + id.x;
  if (pixel >= n * n) { return; }
  let step = 3.0 / f32(n);
  let cx = -2.0 + f32(pixel % n) * step;
  let cy = -1.5 + f32(pixel / n) * step;
  var x = 0.0;
  var y = 0.0;
  var count = 0;
  while (count < parameters.limit && x * x + y * y <= 4.0) {
    let next_x = x * x - y * y + cx;
    y = 2.0 * x * y + cy;
    x = next_x;
    count++;
  }
  counts[pixel] = count;
})";

constexpr const char* mandelbrot_glsl = R"(#version 300 es
precision highp float;
precision highp int;
uniform int parameters[2];
out int count;

void main() {
  vec2 c = vec2(-2.0, -1.5) + floor(gl_FragCoord.xy) * (3.0 / float(parameters[0]));
  float x = 0.0, y = 0.0;
  int iterations = 0;
  while (iterations < parameters[1] && x * x + y * y <= 4.0) {
    float next_x = x * x - y * y + c.x;
    y = 2.0 * x * y + c.y;
    x = next_x;
    iterations++;
  }
  count = iterations;
})";

/// Orbits near the set's edge are chaotic, so a few pixels differ from the host's doubles.
bool is_right(const std::vector<int>& counts, int side) {
  constexpr int stride = 13;  // A sample that meets every row and column.
  int different = 0;
  for (int pixel = 0; pixel < side * side; pixel += stride) {
    different += counts[pixel] != escape_count<double>(pixel, side, max_iterations) ? 1 : 0;
  }
  return std::ranges::min(counts) >= 0 && different < side * side / stride / 200;
}

void run(kiln::Accelerator& gpu) {
  const int side = problem_size(4096, 512);
  const std::vector<int> unwritten(static_cast<std::size_t>(side) * side, -1);
  auto ours = gpu.upload(unwritten);
  const peer::Array theirs(unwritten);
  compare(gpu, "Mandelbrot, " + square(side) + ", 1000 iterations",
          {[&] { gpu.launch<mandelbrot>(side * side, side, max_iterations, ours); },
           [&] { return is_right(ours.download(), side); }},
          {[&] { peer::mandelbrot(side, max_iterations, theirs.data()); },
           [&] { return is_right(theirs.download(), side); }},
          {},
          {mandelbrot_wgsl,
           {side, max_iterations},
           {bytes_of(unwritten)},
           groups_for(side * side),
           checking<int>([&](const std::vector<int>& counts) { return is_right(counts, side); }),
           {mandelbrot_glsl, side}});
}

const Workload workload("mandelbrot", run);

}  // namespace
}  // namespace bench
