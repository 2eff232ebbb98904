#include "scene.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <stdexcept>
#include <utility>

namespace gallery {
namespace {

std::size_t index_of(std::string_view what, std::string_view name, auto&& names) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  std::string message = "there is no " + std::string(what) + " '" + std::string(name) + "'; use";
  const char* separator = " one of ";
  for (const std::string_view known : names) {
    message.append(std::exchange(separator, ", ")).append(known);
  }
  throw std::invalid_argument(message);
}

}  // namespace

void choose(std::span<Choice* const> choices, std::string_view name, std::string_view option) {
  Choice& choice =
      *choices[index_of("setting", name, std::views::transform(choices, &Choice::name))];
  choice.selected = index_of(std::string(name) + " option", option, choice.options);
}

kiln::Backend backend_named(std::string_view name, std::span<const kiln::Backend> backends) {
  const auto name_of = [](kiln::Backend backend) { return kiln::name(backend); };
  return backends[index_of("back end", name, std::views::transform(backends, name_of))];
}

std::unique_ptr<Scene> make_scene(std::string_view name) {
  constexpr std::array names{"fractal",   "ray-marcher", "path-tracer",
                             "particles", "sphereflake", "network"};
  constexpr std::array makers{make_fractal,   make_ray_marcher, make_path_tracer,
                              make_particles, make_sphereflake, make_network};
  return makers[index_of("scene", name, names)]();
}

}  // namespace gallery
