#include "path_tracer.hpp"

namespace bench::peer {

using World = gallery::path_tracing::World<Span>;

__global__ void path_tracer_kernel(World world, Shot shot, gallery::Colour* picture) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  picture[y * shot.side + x] = pixel_colour(x, y, world, shot);
}

/// The picture's side is a multiple of 32.
void path_tracer(World world, Shot shot, gallery::Colour* picture) {
  path_tracer_kernel<<<dim3(shot.side / 32, shot.side / 8), dim3(32, 8)>>>(world, shot, picture);
}

}  // namespace bench::peer
