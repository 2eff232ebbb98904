// The benchmark's page. It asks for one measurement at a time, so it can stop after any.

#include <emscripten.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <exception>
#include <functional>
#include <kiln/kiln.hpp>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../scenes/scene.hpp"
#include "../viewer/budget.hpp"
#include "page.hpp"

namespace gallery {
namespace {

/// Queues about `amount` of some work, and returns how much exactly.
using Work = std::function<double(double amount)>;

/// The amount grows until a run is long enough to time, so a slow device is never given much.
/// Returns the median of three such runs' amounts in a second.
kiln::Task<double> rate_of(kiln::Queue& gpu, Work work) {
  constexpr double long_enough = 0.2;
  std::vector<double> rates;
  for (double amount = 0; rates.size() < 3;) {
    const Stopwatch stopwatch;
    amount = work(amount);
    co_await gpu.synchronize_async();
    const double seconds = stopwatch.seconds();
    if (seconds >= long_enough || !rates.empty()) {
      rates.push_back(amount / seconds);
    } else {
      amount *= std::clamp(1.4 * long_enough / seconds, 2.0, 8.0);
    }
  }
  co_return std::clamp(rates[0], std::min(rates[1], rates[2]), std::max(rates[1], rates[2]));
}

/// The same view at any size, and past the largest, several times over.
Work pixels_of(Scene& scene, kiln::Accelerator& gpu) {
  constexpr kiln::Index2D unit{32, 20};
  constexpr double largest = 48;
  auto samples = std::make_shared<kiln::Buffer2D<Light>>();
  return [&scene, &gpu, samples, unit, largest](double amount) {
    const double units = amount / static_cast<double>(unit.size());
    const auto scale = static_cast<int>(std::clamp(std::round(std::sqrt(units)), 1.0, largest));
    const int passes = std::max(static_cast<int>(std::round(units / (scale * scale))), 1);
    const kiln::Index2D picture{unit.x * scale, unit.y * scale};
    if (samples->extent() != picture) *samples = gpu.allocate_for_overwrite<Light>(picture);
    for (int pass = 0; pass < passes; ++pass) scene.sample(gpu, {picture, {}, pass}, *samples);
    return static_cast<double>(picture.size()) * passes;
  };
}

/// What a scene does for each picture, before it samples any pixel.
Work preparations_of(Scene& scene, kiln::Accelerator& gpu) {
  return [&scene, &gpu](double amount) {
    const int count = std::max(static_cast<int>(amount), 1);
    for (int n = 0; n < count; ++n) scene.prepare(gpu, {1280, 800});
    return count;
  };
}

struct Workload {
  std::string_view name;
  std::string_view scene;
  std::vector<std::pair<std::string_view, std::string_view>> settings{};
  Work (*work)(Scene& scene, kiln::Accelerator& gpu) = pixels_of;
  std::size_t listing = 0;
};

Workload workload_named(std::string_view name) {
  const std::array<Workload, 6> workloads{{
      {"floats", "fractal", {{"place", "seahorses"}}},
      {"float-pairs", "fractal", {{"place", "julia-island"}, {"doubles", "float-pair"}}},
      {"exact-doubles", "fractal", {{"place", "julia-island"}, {"doubles", "exact"}}},
      {"ray-marcher", "ray-marcher"},
      {"path-tracer", "path-tracer"},
      {"sort", "particles", {{"particles", "16k"}}, preparations_of, 1},
  }};
  const auto found = std::ranges::find(workloads, name, &Workload::name);
  if (found != workloads.end()) return *found;
  throw std::invalid_argument("there is no workload '" + std::string(name) + "'");
}

std::optional<kiln::Context> context;

kiln::Task<> find_backends() {
  try {
    context = co_await kiln::Context::create_async();
    co_await report_backends(*context);
    report("ready");
  } catch (const std::exception& error) {
    report("error", "stopped", error.what());
  }
}

kiln::Task<> measure(std::string backend, std::string name) {
  try {
    const Workload workload = workload_named(name);
    const std::unique_ptr<Scene> scene = make_scene(workload.scene);
    for (const auto& [setting, option] : workload.settings)
      choose(scene->choices(), setting, option);
    kiln::Accelerator gpu = co_await context->create_accelerator_async(
        backend_named(backend, page_backends), options_for(*scene));
    scene->load(gpu);
    const Work work = workload.work(*scene, gpu);

    const Stopwatch first_run;
    work(0);
    co_await gpu.synchronize_async();
    const double first_seconds = first_run.seconds();
    const double rate = co_await rate_of(gpu, work);
    report_code(gpu, scene->listings()[workload.listing]);
    report("measured", rate, first_seconds);
  } catch (const std::exception& error) {
    report("failed", kind_of(error), error.what());
  }
}

}  // namespace
}  // namespace gallery

extern "C" {

EMSCRIPTEN_KEEPALIVE void gallery_find_backends() { gallery::find_backends(); }

EMSCRIPTEN_KEEPALIVE void gallery_measure(const char* backend, const char* workload) {
  gallery::measure(backend, workload);
}
}
