#include "film.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gallery {
namespace {

/// A smaller launch would get groups of another shape, and so compile the scene's kernel again.
constexpr kiln::Index2D least_tile{32, 8};

kiln::Index2D padded(kiln::Index2D extent) {
  return {std::max(extent.x, least_tile.x), std::max(extent.y, least_tile.y)};
}

/// Rolls bright light off towards white, as film does. `dither` hides the steps in smooth skies.
std::uint32_t to_pixel(Colour light, float dither) {
  const auto byte = [&](float x) {
    const float toned = x * (1.61f * x + 0.06f) / (x * (1.56f * x + 0.5f) + 0.17f);
    return static_cast<std::uint32_t>(std::sqrt(saturate(toned)) * 254.99f + dither);
  };
  return byte(light.x) | byte(light.y) << 8 | byte(light.z) << 16 | 0xff000000u;
}

void develop(kiln::Index2D at, Tile tile, kiln::View2D<const Light> samples,
             kiln::View2D<Colour> sums, kiln::View2D<std::uint32_t> image) {
  const kiln::Index2D pixel = tile.corner + at;
  const Colour sum = samples[at].colour() + (tile.pass == 0 ? Colour{} : sums[pixel]);
  const float dither = static_cast<float>((pixel.x * 193 + pixel.y * 146) % 256) / 256;
  sums[pixel] = sum;
  image[pixel] = to_pixel(sum * (1 / static_cast<float>(tile.pass + 1)), dither);
}

void stretch(kiln::Index2D at, kiln::View2D<const std::uint32_t> from,
             kiln::View2D<std::uint32_t> to) {
  to[at] = from[{at.x * from.extent().x / to.extent().x, at.y * from.extent().y / to.extent().y}];
}

}  // namespace

void Film::start(kiln::Queue& gpu, kiln::Index2D picture, bool keeps_image) {
  if (picture != extent()) {
    auto image = gpu.allocate_for_overwrite<std::uint32_t>(picture);
    if (keeps_image) gpu.launch<stretch>(picture, image_, image);
    image_ = std::move(image);
    samples_ = gpu.allocate_for_overwrite<Light>(padded(picture).size());
    sums_ = gpu.allocate_for_overwrite<Colour>(picture);
  }
  next_ = {.picture = picture, .corner = {}};
}

std::int64_t Film::expose(kiln::Accelerator& gpu, Scene& scene, std::int64_t budget, int passes) {
  std::int64_t spent = 0;
  while (next_.pass < passes) {
    const kiln::Index2D tile = next_extent(budget - spent);
    if (spent > 0 && spent + tile.size() > budget) break;
    const auto samples = samples_.view().subview(0, padded(tile).size()).as_2d(padded(tile));
    scene.sample(gpu, next_, samples);
    gpu.launch<develop>(tile, next_, samples, sums_, image_);
    move_past(tile);
    spent += tile.size();
  }
  return spent;
}

/// Whole rows if the budget allows, and otherwise a part of one thin band.
kiln::Index2D Film::next_extent(std::int64_t budget) const {
  const kiln::Index2D left = extent() - next_.corner;
  const auto within = [](std::int64_t wanted, int least, int most) {
    return static_cast<int>(std::min<std::int64_t>(std::max<std::int64_t>(wanted, least), most));
  };
  const int rows = within(next_.corner.x == 0 ? budget / left.x : 0, least_tile.y, left.y);
  return {within(budget / rows, least_tile.x, left.x), rows};
}

void Film::move_past(kiln::Index2D tile) {
  next_.corner.x += tile.x;
  if (next_.corner.x == extent().x) next_.corner = {0, next_.corner.y + tile.y};
  if (next_.corner.y == extent().y) next_ = {extent(), {}, next_.pass + 1};
}

}  // namespace gallery
