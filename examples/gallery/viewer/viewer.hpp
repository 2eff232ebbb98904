// Shows a scene and lets the user steer it, in a page and on the desktop alike.
#pragma once

#include <cstdint>
#include <kiln/kiln.hpp>
#include <kiln/presenter.hpp>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "../scenes/scene.hpp"
#include "budget.hpp"
#include "film.hpp"

namespace gallery {

/// What went into a frame.
struct Progress {
  double seconds = 0;  ///< From its first launch until the device was seen to have finished.
  std::int64_t samples = 0;
  kiln::Index2D extent;
  double passes = 0;
  bool is_finished = false;
  std::vector<Listing> listings;
};

/// Reads the value of a setting, or throws std::invalid_argument.
int positive(std::string_view name, std::string_view text);

/// While anything moves, each frame is a whole picture, as large as the device can manage in time.
/// Once all is still, a sharp one builds up over many frames.
class Viewer {
 public:
  explicit Viewer(std::unique_ptr<Scene> scene)
      : scene_(std::move(scene)), first_viewpoint_(scene_->viewpoint()) {}

  Scene& scene() { return *scene_; }
  std::vector<Choice*> choices();
  bool has_setting(std::string_view name);
  /// Sets a choice, the `view`, or `samples` for each pixel. Throws std::invalid_argument for
  /// anything else.
  void set(std::string_view name, std::string_view option);
  /// Where the user left the camera, if the choices alone would not put it there. It does not
  /// follow a scene that is playing.
  const std::optional<Viewpoint>& viewpoint() const { return viewpoint_; }

  /// Moves to a back end, or with none to the best. If that throws, it has no accelerator.
  kiln::Task<> open(const kiln::Context& context, std::optional<kiln::Backend> backend);
  void close();
  kiln::Accelerator* accelerator() { return gpu_ ? &*gpu_ : nullptr; }
  /// Whether a setting has changed that only `open` can apply.
  bool needs_reopening() const { return gpu_ && double_mode_ != scene_->double_mode(); }

  /// Gives nothing if there was nothing to draw. Only `set` may be called meanwhile.
  kiln::Task<std::optional<Progress>> draw(kiln::Presenter& presenter, const kiln::Frame& frame);

 private:
  enum class Stage { sketching, settled, refining, finished };

  void follow(const kiln::Frame& frame);
  void note_viewpoint();
  void begin_again();
  void start_picture(kiln::Index2D extent, bool keeps_image = false);
  std::int64_t sketch();
  std::int64_t refine();
  std::int64_t finish();
  kiln::Index2D extent_within(double pixels) const;
  kiln::Index2D final_extent() const;
  int passes() const { return passes_.value_or(scene_->traits().passes); }

  std::unique_ptr<Scene> scene_;
  std::optional<Viewpoint> first_viewpoint_;
  std::optional<Viewpoint> viewpoint_;
  Choice motion_{"motion", {"playing", "paused"}};
  Choice detail_{"detail", {"auto", "full"}};
  std::optional<int> passes_;

  std::optional<kiln::Accelerator> gpu_;
  kiln::DoubleMode double_mode_{};
  Film film_;
  Budget budget_;

  kiln::Index2D screen_;
  kiln::Index2D sketched_for_;  ///< The screen's size at the last sketch.
  Stage stage_ = Stage::sketching;
  int sketches_ = 0;  ///< Since the last change.
  Stopwatch since_change_;
};

}  // namespace gallery
