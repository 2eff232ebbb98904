// A scene's page, which calls the two functions at the end. Nothing blocks, so it needs no JSPI.

#include <emscripten.h>
#include <malloc.h>

#include <exception>
#include <kiln/kiln.hpp>
#include <kiln/presenter.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "../viewer/viewer.hpp"
#include "page.hpp"

namespace gallery {
namespace {

class ScenePage {
 public:
  explicit ScenePage(std::string_view scene) : viewer_(make_scene(scene)) {}

  /// Links gather parameters that are not ours, so an unknown name is no error.
  void set(std::string_view name, std::string_view value) {
    if (name == "backend") {
      backend_ = backend_named(value, page_backends);
      must_open_ = true;
    } else if (viewer_.has_setting(name)) {
      viewer_.set(name, value);
    }
  }

  kiln::Task<> run() {
    const kiln::Context context = co_await kiln::Context::create_async();
    co_await report_backends(context);
    kiln::Presenter presenter({.canvas = "#view", .takes_input = true});
    while (true) {
      try {
        const std::optional<kiln::Frame> frame = co_await presenter.next_frame_async();
        if (!frame) co_return;
        report_choices();
        // Opening takes a frame of its own, so that the page can say so before the kernels compile.
        if (std::exchange(must_open_, false) || viewer_.needs_reopening()) {
          co_await open(context);
        } else if (const auto progress = co_await viewer_.draw(presenter, *frame)) {
          report_frame(*progress);
        }
        report_viewpoint();
      } catch (const kiln::Error& error) {
        // The page stays up, and the user can pick a back end again.
        viewer_.close();
        report("error", kind_of(error), error.what());
      }
    }
  }

 private:
  /// If the chosen back end does not open, the best that does takes its place.
  kiln::Task<> open(const kiln::Context& context) {
    const std::optional<kiln::Backend> wanted = backend_;
    try {
      co_await viewer_.open(context, wanted);
    } catch (const kiln::Error& error) {
      if (!wanted) throw;
      if (backend_ == wanted) backend_.reset();  // The user may have chosen another meanwhile.
      report("passed-over", name(*wanted), error.what());
    }
    if (viewer_.accelerator() == nullptr) co_await viewer_.open(context, std::nullopt);
    listed_kernel_ = {};
    report("opened", name(viewer_.accelerator()->backend()));
  }

  void report_choices() {
    std::string lines;
    for (const Choice* choice : viewer_.choices()) {
      lines.append(choice->name).append(" ").append(choice->option());
      for (const std::string_view option : choice->options) lines.append(" ").append(option);
      lines += '\n';
    }
    if (lines != std::exchange(reported_choices_, lines)) report("choices", lines);
  }

  void report_viewpoint() {
    const std::optional<Viewpoint>& viewpoint = viewer_.viewpoint();
    if (viewpoint == std::exchange(reported_viewpoint_, viewpoint)) return;
    report("view", viewpoint ? to_text(*viewpoint) : "");
  }

  void report_frame(const Progress& progress) {
    const std::vector<Listing>& listings = progress.listings;
    if (listings.front().name != std::exchange(listed_kernel_, listings.front().name)) {
      report("new-code");
      for (const Listing& listing : listings) report_code(*viewer_.accelerator(), listing);
    }
    report("frame", progress.seconds, progress.samples, progress.extent.x, progress.extent.y,
           progress.passes, progress.is_finished, mallinfo().uordblks, viewer_.scene().caption());
  }

  Viewer viewer_;
  std::optional<kiln::Backend> backend_;
  bool must_open_ = true;
  std::string reported_choices_;
  std::optional<Viewpoint> reported_viewpoint_;
  std::string_view listed_kernel_;
};

std::optional<ScenePage> page;

kiln::Task<> show(std::string scene) {
  try {
    co_await page.emplace(scene).run();
  } catch (const std::exception& error) {
    report("error", "stopped", error.what());
  }
}

}  // namespace
}  // namespace gallery

extern "C" {

EMSCRIPTEN_KEEPALIVE void gallery_show(const char* scene) { gallery::show(scene); }

EMSCRIPTEN_KEEPALIVE void gallery_set(const char* name, const char* value) {
  try {
    if (gallery::page) gallery::page->set(name, value);
  } catch (const std::invalid_argument& error) {
    gallery::report("refused", name, value, error.what());
  }
}
}
