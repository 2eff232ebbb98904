// What the viewer and the benchmark need of a scene.
#pragma once

#include <cstddef>
#include <kiln/kiln.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "../kernels/tile.hpp"
#include "../kernels/vector.hpp"
#include "viewpoint.hpp"

namespace gallery {

/// A setting. It is a row of buttons in a page, and `name=option` in a URL or a command line.
struct Choice {
  static constexpr std::size_t none = -1;  ///< The user has moved on from all the options.

  std::string_view name;
  std::vector<std::string_view> options;
  std::size_t selected = 0;

  std::string_view option() const { return selected == none ? "" : options[selected]; }
};

/// Selects an option, or throws std::invalid_argument with those that there are.
void choose(std::span<Choice* const> choices, std::string_view name, std::string_view option);

/// The one of these that has that name, or throws std::invalid_argument.
kiln::Backend backend_named(std::string_view name, std::span<const kiln::Backend> backends);

/// A drag and a zoom, in the units of Tile::point.
struct Gesture {
  Vec2 pointer{};
  Vec2 drag{};
  float zoom = 1;
};

/// A kernel, and the way to the code that its latest launch ran.
struct Listing {
  std::string_view name;
  std::string (*code)(kiln::Queue& gpu);
};

template <auto kernel>
Listing listing(std::string_view name) {
  return {name, [](kiln::Queue& gpu) { return gpu.load<kernel>().source(); }};
}

/// Its camera and choices are on the host, so they outlast a change of accelerator.
class Scene {
 public:
  struct Traits {
    int passes = 1;    ///< The samples of a pixel in a finished picture.
    int patience = 1;  ///< How many frames one pass is worth, before the picture is made coarser.
    bool moves = false;
  };

  virtual ~Scene() = default;

  virtual Traits traits() const = 0;
  virtual std::vector<Choice*> choices() = 0;
  virtual std::vector<Listing> listings() const = 0;
  virtual std::string caption() const = 0;
  virtual kiln::DoubleMode double_mode() const { return kiln::DoubleMode::exact; }
  /// A rough measure of the work in one sample, which warns of a sudden rise.
  virtual double cost() const { return 1; }

  virtual void steer(const Gesture& gesture) = 0;
  /// Gives nothing while one of the choices says where the camera is.
  virtual std::optional<Viewpoint> viewpoint() const = 0;
  /// Throws std::invalid_argument, and stays put, if no steering could lead there.
  virtual void move_to(const Viewpoint& viewpoint) = 0;
  virtual void advance(float /*seconds*/) {}

  /// Replaces its buffers with ones on this accelerator.
  virtual void load(kiln::Accelerator& /*gpu*/) {}
  /// Queues what all the tiles of a new picture share.
  virtual void prepare(kiln::Accelerator& /*gpu*/, kiln::Index2D /*picture*/) {}
  virtual void sample(kiln::Accelerator& gpu, const Tile& tile, kiln::View2D<Light> samples) = 0;
};

std::unique_ptr<Scene> make_fractal();
std::unique_ptr<Scene> make_ray_marcher();
std::unique_ptr<Scene> make_path_tracer();
std::unique_ptr<Scene> make_particles();
std::unique_ptr<Scene> make_sphereflake();
std::unique_ptr<Scene> make_network();

/// Throws std::invalid_argument, with the names that there are.
std::unique_ptr<Scene> make_scene(std::string_view name);

/// What suits a scene. Pictures can do without the last digits of division and <cmath>.
inline kiln::AcceleratorOptions options_for(const Scene& scene) {
  return {.fast_math = true, .doubles = scene.double_mode()};
}

}  // namespace gallery
