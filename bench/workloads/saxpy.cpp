// saxpy at a size that memory bounds, and as the smallest kernel to launch and to compile.

#include <bit>
#include <optional>
#include <stdexcept>
#include <string>

#include "../workload.hpp"

namespace bench {
namespace peer {
void saxpy(int n, float a, const float* x, float* y);
}  // namespace peer

namespace {

void saxpy(kiln::Index1D i, float a, kiln::View<const float> x, kiln::View<float> y) {
  y[i] = a * x[i] + y[i];
}

constexpr const char* saxpy_wgsl = R"(
struct Parameters { n: u32, a: f32 }
@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read> x: array<f32>;
@group(0) @binding(2) var<storage, read_write> y: array<f32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let i = id.y * groups.x * 256u + id.x;
  if (i < parameters.n) { y[i] = parameters.a * x[i] + y[i]; }
})";

constexpr const char* saxpy_glsl = R"(#version 300 es
precision highp float;
uniform highp int parameters[2];
uniform highp sampler2D buffer0, buffer1;
out float y;

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  y = intBitsToFloat(parameters[1]) * texelFetch(buffer0, at, 0).x + texelFetch(buffer1, at, 0).x;
})";

void compare_saxpy(kiln::Accelerator& gpu, const std::string& title, int n, Method method) {
  constexpr float a = 1.7F;
  const std::vector<float> x = random_floats(n, -1, 1);
  const std::vector<float> y = random_floats(n, -1, 1);
  const auto is_right = [&](const std::vector<float>& found) {
    return is_close(found, [&](std::size_t i) { return double{a} * x[i] + y[i]; }, 1e-6);
  };
  auto our_x = gpu.upload(x);
  auto our_y = gpu.upload(y);
  const peer::Array peer_x(x);
  const peer::Array peer_y(y);
  compare(
      gpu, title,
      {[&] { gpu.launch<saxpy>(n, a, our_x, our_y); }, [&] { return is_right(our_y.download()); }},
      {[&] { peer::saxpy(n, a, peer_x.data(), peer_y.data()); },
       [&] { return is_right(peer_y.download()); }},
      method,
      {saxpy_wgsl,
       {n, std::bit_cast<int>(a)},
       {bytes_of(x), bytes_of(y)},
       groups_for(n),
       checking<float>(is_right),
       {saxpy_glsl, 8192, true}});
}

/// Each new accelerator generates the kernel again, and its log says how long that took.
[[maybe_unused]] void time_generation(kiln::Accelerator& gpu) {
  std::optional<double> time;
  const auto note_time = [&](kiln::LogTopic /*topic*/, std::string_view message) {
    constexpr std::string_view lead = "from IR in ";
    if (const std::size_t at = message.find(lead); at != std::string_view::npos) {
      time = std::stod(std::string(message.substr(at + lead.size())));
    }
  };
  const kiln::Context context(
      {.log = note_time, .log_topics = {{kiln::LogTopic::compile}}, .disk_cache = false});
  report("saxpy from IR to PTX", [&] {
    time.reset();
    kiln::Accelerator fresh = context.create_accelerator(gpu.device(), {.checked = false});
    auto x = fresh.allocate<float>(1);
    auto y = fresh.allocate<float>(1);
    fresh.launch<saxpy>(1, 1.0F, x, y);
    if (!time) throw std::runtime_error("the log gave no time for generating saxpy");
    return *time;
  });
}

const Workload bandwidth("saxpy", [](kiln::Accelerator& gpu) {
  const int n = problem_size(1 << 28, 1 << 26);
  compare_saxpy(gpu, "saxpy, " + power_of_two(n) + " floats", n, {});
});

#if !defined(BENCH_SHADERS)
// Few enough launches that the driver's queue never fills.
const Workload launch("launch", [](kiln::Accelerator& gpu) {
  compare_saxpy(gpu, "Host time to launch saxpy", 256,
                {.launches_per_sample = 500, .waits = false, .is_in_suite = false});
});

const Workload generation("generation", time_generation);
#endif

}  // namespace
}  // namespace bench
