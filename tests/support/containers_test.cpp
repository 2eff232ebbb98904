#include <gmock/gmock.h>
#include <map>
#include <random>
#include "support/arena.hpp"
#include "support/rare_list.hpp"
#include "support/short_list.hpp"
#include "support/stack_map.hpp"

namespace kiln {
namespace {

using ::testing::ElementsAre;
using ::testing::ElementsAreArray;

/// Many of them have the same hash.
struct Key {
  std::uint32_t number;

  std::uint64_t hash() const { return number / 4; }
  bool operator==(const Key&) const = default;
};

TEST(StackMap, AgreesWithStdMapThroughScopesAndGrowth) {
  for (std::uint32_t seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    StackMap<Key, int> map;
    std::map<std::uint32_t, int> model;
    std::vector<std::uint32_t> arrivals;
    std::vector<std::size_t> scopes;
    for (int step = 1; step <= 3000; ++step) {
      const std::uint32_t choice = random() % 40;
      if (choice < 2) {
        scopes.push_back(map.size());
      } else if (choice == 2 && !scopes.empty()) {
        map.keep_first(scopes.back());
        for (; arrivals.size() > scopes.back(); arrivals.pop_back()) model.erase(arrivals.back());
        scopes.pop_back();
      } else {
        const std::uint32_t number = random() % (20 + 100 * seed);
        if (!model.contains(number)) arrivals.push_back(number);
        ASSERT_EQ(std::exchange(map[{number}], step), std::exchange(model[number], step)) << seed;
      }
      ASSERT_EQ(map.size(), model.size()) << seed;
    }
  }
}

/// Does the same random thing to both.
template <class T>
void change(std::mt19937& random, ShortList<T>& list, std::vector<T>& model) {
  const auto item = static_cast<T>(random());
  const auto place = static_cast<std::ptrdiff_t>(random() % (model.size() + 1));
  const std::size_t count = random() % 5;
  const std::uint32_t choice = random() % 6;
  const auto apply = [&](auto& each) {
    using List = std::remove_reference_t<decltype(each)>;
    switch (choice) {
      case 0: return each.push_back(item);
      case 1: return void(each.insert(each.begin() + place, count, item));
      case 2: return void(each.insert(each.begin() + place, {item, T{1}}));
      case 3: return void(each.erase(each.begin() + place / 2, each.begin() + place));
      case 4: return each.resize(2 * count, item);
      default: each = List(each);
    }
  };
  apply(list);
  apply(model);
}

template <class T>
void expect_like_vector() {
  for (std::uint32_t seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    ShortList<T> list;
    std::vector<T> model;
    for (int step = 0; step < 20; ++step) {
      change(random, list, model);
      ASSERT_THAT(list, ElementsAreArray(model)) << seed;
    }
  }
}

TEST(ShortList, AgreesWithStdVectorInPlaceAndOnTheHeap) {
  expect_like_vector<std::uint16_t>();
  expect_like_vector<std::uint32_t>();
}

TEST(ShortList, TakesOneOfItsOwnItemsAsItGrows) {
  ShortList<int> list{1, 2, 3};
  list.push_back(list[0]);
  list.insert(list.begin(), 3, list[1]);
  EXPECT_THAT(list, ElementsAre(2, 2, 2, 1, 2, 3, 1));
}

TEST(ShortList, CopiesAreIndependentAndCompareByItems) {
  const ShortList<int> original{1, 2, 3, 4, 5};
  ShortList<int> copy = original;
  copy.erase_if([](int item) { return item % 2 == 0; });
  EXPECT_THAT(original, ElementsAre(1, 2, 3, 4, 5));
  EXPECT_EQ(copy, (ShortList<int>{1, 3, 5}));
  EXPECT_LT(original, copy);
}

TEST(RareList, IsOnePointerAndCopiesItsItems) {
  static_assert(sizeof(RareList<std::string>) == sizeof(void*));
  RareList<std::string> list(0);
  EXPECT_TRUE(list.empty());
  EXPECT_EQ(list.begin(), list.end());
  list.push_back("first");
  RareList<std::string> copy = list;
  copy[0] = "changed";
  copy.push_back("second");
  EXPECT_EQ(list.size(), 1U);
  EXPECT_EQ(list.back(), "first");
  EXPECT_EQ(copy.size(), 2U);
  copy = RareList<std::string>();
  EXPECT_TRUE(copy.empty());
}

TEST(Arena, ReferencesLastWhileItOrACopyGrows) {
  Arena<int> original;
  original.add(0);
  Arena<int> arena = original;
  const int* first = &arena[{0}];
  for (int item = 1; item < 5000; ++item) ASSERT_EQ(arena.add(item).index, std::uint32_t(item));
  EXPECT_EQ(first, &arena[{0}]);
  EXPECT_EQ(original.size(), 1U);
  int expected = 0;
  for (const int item : arena) ASSERT_EQ(item, expected++);
  EXPECT_EQ(expected, 5000);
}

TEST(Arena, HandlesAndTablesCoverWhatExisted) {
  Arena<int> arena;
  const Handle<int> early = arena.add(1);
  const HandleRange<int> handles = arena.handles();
  Table<int, bool> seen(arena, true);
  const Handle<int> late = arena.add(2);
  EXPECT_TRUE(handles.contains(early) && seen[early]);
  EXPECT_FALSE(handles.contains(late));
  EXPECT_TRUE(arena.contains(late));
  EXPECT_FALSE(arena.contains({}) || Handle<int>{});
}

}  // namespace
}  // namespace kiln
