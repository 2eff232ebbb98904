// Lists the devices, renders the Mandelbrot set on the best one, and checks it against the host.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <kiln/kiln.hpp>
#include <vector>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

namespace {

using Colour = std::array<std::uint8_t, 4>;

constexpr kiln::Index2D image_size{1920, 1200};
constexpr int most_steps = 500;
constexpr const char* image_path = "mandelbrot.png";

int steps_to_escape(float real, float imaginary) {
// A device may otherwise fuse a multiply with an add, and the set's edge magnifies that last bit.
#pragma STDC FP_CONTRACT OFF
  float x = 0;
  float y = 0;
  int steps = 0;
  for (; steps < most_steps && x * x + y * y <= 4; ++steps) {
    const float next_x = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = next_x;
  }
  return steps;
}

// Ordinary C++, which the kernel and the host both call.
Colour colour_at(kiln::Index2D pixel) {
  constexpr float pixel_width = 3.8F / image_size.x;
  const kiln::Index2D point = pixel - kiln::Index2D{image_size.x * 2 / 3, image_size.y / 2};
  const int steps = steps_to_escape(static_cast<float>(point.x) * pixel_width,
                                    static_cast<float>(point.y) * pixel_width);
  if (steps == most_steps) return {0, 0, 0, 255};
  const auto channel = [&](int start, int slope) {
    return static_cast<std::uint8_t>(std::min(start + steps * slope, 255));
  };
  return {channel(0, 4), channel(8, 7), channel(40, 12), 255};
}

void render(kiln::Index2D pixel, kiln::View2D<Colour> image) { image[pixel] = colour_at(pixel); }

std::vector<Colour> render_on_host() {
  std::vector<Colour> image;
  image.reserve(image_size.size());
  for (int y = 0; y < image_size.y; ++y) {
    for (int x = 0; x < image_size.x; ++x) image.push_back(colour_at({x, y}));
  }
  return image;
}

double milliseconds_for(auto work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

int tour() {
  const kiln::Context context;
  std::puts("Devices, best first:");
  for (const kiln::Device& device : context.devices()) {
    std::printf("  %s\n", kiln::to_string(device).c_str());
  }

  kiln::Accelerator gpu = context.create_accelerator();
  std::printf("\nRendering %d x %d on %s\n", image_size.x, image_size.y,
              kiln::to_string(gpu.device()).c_str());
  auto image = gpu.allocate_for_overwrite<Colour>(image_size);
  const auto launch = [&] {
    gpu.launch<render>(image.extent(), image);
    gpu.synchronize();
  };
  std::printf("  first launch, with compiling  %9.2f ms\n", milliseconds_for(launch));
  const double device_time = milliseconds_for(launch);
  std::printf("  second launch                 %9.2f ms\n", device_time);

  std::vector<Colour> expected;
  const double host_time = milliseconds_for([&] { expected = render_on_host(); });
  std::printf("  one thread of the host        %9.2f ms\n", host_time);
  std::printf("  speed-up                      %9.1f times\n", host_time / device_time);

  const std::vector<Colour> pixels = image.download();
  if (pixels != expected) {
    std::fputs("The image differs from the host's.\n", stderr);
    return 1;
  }
  if (stbi_write_png(image_path, image_size.x, image_size.y, sizeof(Colour), pixels.data(), 0) ==
      0) {
    std::perror(image_path);
    return 1;
  }
  std::printf("\nEvery pixel matches the host's. Wrote %s.\n", image_path);
  return 0;
}

}  // namespace

int main() {
  try {
    return tour();
  } catch (const kiln::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
