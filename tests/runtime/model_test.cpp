// Random sequences of host calls, beside a plain model in which each call happens at once. The
// calls are put in order only as far as the manual asks, so anything that kiln leaves out shows.
#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <kiln/algorithms.hpp>
#include <kiln/recording.hpp>
#include <memory>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using Word = std::uint32_t;
using Words = std::vector<Word>;

constexpr int size = 96;
constexpr int queue_count = 3;
constexpr int buffer_count = 4;

Word stirred(Word value, int rounds) {
  for (int round = 0; round < rounds; ++round) value = (value ^ value >> 7) * 1664525 + 1;
  return value;
}

void stir(Index1D i, StridedView<Word> values, int rounds) {
  values[i] = stirred(values[i], rounds);
}

void add(Index1D i, StridedView<const Word> from, StridedView<Word> to) { to[i] += from[i]; }

/// Evenly spaced elements of one of the buffers.
struct Part {
  int buffer;
  int first;
  int count;
  int step;
};

class Simulation {
 public:
  Simulation(Accelerator& gpu, std::uint32_t seed) : gpu_(gpu), random_(seed) {
    for (int queue = 1; queue < queue_count; ++queue) streams_.push_back(gpu.create_stream());
    for (int buffer = 0; buffer < buffer_count; ++buffer) renew(buffer);
  }

  void run(int steps) {
    constexpr std::array calls{
        &Simulation::launch,     &Simulation::launch,       &Simulation::launch_with_two,
        &Simulation::copy,       &Simulation::upload,       &Simulation::download,
        &Simulation::own_upload, &Simulation::own_download, &Simulation::copy_through_host,
        &Simulation::algorithm,  &Simulation::record,       &Simulation::replay,
        &Simulation::wait,       &Simulation::reallocate,   &Simulation::replace_stream};
    for (int step = 0; step < steps && !::testing::Test::HasFailure(); ++step) {
      queue_ = below(queue_count);
      (this->*calls.at(below(calls.size())))();
    }
    finish_downloads();
    for (const Mirror& each : buffers_) EXPECT_EQ(each.device.download(), each.model);
  }

 private:
  struct Mirror {
    Buffer<Word> device;
    Words model;
    int latest_queue = -1;  ///< None after its own copy, which any queue follows.
  };

  struct Recorded {
    Recording<int> recording;
    int queue;
    Part part;
  };

  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }
  Queue& queue(int number) {
    return number == 0 ? static_cast<Queue&>(gpu_) : streams_[number - 1];
  }
  Queue& queue() { return queue(queue_); }

  Words random_words(int count) {
    Words words(count);
    std::ranges::generate(words, std::ref(random_));
    return words;
  }

  Part random_part(int count, int most_step = 3) {
    const int step = 1 + below(most_step);
    return {below(buffer_count), below(size - (count - 1) * step), count, step};
  }
  Part random_part() { return random_part(1 + below(size / 3)); }

  /// Also has the queue follow the latest work on the buffer, in one of the ways that there are.
  StridedView<Word> use(const Part& part) {
    Mirror& mirror = buffers_.at(part.buffer);
    const int other = std::exchange(mirror.latest_queue, queue_);
    if (other >= 0 && other != queue_) {
      const int way = below(8);
      if (way == 0) queue(other).synchronize();
      if (way == 1) queue(other).record_event().wait();
      if (way > 1) queue().wait_for(queue(other).record_event());
    }
    return view_of(part);
  }

  StridedView<Word> view_of(const Part& part) {
    return buffers_.at(part.buffer)
        .device.view()
        .subview(part.first)
        .strided(part.step)
        .subview(0, part.count);
  }

  Words read(const Part& part) const {
    Words words(part.count);
    for (int i = 0; i < part.count; ++i)
      words[i] = buffers_.at(part.buffer).model[part.first + i * part.step];
    return words;
  }

  void write(const Part& part, const Words& words) {
    for (int i = 0; i < part.count; ++i)
      buffers_.at(part.buffer).model[part.first + i * part.step] = words[i];
  }

  void stir_model(const Part& part, int rounds) {
    Words words = read(part);
    for (Word& word : words) word = stirred(word, rounds);
    write(part, words);
  }

  void launch() {
    const Part part = random_part();
    const int rounds = below(2) == 0 ? 1 : 10'000;  // Long enough that the host gets ahead.
    queue().launch<stir>(part.count, use(part), rounds);
    stir_model(part, rounds);
  }

  void launch_with_two() {
    const Part to = random_part();
    const Part from = random_part(to.count);
    if (from.buffer == to.buffer) return;
    queue().launch<add>(to.count, use(from), use(to));
    Words sums = read(to);
    std::ranges::transform(sums, read(from), sums.begin(), std::plus{});
    write(to, sums);
  }

  void copy() {
    const Part to = random_part();
    const Part from = random_part(to.count);
    queue().copy(use(from), use(to));
    write(to, read(from));
  }

  void upload() {
    const Part part = random_part();
    const Words words = random_words(part.count);
    below(2) == 0 ? queue().copy(words, use(part)) : void(queue().copy_async(words, use(part)));
    write(part, words);
  }

  void download() {
    const Part part = random_part();
    if (below(2) == 0) {
      EXPECT_EQ(queue().download(use(part)), read(part));
    } else {
      downloads_.emplace_back(queue().download_async(use(part)), read(part));
    }
  }

  void own_upload() {
    Mirror& mirror = buffers_.at(below(buffer_count));
    mirror.model = random_words(size);
    below(2) == 0 ? mirror.device.upload(mirror.model)
                  : void(mirror.device.upload_async(mirror.model));
    mirror.latest_queue = -1;
  }

  void own_download() {
    Mirror& mirror = buffers_.at(below(buffer_count));
    if (below(2) == 0) {
      EXPECT_EQ(mirror.device.download(), mirror.model);
    } else {
      downloads_.emplace_back(mirror.device.download_async(), mirror.model);
    }
    mirror.latest_queue = -1;
  }

  /// Down on one queue and up on another, with nothing but the range between them.
  void copy_through_host() {
    const Part from = random_part();
    const Part to = random_part(from.count);
    Words plain(from.count);
    auto pinned = gpu_.allocate_pinned<Word>(from.count);
    const std::span range = below(2) == 0 ? std::span<Word>(plain) : std::span<Word>(pinned);
    const Task<> download = queue().copy_async(use(from), range);
    queue_ = below(queue_count);
    queue().copy_async(range, use(to));
    write(to, read(from));
  }

  void algorithm() {
    const auto contiguous = [&](const Part& part) { return use(part).flat(); };
    const Part to = random_part(1 + below(size), 1);
    const Part from = random_part(to.count, 1);
    Words words = read(from);
    switch (below(3)) {
      case 0:
        EXPECT_EQ(reduce(queue(), contiguous(from)), std::reduce(words.begin(), words.end()));
        return;
      case 1:
        inclusive_scan(queue(), contiguous(from), contiguous(to));
        std::partial_sum(words.begin(), words.end(), words.begin());
        return write(to, words);
      default:
        fill(queue(), contiguous(to), words.front());
        return write(to, Words(to.count, words.front()));
    }
  }

  void record() {
    const Part part = random_part();
    const auto steps = [&](Parameter<int> rounds) {
      auto spare = queue().allocate<Word>(part.count);
      queue().copy(view_of(part), spare);
      queue().launch<stir>(part.count, spare, rounds);
      queue().copy(spare, view_of(part));
    };
    recordings_.push_back({kiln::record(queue(), steps), queue_, part});
  }

  void replay() {
    if (recordings_.empty()) return;
    Recorded& recorded = recordings_[below(recordings_.size())];
    queue_ = recorded.queue;
    use(recorded.part);
    const int rounds = below(5000);
    recorded.recording.replay(rounds);
    stir_model(recorded.part, rounds);
  }

  void wait() { below(2) == 0 ? queue().synchronize() : finish_downloads(); }

  void finish_downloads() {
    std::ranges::shuffle(downloads_, random_);
    for (auto& [task, expected] : downloads_) EXPECT_EQ(kiln::run(std::move(task)), expected);
    downloads_.clear();
  }

  void reallocate() {
    const int buffer = below(buffer_count);
    std::erase_if(recordings_, [&](const Recorded& each) { return each.part.buffer == buffer; });
    renew(buffer);
  }

  /// The old one goes with its work still queued, and the pool hands its memory on.
  void renew(int buffer) {
    buffers_.at(buffer) = {};
    buffers_.at(buffer) = {queue().allocate<Word>(size), Words(size)};
  }

  void replace_stream() {
    if (queue_ == 0) return;
    std::erase_if(recordings_, [&](const Recorded& each) { return each.queue == queue_; });
    Stream next = gpu_.create_stream();
    next.wait_for(queue().record_event());
    streams_[queue_ - 1] = std::move(next);
  }

  Accelerator& gpu_;
  std::mt19937 random_;
  int queue_ = 0;  ///< That the current call goes to.
  std::vector<Stream> streams_;
  std::array<Mirror, buffer_count> buffers_;
  std::vector<Recorded> recordings_;
  std::vector<std::pair<Task<Words>, Words>> downloads_;
};

class HostCalls : public OnEachBackend {
 protected:
  /// With --gtest_shuffle, each repetition has new seeds.
  static void simulate(Accelerator& on, std::uint32_t runs) {
    const auto shuffled =
        static_cast<std::uint32_t>(::testing::UnitTest::GetInstance()->random_seed());
    const std::uint32_t first = GTEST_FLAG_GET(shuffle) ? shuffled * runs : 0;
    for (std::uint32_t seed = first; seed < first + runs && !HasFailure(); ++seed) {
      SCOPED_TRACE(seed);
      Simulation(on, seed).run(150);
    }
  }
};
KILN_ON_EACH_BACKEND(HostCalls);

TEST_P(HostCalls, AtRandomMatchAPlainModel) { simulate(gpu, in_page ? 1 : 4); }

TEST_P(HostCalls, ThatAreInOrderPassCheckedMode) {
  if (GetParam() != Backend::cpu && GetParam() != Backend::cuda && GetParam() != Backend::wasm) {
    GTEST_SKIP() << "the check is the same on each back end, and these are slow to compile for it";
  }
  Accelerator checked = context.create_accelerator(GetParam(), {.checked = true});
  simulate(checked, 4);
}

}  // namespace
}  // namespace kiln::testing
