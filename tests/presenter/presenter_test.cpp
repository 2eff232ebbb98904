// What holds on every screen.
#include <kiln/recording.hpp>

#include "presenter/gestures.hpp"
#include "presenter/pictures.hpp"
#include "support/scoped_variable.hpp"

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;

class Presenters : public OnEachBackend {
 protected:
  void expect_shown(View2D<const std::uint32_t> image) {
    presenter.present(gpu, image);
    gpu.synchronize();
    const Picture shown = screen.picture();
    EXPECT_EQ(shown, picture_of(gpu, image));
  }

  TestScreen screen;
  Presenter presenter{screen.options()};
};
KILN_ON_EACH_BACKEND(Presenters);

TEST_P(Presenters, ShowAnyViewExactly) {
  // It has more words than a row of a WebGL texture.
  const auto rows = noise(gpu, {131, 70});
  const auto columns = gpu.upload(rows.download(), rows.extent(), Layout::column_major);
  for (const View2D<const std::uint32_t> image : {rows.view(), columns.view()}) {
    expect_shown(image);
    expect_shown(image.subview({3, 60}, {17, 9}));
    expect_shown(image.subview({1, 2}, {100, 50}).strided({7, 5}).transposed());
    expect_shown(image.subview({130, 69}, {1, 1}));
  }
}

TEST_P(Presenters, ShowABufferThatSharesItsObjectWithOthers) {
  std::array<Buffer2D<std::uint32_t>, 40> images;
  std::array<View2D<std::uint32_t>, images.size()> views;
  for (std::size_t n = 0; n < images.size(); ++n) views[n] = images[n] = noise(gpu, {5, 3}, n);
  gpu.launch(views.size(), [views](Index1D n) { views[n][{1, 1}] = n; });
  for (const int n : {0, 1, 20, 39}) expect_shown(views[n]);
}

TEST_P(Presenters, ShowAnImageAsItWasWhateverIsGoneSince) {
  {
    Accelerator brief = context.create_accelerator(GetParam());
    auto image = noise(brief, {7, 6});
    Presenter(screen.options()).present(brief, image);
    image.upload(std::vector<std::uint32_t>(image.size()));
  }
  const auto same = noise(gpu, {7, 6});
  EXPECT_EQ(screen.picture(), picture_of(gpu, same));
}

TEST_P(Presenters, TakeEachImageFromAnyQueue) {
  Accelerator other = context.create_accelerator(fallback_backend);
  Stream stream = gpu.create_stream();
  const auto first = noise(other, {9, 4}, 1);
  const auto second = noise(stream, {6, 5}, 2);
  presenter.present(other, first);
  presenter.present(stream, second);
  stream.synchronize();
  other.synchronize();
  EXPECT_EQ(screen.picture(), picture_of(gpu, second));
}

Task<> count_frames(Presenter& presenter, Accelerator& gpu, std::vector<Frame>& frames) {
  while (const auto frame = co_await presenter.next_frame_async()) {
    frames.push_back(*frame);
    const auto image = noise(gpu, {8, 4}, frame->number);
    presenter.present(gpu, image);
  }
}

TEST_P(Presenters, LoopForAsManyFramesAsAskedAndEndOnTheLast) {
  presenter = Presenter(screen.options(3));
  std::vector<Frame> frames;
  run(count_frames(presenter, gpu, frames));
  const Picture shown = screen.picture();
  const auto last = noise(gpu, {8, 4}, 2);
  EXPECT_EQ(shown, picture_of(gpu, last));
  EXPECT_FALSE(presenter.next_frame());

  ASSERT_EQ(frames.size(), 3U);
  EXPECT_THAT(frames[0], FieldsAre(0, 0, 0, Index2D(300, 150), 1, in_page, ::testing::_));
  EXPECT_EQ(frames[2].number, 2);
  EXPECT_GT(frames[2].delta_seconds, 0);
  EXPECT_NEAR(frames[2].seconds, frames[1].delta_seconds + frames[2].delta_seconds, 1e-9);
}

TEST_P(Presenters, ReportAFaultOnceAndGoOn) {
  auto image = noise(gpu, {4, 4});
  gpu.launch(1, [view = image.view()](Index1D) {
    if (view[{0, 0}] != 0) std::abort();
  });
  EXPECT_THROW(
      {
        presenter.present(gpu, image);
        while (presenter.next_frame()) continue;
      },
      KernelFault);
  EXPECT_TRUE(presenter.next_frame());
  expect_shown(image);
}

TEST_P(Presenters, RefuseWhatTheyCannotShow) {
  Accelerator other = context.create_accelerator(fallback_backend);
  auto wide = gpu.allocate<std::uint32_t>(Index2D{8193, 1});
  const auto part = wide.view().subview({0, 0}, {8192, 1});
  EXPECT_THAT([&] { presenter.present(gpu, {}); }, throws<InvalidArgument>("0 x 0"));
  EXPECT_THAT([&] { presenter.present(gpu, wide); }, throws<InvalidArgument>("8193 x 1", "8192"));
  EXPECT_THAT([&] { presenter.present(other, part); },
              throws<InvalidArgument>("another accelerator"));
  EXPECT_THAT([&] { (void)record(gpu, [&] { presenter.present(gpu, part); }); },
              throws<InvalidArgument>("record"));
  expect_shown(part);
  wide = {};
  EXPECT_THAT([&] { presenter.present(gpu, part); }, throws<InvalidArgument>("freed"));
  const Presenter taker = std::move(presenter);
  EXPECT_THAT([&] { presenter.attach(""); }, throws<InvalidArgument>("moved from"));
}

TEST(PresenterOptions, AreChecked) {
  EXPECT_THAT([] { Presenter({.size = {0, 5}}); }, throws<InvalidArgument>("0 x 5"));
  EXPECT_THAT([] { Presenter({.frames = 0}); }, throws<InvalidArgument>("frames is 0"));
  EXPECT_THAT([] { Presenter({.frames_in_flight = 0}); }, throws<InvalidArgument>("in_flight"));
  const ScopedVariable frames("KILN_FRAMES", "3x");
  EXPECT_THAT([] { Presenter(); }, throws<InvalidArgument>("KILN_FRAMES is '3x'"));
}

TEST(Gestures, DragOnlyWhilePressedAndKeepATap) {
  presenter::Gestures gestures;
  gestures.move(1, {5, 5});
  gestures.press(1, {10, 10});
  gestures.move(1, {13, 8});
  gestures.release(1);
  gestures.move(1, {50, 60});
  gestures.turn_wheel(-4);
  gestures.type("a");
  EXPECT_THAT(gestures.take(),
              FieldsAre(FieldsAre(50, 60), true, FieldsAre(3, -2), 0.5F, ElementsAre("a")));
  EXPECT_THAT(gestures.take(),
              FieldsAre(FieldsAre(50, 60), false, FieldsAre(0, 0), 1, ElementsAre()));
}

TEST(Gestures, PinchAboutTheMiddleAndDoNotJumpAsFingersComeAndGo) {
  presenter::Gestures gestures;
  gestures.press(1, {10, 10});
  gestures.press(2, {20, 10});
  gestures.move(2, {40, 10});
  EXPECT_THAT(gestures.take(),
              FieldsAre(FieldsAre(25, 10), true, FieldsAre(10, 0), 3, ElementsAre()));
  gestures.release(2);
  gestures.move(1, {10, 12});
  EXPECT_THAT(gestures.take(),
              FieldsAre(FieldsAre(10, 12), true, FieldsAre(0, 2), 1, ElementsAre()));
}

}  // namespace
}  // namespace kiln::testing
