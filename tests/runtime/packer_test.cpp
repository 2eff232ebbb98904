#include "runtime/memory/packer.hpp"

#include <gtest/gtest.h>

#include <set>
#include <utility>
#include <vector>

namespace kiln::runtime {
namespace {

/// A device with four bindings of 4 KiB, which only counts.
class Packing : public ::testing::Test, public Packer {
 protected:
  using Memories = std::vector<std::unique_ptr<BlockMemory>>;

  Memories allocate(const std::vector<std::size_t>& sizes) {
    Memories made;
    for (const std::size_t bytes : sizes) {
      made.push_back(std::make_unique<BlockMemory>(BlockPlace{create_block(bytes)}, bytes));
    }
    return made;
  }

  /// How many blocks a launch of those from `first` to before `end` would see.
  std::size_t launch(const Memories& all, std::size_t first, std::size_t end) {
    std::vector<Memory*> memories;
    for (std::size_t index = first; index < end; ++index) memories.push_back(all[index].get());
    Hold hold;
    gather(memories, 0, {}, hold);
    std::set<const Block*> blocks;
    for (std::size_t index = first; index < end; ++index) blocks.insert(block(all[index]));
    return blocks.size();
  }

  static const Block* block(const std::unique_ptr<BlockMemory>& memory) {
    return memory->place().block.get();
  }

  std::shared_ptr<Block> create_block(std::uint64_t bytes) override {
    return std::make_shared<Block>(*this, nullptr, bytes, false);
  }

  std::uint64_t bytes_copied = 0;

 private:
  std::size_t most_blocks(std::size_t /*argument_bytes*/) const override { return 4; }
  std::uint64_t largest_block() const override { return 4096; }
  void copy(const BlockPlace& /*to*/, const BlockPlace& /*from*/, std::uint64_t bytes) override {
    bytes_copied += bytes;
  }
  void flush() override {}
};

TEST_F(Packing, MovesOnlyTheSmallestAndOnlyOnce) {
  const Memories all = allocate({3000, 10, 2000, 30, 1000, 20});
  EXPECT_EQ(launch(all, 0, 4), 4);
  EXPECT_EQ(bytes_copied, 0);
  EXPECT_EQ(launch(all, 0, 6), 4);
  EXPECT_EQ(launch(all, 0, 6), 4);
  EXPECT_EQ(bytes_copied, 60);
}

TEST_F(Packing, LaunchesThatTakeTurnsSettleDown) {
  const Memories all = allocate({9, 9, 9, 2, 1, 8, 8, 8, 8});
  const auto take_turns = [&] {
    EXPECT_LE(launch(all, 0, 5), 4);
    EXPECT_LE(launch(all, 4, 9), 4);
    return std::exchange(bytes_copied, 0);
  };
  EXPECT_GT(take_turns(), 0);
  EXPECT_EQ(take_turns(), 0);
}

TEST_F(Packing, FillsSeveralBlocksIfOneIsTooSmall) {
  EXPECT_EQ(launch(allocate(std::vector<std::size_t>(8, 2048)), 0, 8), 4);
  EXPECT_EQ(launch(allocate(std::vector<std::size_t>(9, 2048)), 0, 9), 5);
}

TEST_F(Packing, AFixedMemoryKeepsItsAlignmentAndGoesHome) {
  Memories all;
  for (int index = 0; index < 5; ++index) {
    const BlockPlace place{std::make_shared<Block>(*this, nullptr, 1024, true), 300};
    all.push_back(std::make_unique<BlockMemory>(place, 8));
  }
  const std::uint64_t address = all[0]->address();
  {
    const std::vector<Memory*> memories{all[0].get(), all[1].get(), all[2].get(), all[3].get(),
                                        all[4].get()};
    Hold hold;
    gather(memories, 0, {}, hold);
    EXPECT_EQ(block(all[0]), block(all[1]));
    EXPECT_EQ(all[1]->address() % 256, 300 % 256);
  }
  EXPECT_EQ(all[0]->address(), address);
  EXPECT_EQ(bytes_copied, 4 * 8);
}

TEST_F(Packing, ASurvivorDoesNotKeepItsWholeBlock) {
  Memories all = allocate(std::vector<std::size_t>(11, 256));
  launch(all, 0, 11);
  EXPECT_EQ(block(all[0])->bytes, 8 * 256);
  all.resize(1);
  tidy();
  EXPECT_EQ(block(all[0])->bytes, 256);
}

}  // namespace
}  // namespace kiln::runtime
