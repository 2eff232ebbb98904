// The gallery on the desktop: in a window, or to PNG files.

#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>
#include <kiln/kiln.hpp>
#include <kiln/presenter.hpp>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../viewer/viewer.hpp"

namespace gallery {
namespace {

constexpr const char* usage = R"(usage: kiln_gallery SCENE [NAME=VALUE ...]

SCENE is fractal, ray-marcher, path-tracer, particles, sphereflake or network.
SCENE --help adds its own settings to these:

  backend=NAME  start on that back end, in place of the best or that of KILN_BACKEND
  png=FILE      write a picture in place of a window; #### in the name becomes the frame's number
  frames=N      stop after that many frames
  size=WxH      the size of the window or picture
  samples=N     the samples for each pixel of a finished picture
  view=A,B,C    where the camera starts, as in the address of a page

In a window, drag or use the arrows to move, and the wheel or + and - to zoom. B goes to the next
back end, the digits change the scene's settings, and Escape ends the program.
)";

constexpr std::array desktop_backends{kiln::Backend::cuda,   kiln::Backend::opencl,
                                      kiln::Backend::webgpu, kiln::Backend::webgl,
                                      kiln::Backend::cpu,    kiln::Backend::debug};

struct Options {
  std::optional<kiln::Backend> backend{};
  kiln::PresenterOptions presenter{};
};

std::pair<std::string_view, std::string_view> split(std::string_view text, char at,
                                                    std::string_view form) {
  const std::size_t position = text.find(at);
  if (position != std::string_view::npos)
    return {text.substr(0, position), text.substr(position + 1)};
  throw std::invalid_argument("expected " + std::string(form) + ", not '" + std::string(text) +
                              "'");
}

void apply(std::string_view argument, Viewer& viewer, Options& options) {
  const auto [name, value] = split(argument, '=', "NAME=VALUE");
  if (name == "backend") {
    options.backend = backend_named(value, desktop_backends);
  } else if (name == "png") {
    options.presenter.png = value;
  } else if (name == "frames") {
    options.presenter.frames = positive(name, value);
  } else if (name == "size") {
    const auto [width, height] = split(value, 'x', "a size such as 960x600");
    options.presenter.size = {positive(name, width), positive(name, height)};
  } else {
    viewer.set(name, value);
  }
}

void print_choices(Viewer& viewer) {
  int key = 0;
  for (const Choice* choice : viewer.choices()) {
    std::string line = std::string(choice->name) + " =";
    for (const std::string_view option : choice->options) {
      line +=
          option == choice->option() ? " [" + std::string(option) + "]" : " " + std::string(option);
    }
    std::printf("%d: %s\n", ++key, line.c_str());
  }
}

/// `debug` is left out, since it is far too slow to steer.
kiln::Backend backend_after(const kiln::Context& context, kiln::Backend current) {
  std::vector<kiln::Backend> backends{current};
  for (const kiln::Device& device : context.devices()) {
    if (device.backend() != kiln::Backend::debug) backends.push_back(device.backend());
  }
  std::ranges::sort(backends);
  const auto next = std::ranges::upper_bound(backends, current);
  return next == backends.end() ? backends.front() : *next;
}

void press(const std::string& key, Viewer& viewer) {
  const std::vector<Choice*> choices = viewer.choices();
  const auto digit = static_cast<std::size_t>(key.front() - '1');
  if (digit >= choices.size()) return;
  const Choice& choice = *choices[digit];
  viewer.set(choice.name, choice.options[(choice.selected + 1) % choice.options.size()]);
  print_choices(viewer);
}

kiln::Task<> open(Viewer& viewer, const kiln::Context& context,
                  std::optional<kiln::Backend> backend) {
  co_await viewer.open(context, backend);
  std::printf("%s\n", kiln::to_string(viewer.accelerator()->device()).c_str());
}

kiln::Task<> show(Viewer& viewer, Options options) {
  const kiln::Context context;
  kiln::Presenter presenter(options.presenter);
  print_choices(viewer);
  co_await open(viewer, context, options.backend);

  Stopwatch since_report;
  while (const auto frame = co_await presenter.next_frame_async()) {
    kiln::Backend backend = viewer.accelerator()->backend();
    for (const std::string& key : frame->input.keys) {
      if (key == "Escape") co_return;
      if (key == "b" || key == "B") backend = backend_after(context, backend);
      press(key, viewer);
    }
    if (backend != viewer.accelerator()->backend() || viewer.needs_reopening()) {
      co_await open(viewer, context, backend);
    }
    const std::optional<Progress> progress = co_await viewer.draw(presenter, *frame);
    if (progress && (progress->is_finished || since_report.seconds() > 2)) {
      std::printf("%.1f ms, %d x %d pixels, %.0f samples each. %s\n", 1000 * progress->seconds,
                  progress->extent.x, progress->extent.y, progress->passes,
                  viewer.scene().caption().c_str());
      since_report = {};
    }
  }
}

void run(std::string_view scene, std::span<const std::string_view> settings) {
  Viewer viewer(make_scene(scene));
  if (std::ranges::count(settings, "--help") > 0) {
    std::printf("%s\n", usage);
    print_choices(viewer);
    return;
  }
  Options options{.presenter = {.title = "kiln: " + std::string(scene), .takes_input = true}};
  for (const std::string_view setting : settings) apply(setting, viewer, options);
  kiln::run(show(viewer, options));
}

}  // namespace
}  // namespace gallery

int main(int count, char** values) {
  const std::vector<std::string_view> arguments(values + 1, values + count);
  if (arguments.empty() || arguments.front() == "--help") {
    std::fputs(gallery::usage, arguments.empty() ? stderr : stdout);
    return arguments.empty() ? 2 : 0;
  }
  try {
    gallery::run(arguments.front(), std::span(arguments).subspan(1));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kiln_gallery: %s\n", error.what());
    return 1;
  }
}
