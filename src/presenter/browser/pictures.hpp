// Moves images of RGBA words between buffers and the page.
#pragma once

#include <memory>

#include "kiln/detail/stream_handle.hpp"
#include "runtime/streams/checkpoint.hpp"

namespace kiln::presenter {

/// Takes over a key of `kilnCanvases.attached`.
std::shared_ptr<void> own_surface(void* key);

/// Gives the point at which the image will have been shown.
std::shared_ptr<const runtime::Checkpoint> show(const detail::StreamHandle& handle,
                                                const detail::Region& image,
                                                std::shared_ptr<void> surface, bool has_alpha);

/// As in runtime::PictureReader. The image's pixels lie side by side.
bool capture(const detail::StreamHandle& handle, void* picture);
void store(const detail::StreamHandle& handle, const detail::Region& image, void* picture);

}  // namespace kiln::presenter
