// Draws a frame at a time: in a window, on a page's canvas, or to the files that KILN_PNG names.
#include <cmath>
#include <cstdint>
#include <kiln/kiln.hpp>
#include <kiln/presenter.hpp>

void ripple(kiln::Index2D pixel, kiln::View2D<std::uint32_t> image, float seconds) {
  const auto [width, height] = image.extent();
  const float distance = std::hypot(2.0F * pixel.x - width, 2.0F * pixel.y - height) / height;
  const auto wave = [&](float phase) {
    return static_cast<std::uint32_t>(127.5F + 127 * std::sin(12 * distance - 2 * seconds + phase));
  };
  image[pixel] = wave(0) | wave(0.7F) << 8 | wave(1.6F) << 16;
}

kiln::Task<int> animate() {
  const kiln::Context context = co_await kiln::Context::create_async();
  kiln::Accelerator gpu = co_await context.create_accelerator_async();
  kiln::Presenter presenter({.title = "Ripples"});
  while (const auto frame = co_await presenter.next_frame_async()) {
    auto image = gpu.allocate_for_overwrite<std::uint32_t>(frame->extent);  // From the pool.
    gpu.launch<ripple>(image.extent(), image, static_cast<float>(frame->seconds));
    presenter.present(gpu, image);
  }
  co_return 0;
}

int main() { return kiln::run(animate()); }
