// The desktop's screens, which get their images through a download.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "presenter/screen.hpp"

namespace kiln::presenter {

struct HostImage {
  Index2D extent;
  std::vector<std::uint32_t> words;  ///< Row by row.

  void download(const detail::StreamHandle& stream, const detail::Region& image);
};

/// Throws BackendUnavailable, with the reason, if none can open.
std::unique_ptr<Screen> open_window(const PresenterOptions& options);

std::unique_ptr<Screen> open_png_files(std::string path, Index2D extent);

}  // namespace kiln::presenter
