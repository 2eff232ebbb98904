// A 5 x 5 filter over an image of bytes.

#include "convolution.hpp"

#include "../workload.hpp"

namespace bench {
namespace {

void convolution(kiln::Index2D pixel, int width, int height, Filter filter,
                 kiln::View<const std::uint8_t> in, kiln::View<std::uint8_t> out) {
  out[pixel.y * width + pixel.x] = filtered(pixel.x, pixel.y, width, height, filter, in);
}

void run(kiln::Accelerator& gpu) {
  constexpr int n = 8192;
  constexpr Filter blur{{{{1, 4, 6, 4, 1},
                          {4, 16, 24, 16, 4},
                          {6, 24, 36, 24, 6},
                          {4, 16, 24, 16, 4},
                          {1, 4, 6, 4, 1}}}};
  const std::vector<std::uint8_t> in = random_bytes(std::size_t{n} * n);
  const auto is_right = [&](const std::vector<std::uint8_t>& found) {
    return holds_for_each(in.size(), [&](std::size_t i) {
      const auto pixel = static_cast<int>(i);
      return found[i] == filtered(pixel % n, pixel / n, n, n, blur, in.data());
    });
  };
  auto our_in = gpu.upload(in);
  auto our_out = gpu.upload(in);
  const peer::Array peer_in(in);
  const peer::Array peer_out(in);
  compare(gpu, "5 x 5 convolution, " + square(n) + " bytes",
          {[&] { gpu.launch<convolution>(kiln::Index2D{n, n}, n, n, blur, our_in, our_out); },
           [&] { return is_right(our_out.download()); }},
          {[&] { peer::convolution(n, n, blur, peer_in.data(), peer_out.data()); },
           [&] { return is_right(peer_out.download()); }});
}

const Workload workload("convolution", run);

}  // namespace
}  // namespace bench
