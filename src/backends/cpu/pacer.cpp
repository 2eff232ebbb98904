#include "backends/cpu/pacer.hpp"

#include <algorithm>
#include <chrono>
#include <functional>
#include <thread>

#include "support/bits.hpp"

namespace kiln::cpu {
namespace {

using Clock = std::chrono::steady_clock;

// In nanoseconds. The first is about what it takes to wake threads and wait for them.
constexpr double longest_alone = 10'000;
constexpr double shortest_range = 2'000;

/// A launch that stays on its thread starts with this part of its indices, and then doubles.
constexpr std::int64_t first_part = 8;

double nanoseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::nano>(Clock::now() - start).count();
}

}  // namespace

Pacer::Pacer(std::int64_t grain, std::int64_t step)
    : nanoseconds_per_index_(longest_alone / static_cast<double>(grain)), step_(step) {}

void Pacer::run(std::int64_t count, const runtime::RangeBody& body) {
  if (count <= 0) return;
  if (count <= step_) return body(0, count);
  const double expected =
      static_cast<double>(count) * nanoseconds_per_index_.load(std::memory_order_relaxed);
  const std::int64_t done = expected < longest_alone ? run_alone(count, body) : 0;
  if (done < count) share(done, count - done, body);
}

std::int64_t Pacer::run_alone(std::int64_t count, const runtime::RangeBody& body) {
  const Clock::time_point start = Clock::now();
  // New arguments may make the same kernel far slower, so it reads the clock as it goes.
  std::int64_t done = 0;
  double elapsed = 0;
  for (std::int64_t end = round_up(divide_rounding_up(count, first_part), step_);
       done < count && elapsed < longest_alone; end = std::min(2 * end, count)) {
    body(done, end);
    done = end;
    elapsed = nanoseconds_since(start);
  }
  nanoseconds_per_index_.store(elapsed / static_cast<double>(done), std::memory_order_relaxed);
  return done;
}

void Pacer::share(std::int64_t first, std::int64_t count, const runtime::RangeBody& body) {
  const double pace = nanoseconds_per_index_.load(std::memory_order_relaxed);
  const auto grain = static_cast<std::int64_t>(std::min(shortest_range / pace, 1e9)) + 1;
  // The calling thread times its own ranges, which leaves out the cost of sharing.
  const std::thread::id caller = std::this_thread::get_id();
  double elapsed = 0;
  std::int64_t timed = 0;
  const auto run_range = [&](std::int64_t begin, std::int64_t end) {
    if (std::this_thread::get_id() != caller || elapsed > longest_alone)
      return body(first + begin, first + end);
    const Clock::time_point start = Clock::now();
    body(first + begin, first + end);
    elapsed += nanoseconds_since(start);
    timed += end - begin;
  };
  // By reference, or the std::function would go to the heap.
  runtime::parallel_for(count, std::cref(run_range), round_up(grain, step_));
  if (timed > 0)
    nanoseconds_per_index_.store(elapsed / static_cast<double>(timed), std::memory_order_relaxed);
}

}  // namespace kiln::cpu
