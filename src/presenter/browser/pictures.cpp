// A canvas keeps its first kind of context for ever. So the page's has a 2D one, each back end
// draws off screen, and the browser moves the picture across without leaving the GPU.
#include "presenter/browser/pictures.hpp"

#include <utility>

#include "runtime/browser/picture.hpp"
#include "runtime/copies/copy_end.hpp"
#include "runtime/drivers.hpp"
#include "runtime/memory/buffer_table.hpp"
#include "runtime/regions/copy_plan.hpp"
#include "runtime/streams/stream.hpp"

namespace kiln::presenter {

using runtime::browser::Picture;

// From surface.js.
extern "C" void kiln_canvas_release(void* canvas);
extern "C" void kiln_canvas_put(void* canvas, double number, const Picture::Layout* layout,
                                const void* words);

namespace {

using Point = std::shared_ptr<const runtime::Checkpoint>;

Picture::Layout layout_of(const runtime::Extent& extent, const runtime::Strides& strides,
                          std::uint32_t set_bits) {
  const auto word = [](std::int64_t number) { return static_cast<std::uint32_t>(number); };
  return {word(extent[0]), word(extent[1]), word(strides[0]), word(strides[1]), set_bits};
}

/// The words cross in the order that they have on the device, which makes for the longest runs.
Point show_through_host(runtime::Stream& stream, const runtime::Memory& memory,
                        const detail::Region& image, Picture picture) {
  const runtime::Extent& extent = image.extent.axes;
  const runtime::Strides on_host = runtime::dense_strides(extent, image.stride);
  picture.layout = layout_of(extent, on_host, picture.layout.set_bits);
  const auto words = stream.device().staging.take(extent[0] * extent[1] * image.element_size);
  return stream.submit_and_record(
      [&](runtime::Queue& queue) {
        runtime::for_each_runs({extent, image.element_size, on_host, image.stride},
                               [&](std::size_t to, std::size_t from, const runtime::Runs& runs) {
                                 queue.read(words.get() + to, memory, image.origin.offset + from,
                                            runs);
                               });
      },
      [words, picture = std::move(picture)] {
        kiln_canvas_put(picture.canvas.get(), picture.number, &picture.layout, words.get());
      });
}

}  // namespace

std::shared_ptr<void> own_surface(void* key) { return {key, kiln_canvas_release}; }

Point show(const detail::StreamHandle& handle, const detail::Region& image,
           std::shared_ptr<void> surface, bool has_alpha) {
  static double latest_number = 0;
  runtime::Stream& stream = handle.get();
  const auto buffer = runtime::find_buffer(image.origin.handle, stream.device());
  const runtime::EndUse use({stream.shared_from_this(), buffer, image}, Action::Kind::read);
  const Picture picture{std::move(surface), ++latest_number,
                        layout_of(image.extent.axes, image.stride, has_alpha ? 0 : 0xFF00'0000)};

  const auto draw = runtime::picture_drawer(stream.device().description.backend());
  if (draw == nullptr) return show_through_host(stream, *buffer->memory, image, picture);
  return stream.submit_and_record(
      [&](runtime::Queue& /*queue*/) {
        draw(*stream.device().engine, *buffer->memory, image.origin.offset, picture);
      },
      {});
}

bool capture(const detail::StreamHandle& handle, void* picture) {
  const runtime::OpenDevice& device = handle.get().device();
  const runtime::PictureReader* reader = runtime::picture_reader(device.description.backend());
  return reader != nullptr && reader->capture(*device.engine, picture);
}

void store(const detail::StreamHandle& handle, const detail::Region& image, void* picture) {
  runtime::Stream& stream = handle.get();
  const auto buffer = runtime::find_buffer(image.origin.handle, stream.device());
  const runtime::EndUse use({stream.shared_from_this(), buffer, image}, Action::Kind::write);
  const Picture::Layout layout = layout_of(image.extent.axes, image.stride, 0);
  stream.submit([&](runtime::Queue& /*queue*/) {
    runtime::picture_reader(stream.device().description.backend())
        ->store(*stream.device().engine, *buffer->memory, image.origin.offset, picture,
                layout.width, layout.height);
  });
  use.finish();
}

}  // namespace kiln::presenter
