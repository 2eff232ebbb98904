#include "presenter/native/host_screen.hpp"

#include <chrono>
#include <cstdio>
#include <thread>

#include "kiln/error.hpp"
#include "os/process.hpp"
#include "support/format.hpp"

namespace kiln::presenter {

void HostImage::download(const detail::StreamHandle& stream, const detail::Region& image) {
  extent = {static_cast<std::int32_t>(image.extent.axes[0]),
            static_cast<std::int32_t>(image.extent.axes[1])};
  words.resize(extent.size());
  stream.read(words.data(), words.size(), image);
}

std::unique_ptr<Screen> open_screen(const PresenterOptions& options) {
  if (auto path = options.png ? options.png : os::environment_variable("KILN_PNG")) {
    return open_png_files(*path, options.size);
  }
  try {
    return open_window(options);
  } catch (const BackendUnavailable& error) {
    constexpr const char* path = "frame.png";
    std::fputs(
        format("kiln: writing {}, since no window can open: {}\n", path, error.what()).c_str(),
        stderr);
    return open_png_files(path, options.size);
  }
}

void block_until(const std::function<bool()>& is_done) {
  while (!is_done()) std::this_thread::sleep_for(std::chrono::microseconds(500));
}

}  // namespace kiln::presenter
