// The gallery's path tracer, on its still life.

#include "path_tracer.hpp"

#include "../../examples/gallery/scenes/still_life.hpp"
#include "../workload.hpp"

namespace bench {
namespace {

using namespace gallery;
using namespace gallery::path_tracing;

void path_tracer(kiln::Index2D pixel, World<kiln::View> world, Shot shot,
                 kiln::View<Colour> picture) {
  picture[pixel.y * shot.side + pixel.x] = pixel_colour(pixel.x, pixel.y, world, shot);
}

/// Paths are chaotic, so a few pixels differ from the host's.
bool is_right(const std::vector<Colour>& picture, const StillLife& scene, const Shot& shot) {
  constexpr int stride = 61;
  const World<Span> world{scene.nodes, scene.triangles, scene.materials};
  const int pixels = shot.side * shot.side;
  int same = 0;
  for (int at = 0; at < pixels; at += stride) {
    const Colour error = picture[at] - pixel_colour(at % shot.side, at / shot.side, world, shot);
    same += dot(error, error) < 1e-4F ? 1 : 0;
  }
  return same > pixels / stride * 98 / 100;
}

void run(kiln::Accelerator& gpu) {
  const StillLife scene;
  const Shot shot{Camera::looking({2.2F, 3.3F, 6.2F}, StillLife::middle), path_tracing::daylight,
                  1024, 4};
  const kiln::Index2D extent{shot.side, shot.side};
  const std::vector<Colour> unwritten(extent.size(), {-1, -1, -1});

  auto our_nodes = gpu.upload(scene.nodes);
  auto our_triangles = gpu.upload(scene.triangles);
  auto our_materials = gpu.upload(scene.materials);
  auto our_picture = gpu.upload(unwritten);
  const World<kiln::View> our_world{our_nodes.view(), our_triangles.view(), our_materials.view()};

  const peer::Array peer_nodes(scene.nodes);
  const peer::Array peer_triangles(scene.triangles);
  const peer::Array peer_materials(scene.materials);
  const peer::Array peer_picture(unwritten);
  const World<Span> peer_world{{peer_nodes.data(), scene.nodes.size()},
                               {peer_triangles.data(), scene.triangles.size()},
                               {peer_materials.data(), scene.materials.size()}};
  compare(gpu, "Path tracer, " + square(shot.side) + ", 4 samples",
          {[&] { gpu.launch<path_tracer>(extent, our_world, shot, our_picture); },
           [&] { return is_right(our_picture.download(), scene, shot); }},
          {[&] { peer::path_tracer(peer_world, shot, peer_picture.data()); },
           [&] { return is_right(peer_picture.download(), scene, shot); }},
          {.launches_per_sample = 2});
}

const Workload workload("path_tracer", run);

}  // namespace
}  // namespace bench
