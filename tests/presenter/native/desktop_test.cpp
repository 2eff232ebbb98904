// PNG files, and a window on a display of the test's own.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "os/shared_library.hpp"
#include "presenter/native/sdl.hpp"
#include "presenter/pictures.hpp"
#include "support/files.hpp"
#include "support/scoped_variable.hpp"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#include <stb/stb_image.h>

namespace kiln::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::FieldsAre;

fs::path folder_of(const TestScreen& screen) { return fs::path(screen.name).parent_path(); }

Picture read_png(const fs::path& path) {
  Picture picture;
  stbi_uc* bytes = stbi_load(path.c_str(), &picture.extent.x, &picture.extent.y, nullptr, 4);
  picture.colours.resize(picture.extent.size());
  if (bytes != nullptr) std::memcpy(picture.colours.data(), bytes, picture.extent.size() * 4);
  stbi_image_free(bytes);
  for (std::uint32_t& colour : picture.colours) colour ^= 0xff000000;  // It must be opaque.
  return picture;
}

}  // namespace

TestScreen::TestScreen() : name(fs::temp_directory_path() / "kiln screen XXXXXX") {
  name = fs::path(mkdtemp(name.data())) / "screen.png";
}

TestScreen::~TestScreen() { fs::remove_all(folder_of(*this)); }

Picture TestScreen::picture() const { return read_png(name); }

namespace {

class PngFiles : public ::testing::Test {
 protected:
  TestScreen screen;
  Accelerator gpu = Context().create_accelerator(fallback_backend);
  Buffer2D<std::uint32_t> image = noise(gpu, {6, 3});
};

TEST_F(PngFiles, AreNumberedAndFollowTheEnvironment) {
  const ScopedVariable path("KILN_PNG", (folder_of(screen) / "film-###.png").c_str());
  const ScopedVariable frames("KILN_FRAMES", "2");
  Presenter presenter;
  while (const auto frame = presenter.next_frame()) {
    EXPECT_DOUBLE_EQ(frame->seconds, frame->number / 60.0);
    image = noise(gpu, {6, 3}, frame->number);
    presenter.present(gpu, image);
  }
  EXPECT_NE(read_png(folder_of(screen) / "film-000.png"), picture_of(gpu, image));
  EXPECT_EQ(read_png(folder_of(screen) / "film-001.png"), picture_of(gpu, image));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_of(screen)), {}), 2);
}

TEST_F(PngFiles, HaveTheLastImageOfALoopThatIsLeft) {
  for (Presenter presenter(screen.options()); presenter.next_frame()->number < 3;) {
    image = noise(gpu, image.extent() + Index2D{1, 0});
    presenter.present(gpu, image);
  }
  EXPECT_EQ(screen.picture(), picture_of(gpu, image));
}

TEST_F(PngFiles, SayWhyTheyCannotBeWritten) {
  EXPECT_THAT([&] { Presenter({.png = screen.name + "/x.png"}).present(gpu, image); },
              throws<InvalidArgument>("screen.png/x.png", "No such file"));
  EXPECT_THAT([&] { Presenter({.png = "/dev/full"}).present(gpu, image); },
              throws<InvalidArgument>("No space left"));
}

TEST_F(PngFiles, StandInForAWindowWhereThereIsNoDisplay) {
  const ScopedVariable x11("DISPLAY", "");
  const ScopedVariable wayland("WAYLAND_DISPLAY", "");
  const fs::path home = fs::current_path();
  fs::current_path(folder_of(screen));
  ::testing::internal::CaptureStderr();
  for (Presenter presenter; presenter.next_frame();) presenter.present(gpu, image);
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), ::testing::HasSubstr("writing frame.png"));
  EXPECT_EQ(read_png("frame.png"), picture_of(gpu, image));
  fs::current_path(home);
}

/// An X server whose screen is a file, and which one window fills.
class Display {
 public:
  static constexpr Index2D extent{64, 48};

  explicit Display(const fs::path& folder) : file_(folder / "Xvfb_screen0") {
    const std::string command =
        "echo $$; exec Xvfb -displayfd 1 -noreset -screen 0 64x48x24 -fbdir '" + folder.string() +
        "'";
    server_ = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
    process_ = std::stoi(read_line());
    if (const std::string number = read_line(); !number.empty()) name = ":" + number;
  }
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;
  ~Display() {
    kill(process_, SIGTERM);
    pclose(server_);
  }

  /// The file ends with the pixels, which have blue in the low byte.
  Picture picture() const {
    const std::string bytes = read_file(file_).value();
    Picture picture{extent, std::vector<std::uint32_t>(extent.size())};
    std::memcpy(picture.colours.data(), &bytes[bytes.size() - extent.size() * 4],
                extent.size() * 4);
    for (std::uint32_t& colour : picture.colours) colour = __builtin_bswap32(colour) >> 8;
    return picture;
  }

  std::string name;

 private:
  std::string read_line() {
    std::string line;
    for (int next = 0; (next = std::fgetc(server_)) != EOF && next != '\n';) {
      line += static_cast<char>(next);
    }
    return line;
  }

  fs::path file_;
  std::FILE* server_;
  pid_t process_;
};

/// The server takes its time, so this gives it some frames.
bool comes_true(Presenter& presenter, auto condition) {
  while (const auto frame = presenter.next_frame()) {
    if (condition(*frame)) return true;
  }
  return false;
}

void act(const std::string& words) {
  // NOLINTNEXTLINE(bugprone-command-processor)
  ASSERT_EQ(std::system(("xdotool search --name '^kiln$' " + words).c_str()), 0);
}

TEST(Window, ShowsImagesReportsInputAndFollowsItsSize) {
  const TestScreen scratch;
  const Display display(folder_of(scratch));
  if (display.name.empty() && environment("CI") != "true") GTEST_SKIP() << "Xvfb did not start";
  const ScopedVariable x11("DISPLAY", display.name.c_str());
  const ScopedVariable driver("SDL_VIDEODRIVER", "x11");
  Presenter presenter({.size = Display::extent, .frames = 1200, .takes_input = true});
  EXPECT_EQ(presenter.extent(), Display::extent);

  // SDL has an OpenGL context too, which must not be in the way of webgl's.
  for (const Backend backend : {fallback_backend, Backend::webgl}) {
    Accelerator gpu = Context().create_accelerator(backend);
    const auto image = noise(gpu, Display::extent, static_cast<int>(backend));
    presenter.present(gpu, image);
    const Picture expected = picture_of(gpu, image);
    ASSERT_TRUE(comes_true(presenter, [&](const Frame&) { return display.picture() == expected; }));
  }

  act("windowfocus --sync mousemove 10 20 mousedown 1 mousemove 15 18 mouseup 1 "
      "click --repeat 4 --delay 5 4 key --window 0 plus Left");
  Input all;
  ASSERT_TRUE(comes_true(presenter, [&](const Frame& frame) {
    const Input& input = frame.input;
    all.pointer = input.pointer;
    all.is_pressed |= input.is_pressed;
    all.drag = {all.drag.x + input.drag.x, all.drag.y + input.drag.y};
    all.zoom *= input.zoom;
    all.keys.insert(all.keys.end(), input.keys.begin(), input.keys.end());
    return all.keys.size() >= 2;
  }));
  EXPECT_THAT(all, FieldsAre(FieldsAre(15, 18), true, FieldsAre(5, -2), ::testing::FloatEq(2),
                             ElementsAre("+", "ArrowLeft")));

  act("windowsize 40 30");
  EXPECT_TRUE(
      comes_true(presenter, [](const Frame& frame) { return frame.extent == Index2D(40, 30); }));
}

TEST(Window, OfTheProgramsOwnKeepsItsContextBesideWebGl) {
  const TestScreen scratch;
  const Display display(folder_of(scratch));
  if (display.name.empty() && environment("CI") != "true") GTEST_SKIP() << "Xvfb did not start";
  const ScopedVariable x11("DISPLAY", display.name.c_str());
  const ScopedVariable driver("SDL_VIDEODRIVER", "x11");
  const presenter::Sdl sdl;
  const std::shared_ptr<SDL_Window> window(
      sdl.SDL_CreateWindow("own", 0, 0, 8, 8, SDL_WINDOW_OPENGL), sdl.SDL_DestroyWindow);
  const std::shared_ptr<SDL_Renderer> renderer(sdl.SDL_CreateRenderer(window.get(), -1, 0),
                                               sdl.SDL_DestroyRenderer);
  void* (*current_context)() = nullptr;
  os::SharedLibrary("libGLX.so.0", "GLX").find(current_context, "glXGetCurrentContext");
  const void* own = current_context();
  ASSERT_NE(own, nullptr);

  Accelerator gpu = Context().create_accelerator(Backend::webgl);
  EXPECT_THAT(gpu.upload({1, 2}).download(), ElementsAre(1, 2));
  EXPECT_EQ(current_context(), own);
}

}  // namespace
}  // namespace kiln::testing
