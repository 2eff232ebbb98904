// The host time of a batched launch in a page, beside the same dispatches from plain JavaScript.

#include <cstdio>
#include <kiln/kiln.hpp>
#include <kiln/webgpu.hpp>
#include <vector>

#include "../../harness/program.hpp"
#include "../../harness/table.hpp"
#include "../../harness/timing.hpp"

extern "C" {
void plain_prepare(kiln::webgpu::DeviceHandle device, kiln::webgpu::BufferHandle x,
                   kiln::webgpu::BufferHandle y);
void plain_launch(int launches, int n, float a);
}

namespace bench {
namespace {

constexpr int n = 256;
constexpr int launches = 100;  // Few enough that most samples have the core to themselves.
constexpr Sampling sampling{.warm_ups = 50, .samples = 101};

void saxpy(kiln::Index1D i, float a, kiln::View<const float> x, kiln::View<float> y) {
  y[i] = a * x[i] + y[i];
}

bool run() {
  kiln::Accelerator gpu =
      kiln::Context().create_accelerator(kiln::Backend::webgpu, {.checked = false});
  const auto x = gpu.upload(std::vector(n, 1.0F));
  auto our_y = gpu.allocate<float>(n);
  auto plain_y = gpu.allocate<float>(n);
  plain_prepare(kiln::webgpu::native_device(gpu), kiln::webgpu::native_buffer(x).buffer,
                kiln::webgpu::native_buffer(plain_y).buffer);

  const auto by_kiln = [&] {
    for (int launch = 0; launch < launches; ++launch) gpu.launch<saxpy>(n, 2.0F, x, our_y);
    gpu.flush();
  };
  const auto by_hand = [] { plain_launch(launches, n, 2.0F); };
  const auto wait = [&] { gpu.synchronize(); };
  const std::vector<Time> times = measure({{by_kiln, wait}, {by_hand, wait}}, sampling);
  const double ours = times[0].host * 1000 / launches;
  const double plain = times[1].host * 1000 / launches;

  const std::vector expected(n, 2.0F * launches * (sampling.warm_ups + sampling.samples));
  const bool is_right = our_y.download() == expected && plain_y.download() == expected;
  std::puts(to_string(gpu.device()).c_str());
  Table table({"Workload", "kiln (µs)", "JavaScript (µs)", "Ratio", "Results"});
  table.add("Host time to launch saxpy", {ours, plain, Ratio{ours / plain}, Verdict{is_right}});
  return table.finish();
}

}  // namespace
}  // namespace bench

int main() { return bench::exit_status(bench::run); }
