#pragma once

#include <cstdint>
#include <kiln/kiln.hpp>

#include "../scenes/scene.hpp"

namespace gallery {

/// Gathers a scene's samples into an image, a tile at a time, so that the work can be spread over
/// any number of frames. The finished image does not depend on how it was spread.
class Film {
 public:
  /// Starts a picture. Until its tiles arrive, it shows the last one if `keeps_image`.
  void start(kiln::Queue& gpu, kiln::Index2D picture, bool keeps_image = false);

  /// Queues about `budget` samples, or fewer if that gives each pixel `passes`. Returns how many.
  std::int64_t expose(kiln::Accelerator& gpu, Scene& scene, std::int64_t budget, int passes);

  kiln::View2D<const std::uint32_t> image() const { return image_; }
  kiln::Index2D extent() const { return next_.picture; }
  int whole_passes() const { return next_.pass; }
  /// With a fraction for the pass that is under way.
  double passes() const { return next_.pass + static_cast<double>(next_.corner.y) / extent().y; }

 private:
  kiln::Index2D next_extent(std::int64_t budget) const;
  void move_past(kiln::Index2D tile);

  Tile next_;
  kiln::Buffer<Light> samples_;
  kiln::Buffer2D<Colour> sums_;
  kiln::Buffer2D<std::uint32_t> image_;
};

}  // namespace gallery
