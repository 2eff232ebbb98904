#include "../kernels/particles.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <kiln/algorithms.hpp>
#include <vector>

#include "../kernels/random.hpp"
#include "orbit.hpp"
#include "scene.hpp"

namespace gallery::particles {
namespace {

/// Fewer particles are larger, so that the galaxy looks much the same with any number.
float cloud_radius(int count) { return 0.03f * std::pow(65536 / static_cast<float>(count), 0.36f); }

Particle make_particle(int index, int count) {
  Random random(index, 1);
  const auto bell = [&] { return random.uniform() + random.uniform() + random.uniform() - 1.5f; };
  const float cloud = cloud_radius(count);
  const float share = 65536 / static_cast<float>(count);
  const float density = share * square(0.03f / cloud);

  Particle particle;
  particle.orbit = std::abs(0.5f + 0.42f * bell());
  particle.phase = random.between(-pi, pi);
  particle.height = 0.028f * bell();
  particle.lead = 0.5f * bell();
  // Spurs, which keep the arms from looking ruled.
  const float spur = 0.09f * std::sin(29 * particle.orbit) + 0.06f * std::sin(71 * particle.orbit);
  particle.lead += spur;
  const Colour tint =
      mix(Colour{1, 0.62f, 0.34f}, Colour{0.2f, 0.45f, 1}, smoothstep(0.1f, 0.55f, particle.orbit));

  const float kind = random.uniform();
  if (kind < 0.4f) {  // Gas.
    particle.crowding = random.between(0.65f, 1);
    particle.radius = cloud * random.between(0.8f, 1);
    particle.light = tint * (0.023f * density * smoothstep(1.25f, 0.55f, particle.orbit));
  } else if (kind < 0.6f) {  // Dust, along the inner edge of each arm.
    particle.crowding = random.between(0.9f, 1.1f);
    particle.lead = 0.3f * particle.lead + spur + 0.26f;
    particle.height *= 1.1f;
    particle.radius = cloud * random.between(0.25f, 0.7f);
    particle.opacity = std::min(0.3f * density, 0.9f);
    particle.light = Colour{0.05f, 0.02f, 0.012f} * particle.opacity;
  } else if (kind < 0.612f) {  // Nebulae.
    particle.orbit = std::max(particle.orbit, random.between(0.25f, 0.9f));
    particle.crowding = 1.2f;
    particle.lead = 0.3f * particle.lead + spur;
    particle.radius = cloud * random.between(0.1f, 0.3f);
    particle.light = Colour{1, 0.16f, 0.32f} * (0.6f * density);
  } else {  // Stars, some of them far from the disc.
    const float luck = square(square(square(random.uniform())));
    particle.crowding = random.between(0.5f, 1);
    particle.radius = 0.0014f + 0.0022f * luck;
    particle.light = mix(tint, Colour{1, 1, 1}, 0.3f) * ((0.3f + 2.6f * luck) * std::sqrt(share));
    if (kind > 0.94f) {
      const Vec3 place = random.direction() * random.between(0.3f, 3);
      particle.orbit = length(Vec2{place.x, place.y});
      particle.height = place.z;
      particle.crowding = 0;
    }
  }
  return particle;
}

class Galaxy final : public Scene {
 public:
  Traits traits() const override { return {.passes = 2, .patience = 80, .moves = true}; }
  std::vector<Choice*> choices() override { return {&count_, &order_}; }

  std::vector<Listing> listings() const override {
    return {listing<blend>("blend"), listing<project>("project"),
            listing<file_sprites>("file_sprites"), listing<find_cells>("find_cells")};
  }

  std::string caption() const override {
    return std::to_string(particles_.size()) + " particles, and " + std::to_string(keys_.size()) +
           " keys to sort";
  }

  double cost() const override { return static_cast<double>(count()); }
  void steer(const Gesture& gesture) override { orbit_.steer(gesture); }
  std::optional<Viewpoint> viewpoint() const override { return orbit_.viewpoint(); }
  void move_to(const Viewpoint& viewpoint) override { orbit_.move_to(viewpoint); }

  void advance(float seconds) override {
    seconds_ += seconds;
    orbit_.bearing += 0.04f * seconds;
  }

  void load(kiln::Accelerator& gpu) override {
    device_kind_ = gpu.device().properties().kind;
    std::vector<Particle> particles(count());
    for (int i = 0; i < count(); ++i) particles[i] = make_particle(i, count());
    particles_ = gpu.upload(particles);
    sprites_ = gpu.allocate_for_overwrite<Sprite>(count());
    keys_ = gpu.allocate_for_overwrite<std::uint32_t>(4 * count());
    sorted_ = gpu.allocate_for_overwrite<int>(4 * count());
    starts_ = gpu.allocate_for_overwrite<int>(most_cells_across * most_cells_across + 1);
  }

  void prepare(kiln::Accelerator& gpu, kiln::Index2D picture) override {
    if (particles_.size() != count()) load(gpu);
    const Camera camera = orbit_.camera();
    const float pixel_size = Tile{picture, {}}.pixel_size();
    const float depth_scale = order_.option() == "by-depth" ? 1 / (camera.focus + 3) : 0;
    grid_ = grid_for(picture, pixel_size);

    gpu.launch<project>(count(), particles_, seconds_, camera, grid_, pixel_size, sprites_);
    gpu.launch<file_sprites>(keys_.size(), sprites_, grid_, depth_scale, keys_, sorted_);
    kiln::sort_by_key(gpu, keys_, sorted_);
    gpu.launch<find_cells>(grid_.count() + 1, keys_, starts_);
  }

  void sample(kiln::Accelerator& gpu, const Tile& tile, kiln::View2D<Light> samples) override {
    const SortedSprites sorted{grid_, starts_, sorted_, sprites_};
    gpu.launch<blend>(samples.extent(), tile, orbit_.camera(), sorted, samples);
  }

 private:
  static constexpr int most_cells_across = 250;  // A cell's number has 16 bits.

  int count() const {
    const int suited = device_kind_ == kiln::DeviceKind::gpu ? 1 << 16 : 1 << 14;
    return std::array{suited, 1 << 12, 1 << 14, 1 << 16, 1 << 18}[count_.selected];
  }

  /// Cells as small as the largest sprites allow, since a pixel tests all that touch its cell.
  Grid grid_for(kiln::Index2D picture, float pixel_size) const {
    const Vec2 size =
        Vec2{static_cast<float>(picture.x), static_cast<float>(picture.y)} * pixel_size;
    const float widest =
        2.3f * cloud_radius(count()) * Camera::focal_length / orbit_.distance.value;
    const float cell_size =
        std::max({widest, 3 * pixel_size, std::max(size.x, size.y) / (most_cells_across - 2)});
    const auto across = [&](float side) { return 2 * static_cast<int>(side / 2 / cell_size + 1); };
    return {{across(size.x), across(size.y)}, cell_size};
  }

  Choice count_{"particles", {"auto", "4k", "16k", "64k", "256k"}};
  Choice order_{"order", {"by-depth", "unsorted"}};
  Orbit orbit_{.target = {0, -0.1f, 0},
               .bearing = 0.4f,
               .elevation = {0.66f, -1.45f, 1.45f},
               .distance = {2.1f, 0.9f, 5}};
  float seconds_ = 0;
  kiln::DeviceKind device_kind_ = kiln::DeviceKind::cpu;

  Grid grid_;
  kiln::Buffer<Particle> particles_;
  kiln::Buffer<Sprite> sprites_;
  kiln::Buffer<std::uint32_t> keys_;
  kiln::Buffer<int> sorted_;
  kiln::Buffer<int> starts_;
};

}  // namespace
}  // namespace gallery::particles

std::unique_ptr<gallery::Scene> gallery::make_particles() {
  return std::make_unique<particles::Galaxy>();
}
