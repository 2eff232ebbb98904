#include <array>
#include <cstdint>
#include <limits>
#include <list>
#include <ranges>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "support/backends.hpp"
#include "support/numbers.hpp"

namespace kiln::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

using Buffers = OnEachBackend;
KILN_ON_EACH_BACKEND(Buffers);

template <class T>
concept HasView = requires { std::declval<T>().view(); };

static_assert(HasView<Buffer<int>&> && HasView<const Buffer<int>&>);
static_assert(!HasView<Buffer<int>> && !HasView<const Buffer<int>>);
static_assert(std::is_convertible_v<Buffer<int>&, View<const int>>);
static_assert(std::is_convertible_v<Buffer<int>&, StridedView<int>>);
static_assert(std::is_convertible_v<const Buffer2D<int>&, View2D<const int>>);
static_assert(!std::is_convertible_v<const Buffer<int>&, View<int>>);
static_assert(!std::is_convertible_v<Buffer<int>, View<const int>>);
static_assert(!std::is_convertible_v<Buffer<int>&, View<float>>);
static_assert(!std::is_copy_constructible_v<Buffer<int>>);
static_assert(std::is_nothrow_move_assignable_v<Buffer<int>>);

TEST_P(Buffers, StartAsZerosEvenInMemoryThatWasUsed) {
  for (const int count : {1, 1000, 5'000'000}) {
    static_cast<void>(gpu.upload(ramp(count, 1)));
    EXPECT_EQ(gpu.allocate<int>(count).download(), std::vector<int>(count));
  }
}

TEST_P(Buffers, KnowTheirExtent) {
  EXPECT_EQ(gpu.allocate_for_overwrite<double>(7U).size(), 7);
  EXPECT_EQ(gpu.allocate<int>({3, 2}).extent(), Index2D(3, 2));
  EXPECT_EQ(gpu.allocate_for_overwrite<int>({3, 2, 4}).size(), 24);
}

TEST_P(Buffers, TakeAnySizedRange) {
  const std::list<int> list{1, 2, 3};
  const int array[] = {1, 2, 3};
  EXPECT_THAT(gpu.upload(list).download(), ElementsAre(1, 2, 3));
  EXPECT_THAT(gpu.upload(array).download(), ElementsAre(1, 2, 3));
  EXPECT_THAT(gpu.upload({1, 2, 3}).download(), ElementsAre(1, 2, 3));
  EXPECT_THAT(gpu.upload(std::views::iota(1, 4)).download(), ElementsAre(1, 2, 3));
  EXPECT_THAT(gpu.upload(list | std::views::reverse).download(), ElementsAre(3, 2, 1));
}

TEST_P(Buffers, DownloadIntoAnySizedRange) {
  const auto buffer = gpu.upload({1, 2, 3});
  std::list<int> list(3);
  buffer.download(list);
  EXPECT_THAT(list, ElementsAre(1, 2, 3));
  std::array<int, 5> array{};
  buffer.download(std::span(array).subspan(1, 3));
  EXPECT_THAT(array, ElementsAre(0, 1, 2, 3, 0));
}

TEST_P(Buffers, RefuseARangeOfAnotherSize) {
  auto buffer = gpu.upload({1, 2, 3});
  std::vector<int> two{8, 9};
  EXPECT_THAT([&] { buffer.download(two); }, throws<InvalidArgument>("2 elements", "3 on the"));
  EXPECT_THAT([&] { buffer.upload(two); }, throws<InvalidArgument>("2 elements", "3 on the"));
  EXPECT_THAT([&] { return gpu.upload(two, Index2D{2, 2}); }, throws<InvalidArgument>("4 on the"));
  EXPECT_THAT(two, ElementsAre(8, 9));
  EXPECT_THAT(buffer.download(), ElementsAre(1, 2, 3));
}

TEST_P(Buffers, HoldBools) {
  auto flags = gpu.upload(std::vector<bool>{true, false, true});
  gpu.launch(3, [view = flags.view()](Index1D i) { view[i] = !view[i]; });
  EXPECT_THAT(flags.download(), ElementsAre(false, true, false));
  std::vector<bool> into(3);
  flags.download(into);
  EXPECT_THAT(into, ElementsAre(false, true, false));
}

TEST_P(Buffers, HoldTypesThatAreNotFormallyTriviallyCopyable) {
  using Item = std::pair<std::tuple<char, double>, int>;
  auto items = gpu.upload(std::vector<Item>(2, {{'a', 1.5}, 3}));
  gpu.launch(
      2, [](Index1D i, View<Item> out, const Item& item) { out[i].first = item.first; }, items,
      Item{{'b', 2.5}, 0});
  EXPECT_THAT(items.download(), Each(Item{{'b', 2.5}, 3}));
}

TEST_P(Buffers, HoldTypesWithoutADefaultConstructor) {
  struct Metres {
    explicit Metres(int count) : value(count) {}
    int value;
  };
  EXPECT_EQ(gpu.upload({Metres(4), Metres(5)}).download()[1].value, 5);
}

TEST_P(Buffers, MayBeEmpty) {
  auto none = gpu.upload(std::vector<int>{});
  EXPECT_TRUE(none.empty());
  EXPECT_THAT(none.download(), IsEmpty());
  EXPECT_THAT(gpu.allocate<int>({0, 5}).download(), IsEmpty());
  gpu.copy(none, none);

  auto size = gpu.upload({-1});
  gpu.launch(
      1,
      [](Index1D, View<int> a, View<int> b, View<int> out) {
        out[0] = static_cast<int>(a.size() + (b.end() - b.begin()));
      },
      none, View<int>{}, size);
  EXPECT_THAT(size.download(), ElementsAre(0));
}

TEST_P(Buffers, RefuseImpossibleSizes) {
  constexpr int most = std::numeric_limits<int>::max();
  EXPECT_THAT([&] { return gpu.allocate<int>(-3); }, throws<InvalidArgument>("-3"));
  EXPECT_THAT([&] { return gpu.allocate<int>({-2, -2}); }, throws<InvalidArgument>("-2 x -2"));
  EXPECT_THAT([&] { return gpu.allocate<int>(std::uint64_t{0} - 1); },
              throws<InvalidArgument>("18446744073709551615"));
  EXPECT_THAT([&] { return gpu.allocate<char>(std::int64_t{1} << 50); },
              throws<OutOfMemory>("1125899906842624 bytes"));
  EXPECT_THAT([&] { return gpu.allocate<double>(std::int64_t{1} << 61); },
              throws<OutOfMemory>("bytes"));
  EXPECT_THAT([&] { return gpu.allocate<char>({most, most, most}); }, throws<OutOfMemory>("bytes"));
  EXPECT_THAT(gpu.upload({1}).download(), ElementsAre(1));
}

// NOLINTBEGIN(bugprone-use-after-move): that is what is tested.
TEST_P(Buffers, KeepTheirViewsWhenMoved) {
  auto first = gpu.upload({1, 2});
  const View<int> view = first;
  auto second = std::move(first);
  EXPECT_THAT(gpu.download(view), ElementsAre(1, 2));
  EXPECT_EQ(first.size(), 0);
  EXPECT_THAT([&] { return first.view(); }, throws<InvalidArgument>("moved from"));
  EXPECT_THAT([&] { return first.download(); }, throws<InvalidArgument>("moved from"));

  second = gpu.upload({3});
  EXPECT_THAT([&] { return gpu.download(view); }, throws<InvalidArgument>("freed"));
}

TEST_P(Buffers, FollowAnAcceleratorThatIsMoved) {
  auto buffer = gpu.upload({1, 2});
  Accelerator successor = std::move(gpu);
  EXPECT_THAT(successor.download(buffer), ElementsAre(1, 2));
  EXPECT_THAT([&] { gpu.synchronize(); }, throws<InvalidArgument>("moved from"));
}
// NOLINTEND(bugprone-use-after-move)

TEST_P(Buffers, OutliveTheirAcceleratorAndContext) {
  Buffer<int> buffer;
  {
    Accelerator brief = Context().create_accelerator(GetParam());
    buffer = brief.allocate<int>(3);
    brief.launch(3, [out = buffer.view()](Index1D i) { out[i] = i; });
  }
  EXPECT_THAT(buffer.download(), ElementsAre(0, 1, 2));
}

TEST_P(Buffers, BelongToOneAccelerator) {
  auto foreign = context.create_accelerator(GetParam()).upload({1});
  auto own = gpu.upload({2});
  EXPECT_THAT([&] { gpu.copy(foreign, foreign); }, throws<InvalidArgument>("another accelerator"));
  EXPECT_THAT([&] { return gpu.download(foreign); },
              throws<InvalidArgument>("another accelerator"));
  EXPECT_THAT(own.download(), ElementsAre(2));
}

}  // namespace
}  // namespace kiln::testing
