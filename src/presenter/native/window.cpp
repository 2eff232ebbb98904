#include <algorithm>
#include <chrono>
#include <utility>

#include "kiln/error.hpp"
#include "presenter/native/host_screen.hpp"
#include "presenter/native/sdl.hpp"
#include "presenter/native/window_events.hpp"
#include "support/format.hpp"

namespace kiln::presenter {
namespace {

constexpr int usual_refresh_rate = 60;

template <class T>
using Owner = std::unique_ptr<T, void (*)(T*)>;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class Window final : public Screen {
 public:
  explicit Window(const PresenterOptions& options) : takes_input_(options.takes_input) {
    window_.reset(sdl_.SDL_CreateWindow(options.title.c_str(), SDL_WINDOWPOS_UNDEFINED,
                                        SDL_WINDOWPOS_UNDEFINED, options.size.x, options.size.y,
                                        SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI));
    if (!window_) throw BackendUnavailable(sdl_.SDL_GetError());
    renderer_.reset(sdl_.SDL_CreateRenderer(window_.get(), -1, SDL_RENDERER_PRESENTVSYNC));
    if (!renderer_) throw BackendUnavailable(sdl_.SDL_GetError());
    sdl_.SDL_AddEventWatch(keep_event, this);
    redraw();
  }
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() override { sdl_.SDL_DelEventWatch(keep_event, this); }

  Size size() const override {
    Index2D units;
    Index2D pixels;
    sdl_.SDL_GetWindowSize(window_.get(), &units.x, &units.y);
    sdl_.SDL_GetRendererOutputSize(renderer_.get(), &pixels.x, &pixels.y);
    return {pixels, static_cast<double>(pixels.x) / std::max(units.x, 1)};
  }

  std::shared_ptr<const runtime::Checkpoint> show(const detail::StreamHandle& stream,
                                                  const detail::Region& image) override {
    image_.download(stream, image);
    const bool is_uploaded = upload();
    redraw();
    if (!is_uploaded) {
      throw DeviceError(format("the window cannot show {} x {} pixels: {}", image_.extent.x,
                               image_.extent.y, sdl_.SDL_GetError()));
    }
    return nullptr;
  }

  /// Showing an image waits for the display, but not in every driver, and a frame may show none.
  void request_refresh() override { refresh_ = std::max(refresh_ + 1.0 / refresh_rate(), now()); }

  std::optional<double> refresh_time() const override {
    return now() < refresh_ ? std::nullopt : std::optional(refresh_);
  }

  bool read_events(Gestures& gestures) override {
    sdl_.SDL_PumpEvents();
    sdl_.SDL_FlushEvents(SDL_FIRSTEVENT, SDL_LASTEVENT);  // Each window has kept its own.
    const Size current = size();
    bool is_open = true;
    bool is_damaged = false;
    for (const SDL_Event& event : std::exchange(events_, {})) {
      if (takes_input_) tell(gestures, event, current);
      if (event.type != SDL_WINDOWEVENT) continue;
      is_open &= event.window.event != SDL_WINDOWEVENT_CLOSE;
      is_damaged |= event.window.event == SDL_WINDOWEVENT_EXPOSED ||
                    event.window.event == SDL_WINDOWEVENT_SIZE_CHANGED;
    }
    is_damaged ? redraw() : release_context();
    return is_open;
  }

 private:
  static int keep_event(void* address, SDL_Event* event) {
    auto& self = *static_cast<Window*>(address);
    if (window_of(*event) == self.sdl_.SDL_GetWindowID(self.window_.get())) {
      self.events_.push_back(*event);
    }
    return 0;
  }

  int refresh_rate() const {
    SDL_DisplayMode mode{};
    sdl_.SDL_GetCurrentDisplayMode(sdl_.SDL_GetWindowDisplayIndex(window_.get()), &mode);
    return mode.refresh_rate > 0 ? mode.refresh_rate : usual_refresh_rate;
  }

  bool upload() {
    const auto [width, height] = image_.extent;
    if (std::exchange(texture_extent_, image_.extent) != image_.extent || !texture_) {
      texture_.reset(sdl_.SDL_CreateTexture(renderer_.get(), SDL_PIXELFORMAT_XBGR8888,
                                            SDL_TEXTUREACCESS_STREAMING, width, height));
      if (!texture_) return false;
      sdl_.SDL_SetTextureScaleMode(texture_.get(), SDL_ScaleModeLinear);
    }
    const int pitch = width * static_cast<int>(sizeof(std::uint32_t));
    return sdl_.SDL_UpdateTexture(texture_.get(), nullptr, image_.words.data(), pitch) == 0;
  }

  void redraw() {
    sdl_.SDL_RenderClear(renderer_.get());
    if (texture_) sdl_.SDL_RenderCopy(renderer_.get(), texture_.get(), nullptr, nullptr);
    sdl_.SDL_RenderPresent(renderer_.get());
    release_context();
  }

  /// SDL draws through GLX, and while that has a context on this thread, EGL refuses webgl its own.
  void release_context() const { sdl_.SDL_GL_MakeCurrent(window_.get(), nullptr); }

  Sdl sdl_;
  Owner<SDL_Window> window_{nullptr, sdl_.SDL_DestroyWindow};
  Owner<SDL_Renderer> renderer_{nullptr, sdl_.SDL_DestroyRenderer};
  Owner<SDL_Texture> texture_{nullptr, sdl_.SDL_DestroyTexture};
  Index2D texture_extent_;
  HostImage image_;
  std::vector<SDL_Event> events_;
  double refresh_ = 0;
  bool takes_input_;
};

}  // namespace

std::unique_ptr<Screen> open_window(const PresenterOptions& options) {
  return std::make_unique<Window>(options);
}

}  // namespace kiln::presenter
