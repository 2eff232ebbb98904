// Copies between accelerators: from each back end to another of its own, and to and from the
// host's.
#include <kiln/recording.hpp>
#include <vector>

#include "support/backends.hpp"
#include "support/numbers.hpp"

namespace kiln::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

void add(Index1D i, View<int> values, int amount) { values[i] += amount; }

class PeerCopies : public OnEachBackend {
 protected:
  void for_each_pair(auto check) {
    Accelerator twin = context.create_accelerator(GetParam());
    Accelerator host = context.create_accelerator(in_page ? Backend::wasm : Backend::cpu);
    check(gpu, twin);
    check(gpu, host);
    check(host, gpu);
  }
};
KILN_ON_EACH_BACKEND(PeerCopies);

TEST_P(PeerCopies, TakeManyPieces) {
  constexpr int count = 4'500'001;
  const std::vector<int> values = ramp(count);
  for_each_pair([&](Accelerator& source, Accelerator& target) {
    const auto from = source.upload(values);
    auto to = target.allocate<int>(count);
    target.copy(from, to);
    EXPECT_TRUE(to.download() == values);
    auto later = target.allocate<int>(count);
    run(source.copy_async(from, later));
    EXPECT_TRUE(later.download() == values);
  });
}

TEST_P(PeerCopies, JoinViewsOfAnyLayout) {
  const Index3D extent{1100, 1000, 2};  // A plane is more than a piece.
  const std::vector<int> values = ramp(static_cast<int>(extent.size()));
  for_each_pair([&](Accelerator& source, Accelerator& target) {
    const auto volume = source.upload(values, extent);
    auto flat = target.allocate<int>(extent.size());
    source.copy(volume, flat);
    EXPECT_TRUE(flat.download() == values);

    auto matrix = target.allocate<int>(Index2D{3, 3}, Layout::column_major);
    source.copy(volume.view().slice_z(1).subview({1, 0}, {4, 2}).strided({2, 1}),
                matrix.view().subview({1, 1}, {2, 2}));
    EXPECT_THAT(matrix.download(),
                ElementsAre(0, 0, 0, 0, 1'100'001, 1'100'003, 0, 1'101'101, 1'101'103));

    const auto letters = source.upload<char>({'a', 'b', 'c', 'd'});
    auto word = target.upload<char>({'-', '-', '-', '-', '-'});
    run(target.copy_async(letters.view().subview(1), word.view().strided(2)));
    EXPECT_THAT(word.download(), ElementsAre('b', '-', 'c', '-', 'd'));
  });
}

TEST_P(PeerCopies, AreInOrderWithBothQueues) {
  constexpr int count = 5000;
  for_each_pair([&](Accelerator& source, Accelerator& target) {
    for (const bool waits : {true, false}) {
      Stream stream = source.create_stream();
      auto from = stream.allocate<int>(count);
      auto to = target.allocate<int>(count);
      stream.launch<add>(count, from, 1);
      target.launch<add>(count, to, 1000);
      waits ? target.copy(from, to) : static_cast<void>(target.copy_async(from, to));
      stream.launch<add>(count, from, 100);
      from = {};
      target.launch<add>(count, to, 10);
      EXPECT_THAT(to.download(), Each(11));
    }
  });
}

TEST_P(PeerCopies, LandInTurnAndAheadOfAReplay) {
  for_each_pair([&](Accelerator& source, Accelerator& target) {
    const auto from = source.upload({1, 2, 3});
    auto to = target.allocate<int>(3);
    auto step = record(target, [&] { target.launch<add>(3, to, 10); });
    source.copy_async(from, to);
    source.copy_async(from.view().subview(0, 1), to.view().subview(2));
    step.replay();
    EXPECT_THAT(to.download(), ElementsAre(11, 12, 11));
  });
}

TEST_P(PeerCopies, MayLoseTheirTarget) {
  for_each_pair([&](Accelerator& source, Accelerator& target) {
    const auto from = source.upload({1, 2, 3});
    auto to = target.allocate<int>(3);
    Task<> copy = source.copy_async(from, to);
    to = {};
    to = target.allocate<int>(3);
    run(std::move(copy));
    EXPECT_THAT(to.download(), Each(0));
  });
}

TEST_P(PeerCopies, RefuseMistakes) {
  Accelerator twin = context.create_accelerator(GetParam());
  const auto from = gpu.upload({1, 2, 3});
  auto to = twin.upload({4, 5, 6});
  EXPECT_THAT([&] { gpu.copy(from, to.view().subview(1)); },
              throws<InvalidArgument>("an extent of 3 to one of 2"));
  EXPECT_THAT([&] { return record(twin, [&] { gpu.copy(from, to); }); },
              throws<InvalidArgument>("A copy between accelerators"));
  EXPECT_THAT(to.download(), ElementsAre(4, 5, 6));
}

}  // namespace
}  // namespace kiln::testing
