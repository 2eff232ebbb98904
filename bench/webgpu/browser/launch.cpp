// The host time of a batched launch in a page, beside the same dispatches from plain JavaScript.

#include <emscripten.h>

#include <algorithm>
#include <cstdio>
#include <kiln/kiln.hpp>
#include <kiln/webgpu.hpp>
#include <vector>

extern "C" {
void plain_prepare(kiln::webgpu::DeviceHandle device, kiln::webgpu::BufferHandle x,
                   kiln::webgpu::BufferHandle y);
void plain_launch(int launches, int n, float a);
}

namespace {

constexpr int n = 256;
constexpr int launches = 100;  // Few enough that most samples have the core to themselves.
constexpr int warm_up_samples = 50;
constexpr int kept_samples = 101;

void saxpy(kiln::Index1D i, float a, kiln::View<const float> x, kiln::View<float> y) {
  y[i] = a * x[i] + y[i];
}

/// Microseconds for each launch, without the wait.
double sample(kiln::Accelerator& gpu, auto launch_all) {
  const double start = emscripten_get_now();
  launch_all();
  const double milliseconds = emscripten_get_now() - start;
  gpu.synchronize();
  return milliseconds * 1000 / launches;
}

double median(std::vector<double> samples) {
  samples.erase(samples.begin(), samples.begin() + warm_up_samples);
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

}  // namespace

int main() {
  kiln::Accelerator gpu =
      kiln::Context().create_accelerator(kiln::Backend::webgpu, {.checked = false});
  const auto x = gpu.upload(std::vector(n, 1.0F));
  auto our_y = gpu.allocate<float>(n);
  auto plain_y = gpu.allocate<float>(n);
  plain_prepare(kiln::webgpu::native_device(gpu), kiln::webgpu::native_buffer(x).buffer,
                kiln::webgpu::native_buffer(plain_y).buffer);

  std::vector<double> ours;
  std::vector<double> plain;
  for (int round = 0; round < warm_up_samples + kept_samples; ++round) {
    ours.push_back(sample(gpu, [&] {
      for (int launch = 0; launch < launches; ++launch) gpu.launch<saxpy>(n, 2.0F, x, our_y);
      gpu.flush();
    }));
    plain.push_back(sample(gpu, [] { plain_launch(launches, n, 2.0F); }));
  }
  const std::vector expected(n, 2.0F * launches * (warm_up_samples + kept_samples));
  const bool is_right = our_y.download() == expected && plain_y.download() == expected;
  std::printf("%s\n\n", to_string(gpu.device()).c_str());
  std::puts("| Workload | kiln (µs) | JavaScript (µs) | Results |\n|---|--:|--:|---|");
  std::printf("| Host time to launch saxpy | %.2f | %.2f | %s |\n", median(ours), median(plain),
              is_right ? "right" : "WRONG");
  return is_right ? 0 : 1;
}
