#include <malloc.h>

#include "presenter/pictures.hpp"

extern "C" {
// From canvas_probes.js.
void kiln_test_add_canvas(const char* selector);
void kiln_test_act(const char* selector, const char* action, const char* text);
void kiln_test_read_canvas(const char* selector, kiln::Index2D* extent, std::uint32_t* words);
int kiln_test_count(const char* name);
int kiln_test_count_objects();
int kiln_test_count_fence_names();
// From webgl_faults.js.
void kiln_test_lose_newest_context();
}

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;

void act(const TestScreen& screen, const char* action, const char* text = "") {
  kiln_test_act(screen.name.c_str(), action, text);
}

}  // namespace

TestScreen::TestScreen() {
  static int count = 0;
  name = "#screen" + std::to_string(++count);
  kiln_test_add_canvas(name.c_str());
}

TestScreen::~TestScreen() {
  act(*this, "density", "1");
  act(*this, "remove");
}

Picture TestScreen::picture() const {
  Picture picture;
  kiln_test_read_canvas(name.c_str(), &picture.extent, nullptr);
  picture.colours.resize(picture.extent.size());
  kiln_test_read_canvas(name.c_str(), &picture.extent, picture.colours.data());
  for (std::uint32_t& colour : picture.colours) colour ^= 0xff000000;  // It must be opaque.
  return picture;
}

namespace {

class Canvases : public OnEachBackend {
 protected:
  TestScreen screen;
  Presenter presenter{screen.options()};
};
KILN_ON_EACH_BACKEND(Canvases);

TEST_P(Canvases, GetPicturesWithNoReadbackOrThroughOneImageData) {
  const int readbacks = kiln_test_count("readbacks");
  const int images = kiln_test_count("images");
  const int pictures = kiln_test_count("pictures");
  for (int count = 0; count < 6; ++count) {
    ASSERT_TRUE(presenter.next_frame());
    const auto image = noise(gpu, {64, 64}, count);
    presenter.present(gpu, image);
  }
  gpu.synchronize();
  EXPECT_EQ(kiln_test_count("pictures") - pictures, 6);
  EXPECT_EQ(kiln_test_count("readbacks") - readbacks, 0);
  EXPECT_EQ(kiln_test_count("images") - images, GetParam() == Backend::wasm ? 1 : 0);
}

TEST_P(Canvases, WaitForADeviceThatIsSlowerThanTheScreen) {
  auto image = gpu.allocate<std::uint32_t>(Index2D{64, 64});
  std::vector<Event> drawn;
  while (drawn.size() < 5) {
    ASSERT_TRUE(presenter.next_frame());
    if (drawn.size() >= 2) EXPECT_TRUE(drawn[drawn.size() - 2].is_complete());
    gpu.launch(image.extent(), [view = image.view()](Index2D pixel) {
      std::uint32_t word = view[pixel];
      for (int step = 0; step < 6000; ++step) word = word * word + step;
      view[pixel] = word;
    });
    drawn.push_back(gpu.record_event());
    presenter.present(gpu, image);
  }
}

TEST_P(Canvases, GetAPictureThatNobodyWaitsFor) {
  const auto image = noise(gpu, {5, 5});
  presenter.present(gpu, image);
  run([]() -> Task<> { co_return; }());  // It lets dropped tasks finish.
  const Picture shown = screen.picture();
  EXPECT_EQ(shown, picture_of(gpu, image));
}

TEST_P(Canvases, CanBeChangedAndReplaced) {
  const TestScreen other;
  const auto first = noise(gpu, {3, 2}, 1);
  const auto second = noise(gpu, {4, 4}, 2);
  presenter.present(gpu, first);
  presenter.attach(other.name);
  act(other, "replace");
  presenter.attach(other.name);
  presenter.present(gpu, second);
  gpu.synchronize();
  EXPECT_EQ(screen.picture(), picture_of(gpu, first));
  EXPECT_EQ(other.picture(), picture_of(gpu, second));
}

TEST_P(Canvases, KeepNothingOfAcceleratorsAndPresentersThatAreGone) {
  const auto open_and_close = [&] {
    Accelerator brief = context.create_accelerator(GetParam());
    const auto image = noise(brief, {16, 16});
    presenter.attach(screen.name);
    presenter.present(brief, image);
    brief.synchronize();
    ASSERT_TRUE(presenter.next_frame());
  };
  open_and_close();
  const int objects = kiln_test_count_objects();
  const int names = kiln_test_count_fence_names();
  const std::size_t bytes = mallinfo().uordblks;
  for (int round = 0; round < 3; ++round) open_and_close();
  EXPECT_EQ(kiln_test_count_objects(), objects);
  EXPECT_EQ(kiln_test_count_fence_names(), names);
  EXPECT_LE(mallinfo().uordblks, bytes + 1024);  // The allocator pads as it finds room.
}

TEST(Canvas, IsRefusedWithTheReasonAndTheOldOneStays) {
  const TestScreen screen;
  const TestScreen taken;
  act(screen, "style", "width: 20px; height: 10px");
  act(taken, "claim", "bitmaprenderer");
  Presenter presenter(screen.options());
  EXPECT_THAT([&] { presenter.attach("#nope"); }, throws<InvalidArgument>("#nope", "no such"));
  EXPECT_THAT([&] { presenter.attach("##"); }, throws<InvalidArgument>("not a valid selector"));
  EXPECT_THAT([&] { presenter.attach("body"); }, throws<InvalidArgument>("it is a <body>"));
  EXPECT_THAT([&] { presenter.attach(taken.name); }, throws<InvalidArgument>("context other"));
  EXPECT_EQ(presenter.extent(), Index2D(20, 10));
}

TEST(Canvas, IsMeasuredInTheScreensPixelsAndDoesNotGrowWithThem) {
  Accelerator gpu = Context().create_accelerator(fallback_backend);
  const TestScreen screen;
  Presenter presenter(screen.options());
  const auto extent_after_a_frame = [&] {
    const auto image = gpu.allocate<std::uint32_t>(presenter.extent() + Index2D{7, 0});
    presenter.present(gpu, image);
    gpu.synchronize();
    return presenter.next_frame()->extent;
  };
  act(screen, "density", "2");
  EXPECT_EQ(extent_after_a_frame(), Index2D(600, 300));
  EXPECT_EQ(presenter.next_frame()->pixel_ratio, 2);
  act(screen, "replace");
  presenter.attach(screen.name);
  EXPECT_EQ(extent_after_a_frame(), Index2D(600, 300));
  act(screen, "style", "width: 100px");
  EXPECT_EQ(extent_after_a_frame(), Index2D(200, 100));
  act(screen, "rule", "aspect-ratio: 4");
  EXPECT_EQ(extent_after_a_frame(), Index2D(200, 50));
  act(screen, "style", "height: 40.5px; box-sizing: border-box; padding: 3px; border: 2px solid");
  EXPECT_EQ(extent_after_a_frame(), Index2D(180, 61));
  act(screen, "style", "width: 0; padding: 0; border: 0");
  EXPECT_EQ(extent_after_a_frame(), Index2D(1, 81));
  act(screen, "style", "width: auto; height: auto");
  act(screen, "width", "50");
  EXPECT_EQ(extent_after_a_frame().x, 100);
}

TEST(Canvas, ReportsInputOnlyIfAsked) {
  const TestScreen screen;
  act(screen, "density", "2");
  Presenter deaf(screen.options());
  Presenter presenter({.canvas = screen.name, .takes_input = true});
  for (const char* event :
       {"pointerdown 1 10 20", "pointermove 1 15 18", "pointerup 1 15 18", "wheel 0 30 40 -400"}) {
    act(screen, "point", event);
  }
  for (const char* key : {"é", "Shift", "ArrowUp"}) act(screen, "key", key);
  EXPECT_THAT(presenter.next_frame()->input, FieldsAre(FieldsAre(60, 80), true, FieldsAre(10, -4),
                                                       2, ElementsAre("é", "ArrowUp")));
  EXPECT_THAT(deaf.next_frame()->input.keys, ElementsAre());
}

TEST(Canvas, OutlivesALostDevice) {
  const Context context;
  const TestScreen screen;
  Presenter presenter(screen.options());
  for (const Backend backend : {Backend::webgl, Backend::webgpu}) {
    Accelerator gpu = context.create_accelerator(backend);
    auto image = noise(gpu, {4, 4});
    presenter.present(gpu, image);
    backend == Backend::webgl ? kiln_test_lose_newest_context() : act(screen, "destroyDevice");
    EXPECT_THROW(while (presenter.next_frame()) presenter.present(gpu, image), DeviceLost);

    gpu = context.create_accelerator(backend);
    image = noise(gpu, {4, 4}, 2);
    for (int count = 0; count < 3 && presenter.next_frame(); ++count) presenter.present(gpu, image);
    gpu.synchronize();
    EXPECT_EQ(screen.picture(), picture_of(gpu, image));
  }
}

}  // namespace
}  // namespace kiln::testing
