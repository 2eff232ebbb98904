#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "kiln/error.hpp"
#include "presenter/native/host_screen.hpp"
#include "support/format.hpp"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC  // The program may have stb too.
#define STBI_WRITE_NO_STDIO     // It would not notice a full disk.
#include <stb/stb_image_write.h>

namespace kiln::presenter {
namespace {

constexpr double frames_per_second = 60;

std::string encode(const HostImage& image) {
  constexpr int channels = 3;
  std::vector<unsigned char> colours(image.words.size() * channels);
  for (std::size_t pixel = 0; pixel < image.words.size(); ++pixel) {
    std::memcpy(&colours[pixel * channels], &image.words[pixel], channels);
  }
  std::string png;
  const auto append = [](void* to, void* bytes, int count) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(bytes), count);
  };
  const auto [width, height] = image.extent;
  if (stbi_write_png_to_func(append, &png, width, height, channels, colours.data(), 0) == 0) {
    throw OutOfMemory(format("there is no room to make a PNG file of {} x {}", width, height));
  }
  return png;
}

void write_png(const std::string& path, const HostImage& image) {
  const std::string png = encode(image);
  if (std::FILE* file = std::fopen(path.c_str(), "wb")) {
    const bool is_whole = std::fwrite(png.data(), 1, png.size(), file) == png.size();
    if (std::fclose(file) == 0 && is_whole) return;
  }
  throw InvalidArgument(
      format("cannot write '{}': {}. Name another file with PresenterOptions::png or KILN_PNG",
             path, std::strerror(errno)));
}

class PngFiles final : public Screen {
 public:
  PngFiles(std::string path, Index2D extent)
      : path_(std::move(path)), digits_(path_.find('#', path_.rfind('/') + 1)), extent_(extent) {}
  PngFiles(const PngFiles&) = delete;
  PngFiles& operator=(const PngFiles&) = delete;

  ~PngFiles() override {
    try {
      finish();
    } catch (const std::exception& error) {
      std::fputs(format("kiln: {}\n", error.what()).c_str(), stderr);
    }
  }

  Size size() const override { return {extent_}; }
  bool is_live() const override { return false; }

  /// Encoding takes longer than most frames. So of a loop's images that all go to one file, only
  /// the last is written, and the first, which shows that the file can be.
  std::shared_ptr<const runtime::Checkpoint> show(const detail::StreamHandle& stream,
                                                  const detail::Region& image) override {
    incoming_.download(stream, image);
    std::swap(incoming_, latest_);
    is_unwritten_ = digits_ == std::string::npos && is_looping_ && count_ > 0;
    if (!is_unwritten_) write_png(numbered_path(), latest_);
    ++count_;
    return nullptr;
  }

  void finish() override {
    is_looping_ = false;
    if (std::exchange(is_unwritten_, false)) write_png(path_, latest_);
  }

  void request_refresh() override {
    is_looping_ = true;
    ++refreshes_;
  }

  std::optional<double> refresh_time() const override {
    return static_cast<double>(refreshes_ - 1) / frames_per_second;
  }

 private:
  std::string numbered_path() const {
    if (digits_ == std::string::npos) return path_;
    const std::size_t end = std::min(path_.find_first_not_of('#', digits_), path_.size());
    return format("{}{:0{}}{}", path_.substr(0, digits_), count_, end - digits_, path_.substr(end));
  }

  std::string path_;
  std::size_t digits_;  ///< Where the number goes.
  Index2D extent_;
  HostImage incoming_;  ///< A download that fails must not spoil the latest.
  HostImage latest_;
  std::int64_t count_ = 0;
  std::int64_t refreshes_ = 0;
  bool is_looping_ = false;
  bool is_unwritten_ = false;
};

}  // namespace

std::unique_ptr<Screen> open_png_files(std::string path, Index2D extent) {
  return std::make_unique<PngFiles>(std::move(path), extent);
}

}  // namespace kiln::presenter
