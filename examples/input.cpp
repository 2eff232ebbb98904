// Drag to move a chequerboard, and turn the wheel or pinch to zoom. Escape ends the program.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <kiln/kiln.hpp>
#include <kiln/presenter.hpp>

struct Board {
  kiln::Input::Point corner{};
  float square = 64;

  void follow(const kiln::Input& input) {
    const float zoom = std::clamp(input.zoom, 2 / square, 2048 / square);
    const auto [x, y] = input.pointer;
    corner = {x + (corner.x + input.drag.x - x) * zoom, y + (corner.y + input.drag.y - y) * zoom};
    square *= zoom;
  }
};

void draw(kiln::Index2D pixel, kiln::View2D<std::uint32_t> image, Board board) {
  const float column = std::floor((pixel.x - board.corner.x) / board.square);
  const float row = std::floor((pixel.y - board.corner.y) / board.square);
  image[pixel] = static_cast<int>(column + row) % 2 == 0 ? 0xd0e8f0 : 0x304878;
}

kiln::Task<int> explore() {
  const kiln::Context context = co_await kiln::Context::create_async();
  kiln::Accelerator gpu = co_await context.create_accelerator_async();
  kiln::Presenter presenter({.title = "Chequerboard", .takes_input = true});
  Board board;
  while (const auto frame = co_await presenter.next_frame_async()) {
    if (std::ranges::count(frame->input.keys, "Escape") > 0) break;
    board.follow(frame->input);
    auto image = gpu.allocate_for_overwrite<std::uint32_t>(frame->extent);
    gpu.launch<draw>(image.extent(), image, board);
    presenter.present(gpu, image);
  }
  co_return 0;
}

int main() { return kiln::run(explore()); }
