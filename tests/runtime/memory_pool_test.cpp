#include "runtime/memory/memory_pool.hpp"

#include <thread>
#include <vector>

#include "runtime/memory/host_memory.hpp"
#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using runtime::MemoryPool;
using runtime::Progress;
using ::testing::Each;

constexpr std::size_t mebibyte = 1 << 20;

/// Memory that is only counted.
class CountingEngine final : public runtime::HostEngine {
 public:
  explicit CountingEngine(std::size_t& free_bytes) : free_bytes_(free_bytes) {}

  std::unique_ptr<runtime::Memory> allocate(std::size_t bytes) override {
    if (bytes > free_bytes_) throw OutOfMemory(std::to_string(bytes) + " bytes");
    return std::make_unique<Counted>(free_bytes_, bytes);
  }

  std::unique_ptr<runtime::Queue> create_queue() override { return nullptr; }
  runtime::GroupShape group_for(const runtime::Extent& /*extent*/) const override { return {}; }
  std::unique_ptr<runtime::Program> load(const targets::Code& /*code*/,
                                         const std::string& /*binary*/) override {
    return nullptr;
  }

 private:
  struct Counted final : runtime::Memory {
    Counted(std::size_t& count, std::size_t size) : free_bytes(count), bytes(size) {
      free_bytes -= bytes;
    }
    ~Counted() override { free_bytes += bytes; }
    std::uint64_t address() const override { return 0; }

    std::size_t& free_bytes;
    std::size_t bytes;
  };

  std::size_t& free_bytes_;
};

class Pool : public ::testing::Test {
 protected:
  static constexpr std::size_t all_bytes = 1024 * mebibyte;

  void use_briefly(std::size_t bytes) { pool.give_back(pool.take(bytes, *stream), true); }

  std::size_t free_bytes = all_bytes;
  CountingEngine engine{free_bytes};
  MemoryPool pool{engine, {}};
  std::shared_ptr<Progress> stream = std::make_shared<Progress>();
};

TEST_F(Pool, ServesOnlySizesThatNearlyFit) {
  use_briefly(10'000);
  EXPECT_TRUE(pool.take(20'000, *stream).is_new);
  EXPECT_TRUE(pool.take(5'000, *stream).is_new);
  EXPECT_FALSE(pool.take(10'001, *stream).is_new);
}

TEST_F(Pool, KeepsMemoryFromAnotherStreamUntilItsWorkIsDone) {
  const auto use_until = [&](std::uint64_t turn) {
    MemoryPool::Piece piece = pool.take(100, *stream);
    piece.users = {{stream, turn}};
    pool.give_back(std::move(piece), true);
  };
  const Progress other;
  use_until(5);
  EXPECT_TRUE(pool.take(100, other).is_new);
  EXPECT_FALSE(pool.take(100, *stream).is_new);

  use_until(5);
  stream->done = 5;
  EXPECT_FALSE(pool.take(100, other).is_new);

  use_until(6);
  stream.reset();
  EXPECT_FALSE(pool.take(100, other).is_new);
}

TEST_F(Pool, AsksAStreamThatNobodyWaitsForHowFarItIs) {
  MemoryPool::Piece piece = pool.take(100, *stream);
  piece.users = {{stream, 2}};
  pool.give_back(std::move(piece), true);
  stream->refresh_with([&] { ++stream->done; });
  const Progress other;
  EXPECT_TRUE(pool.take(5000, other).is_new);
  EXPECT_EQ(stream->done, 0);
  EXPECT_TRUE(pool.take(100, other).is_new);
  EXPECT_FALSE(pool.take(100, other).is_new);
}

TEST_F(Pool, KeepsMoreOfWhatIsAskedForAgain) {
  const auto use_two = [&] {
    MemoryPool::Piece first = pool.take(300 * mebibyte, *stream);
    use_briefly(200 * mebibyte);
    use_briefly(100 * mebibyte);
    pool.give_back(std::move(first), true);
  };
  use_two();
  EXPECT_EQ(pool.spare_bytes(), 100 * mebibyte);
  use_two();
  EXPECT_EQ(pool.spare_bytes(), 600 * mebibyte);

  pool.trim();
  use_briefly(300 * mebibyte);
  EXPECT_EQ(free_bytes, all_bytes);
}

TEST_F(Pool, LetsMoreThanItsUsualShareGoOnceThatIsIdle) {
  MemoryPool hasty(engine, {}, {});
  for (const std::size_t size : {300, 300, 300, 10}) {
    hasty.give_back(hasty.take(size * mebibyte, *stream), true);
  }
  EXPECT_EQ(all_bytes - free_bytes, 10 * mebibyte);
}

TEST_F(Pool, HoldsLittleMoreThanTheProgramEverNeeded) {
  for (std::size_t size = 1; size <= 16 * mebibyte; size += size / 16 + 1) use_briefly(size);
  EXPECT_LE(all_bytes - free_bytes, (2 * 16 + 16) * mebibyte);

  std::vector<MemoryPool::Piece> pieces(9);
  for (MemoryPool::Piece& piece : pieces) piece = pool.take(100 * mebibyte, *stream);
  for (MemoryPool::Piece& piece : pieces) pool.give_back(std::move(piece), true);
  EXPECT_EQ(all_bytes - free_bytes, 200 * mebibyte);
}

TEST_F(Pool, EmptiesEveryPoolBeforeItGivesUp) {
  MemoryPool other(engine, {});
  other.give_back(other.take(200 * mebibyte, *stream), true);
  use_briefly(200 * mebibyte);
  const MemoryPool::Piece most = pool.take(all_bytes - 1001, *stream);
  EXPECT_EQ(pool.take(1001, *stream).bytes, 1001U);
  EXPECT_THAT([&] { pool.take(1002, *stream); }, throws<OutOfMemory>("1002 bytes"));
}

using PooledBuffers = OnEachBackend;
KILN_ON_EACH_BACKEND(PooledBuffers);

constexpr int count = 1000;

void add(Index1D i, View<const int> from, View<int> to) { to[i] += from[i]; }
void set(Index1D i, int value, View<int> to) { to[i] = value; }

void churn(Index1D /*i*/, View<unsigned> state) {
  unsigned value = state[0];
  for (int round = 0; round < 30'000; ++round) value = value * value + 12345;
  state[0] = value;
}

/// Leaves `queue` adding ones to `sums` from a buffer that is back in the pool.
void add_slowly_from_freed(Queue& owner, Queue& queue, View<unsigned> state, View<int> sums) {
  const auto ones = owner.upload(std::vector<int>(count, 1));
  for (int part = 0; part < 10; ++part) queue.launch<churn>(1, state);
  queue.launch<add>(count, ones, sums);
}

TEST_P(PooledBuffers, AreNewBuffersInOldMemory) {
  View<int> stale;
  {
    auto first = gpu.upload(std::vector<int>(count, 7));
    stale = first;
  }
  const bool has_own_heap = GetParam() == Backend::wasm || GetParam() == Backend::debug;
  EXPECT_EQ(gpu.pooled_bytes() >= count * std::int64_t{sizeof(int)}, !has_own_heap);
  auto second = gpu.allocate<int>(count);
  EXPECT_EQ(gpu.pooled_bytes(), 0);
  EXPECT_THAT([&] { gpu.launch<set>(count, 1, stale); }, throws<InvalidArgument>("freed"));
  EXPECT_THAT(second.download(), Each(0));

  second = {};
  gpu.trim_pool();
  EXPECT_EQ(gpu.pooled_bytes(), 0);
}

TEST_P(PooledBuffers, LeaveEarlierWorkOnEveryStreamUnharmed) {
  Stream stream = gpu.create_stream();
  auto state = gpu.allocate<unsigned>(1);
  auto sums = gpu.allocate<int>(count);
  int expected = 0;
  for (Queue* reader : std::array<Queue*, 2>{&gpu, &stream}) {
    for (Queue* writer : std::array<Queue*, 2>{&gpu, &stream}) {
      add_slowly_from_freed(gpu, *reader, state, sums);
      auto overwritten = gpu.allocate_for_overwrite<int>(count);
      writer->launch<set>(count, 100, overwritten);

      add_slowly_from_freed(gpu, *reader, state, sums);
      auto zeros = gpu.allocate<int>(count);
      EXPECT_THAT(writer->download(zeros), Each(0));
      EXPECT_THAT(reader->download(sums), Each(expected += 2));
    }
  }
}

TEST_P(PooledBuffers, ServeSeveralThreads) {
  KILN_NEEDS_THREADS();
  std::vector<std::thread> threads;
  for (int value = 1; value <= 4; ++value) {
    threads.emplace_back([&, value] {
      Stream stream = gpu.create_stream();
      auto sums = gpu.allocate<int>(count);
      for (int round = 0; round < 50; ++round) {
        auto scratch = round % 2 == 0 ? gpu.allocate<int>(count) : stream.allocate<int>(count);
        stream.launch<add>(count, scratch, sums);
        stream.launch<set>(count, value, scratch);
        stream.launch<add>(count, scratch, sums);
        if (round % 8 == 0) stream.synchronize();
        if (round == 10 * value) gpu.trim_pool();
      }
      EXPECT_THAT(stream.download(sums), Each(50 * value));
    });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace
}  // namespace kiln::testing
