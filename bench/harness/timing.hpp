// How every benchmark takes its times: by the host's clock, in milliseconds, as the median of
// samples that alternate between the sides.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <thread>
#include <vector>

namespace bench {

class Stopwatch {
 public:
  double milliseconds() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

/// One of the things that a benchmark compares.
struct Side {
  std::function<void()> call;             ///< Does the work, or queues it.
  std::function<void()> wait = [] {};     ///< Returns when the queued work is done.
  std::function<void()> prepare = [] {};  ///< Comes before each sample, and is not timed.
};

struct Sampling {
  int calls = 1;     ///< In each sample. One wait follows the last.
  int warm_ups = 3;  ///< Samples that are thrown away.
  int samples = 21;
};

/// Milliseconds for each call.
struct Time {
  double host;   ///< Until the calls have returned.
  double total;  ///< Until the wait has, too.
};

inline Time sample(const Side& side, int calls = 1) {
  side.prepare();
  const Stopwatch watch;
  for (int call = 0; call < calls; ++call) side.call();
  const double host = watch.milliseconds();
  side.wait();
  return {host / calls, watch.milliseconds() / calls};
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

using Figures = std::vector<double>;

/// Takes one sample of a side, which may consist of several figures.
using Sampler = std::function<Figures()>;

/// The median of each figure of each sampler. The samplers alternate, so that a drift in clock
/// speed touches all alike. Most benchmarks need only `measure`.
inline std::vector<Figures> alternate(const std::vector<Sampler>& samplers, Sampling sampling) {
  std::vector<std::vector<Figures>> kept(samplers.size());  // By sampler, figure and sample.
  for (int number = -sampling.warm_ups; number < sampling.samples; ++number) {
    for (std::size_t side = 0; side < samplers.size(); ++side) {
      const Figures figures = samplers[side]();
      if (number < 0) continue;
      kept[side].resize(figures.size());
      for (std::size_t at = 0; at < figures.size(); ++at) kept[side][at].push_back(figures[at]);
    }
  }
  std::vector<Figures> medians(samplers.size());
  for (std::size_t side = 0; side < samplers.size(); ++side) {
    for (const Figures& values : kept[side]) medians[side].push_back(median(values));
  }
  return medians;
}

/// The median time of each side.
inline std::vector<Time> measure(const std::vector<Side>& sides, Sampling sampling = {}) {
  std::vector<Sampler> samplers;
  for (const Side& side : sides) {
    samplers.emplace_back([&] {
      const Time time = sample(side, sampling.calls);
      return Figures{time.host, time.total};
    });
  }
  std::vector<Time> times;
  for (const Figures& both : alternate(samplers, sampling)) times.push_back({both[0], both[1]});
  return times;
}

/// For `Side::prepare` on the CPU, where the threads of the side that ran last poll for a while
/// before they give up their cores.
inline void let_threads_settle() { std::this_thread::sleep_for(std::chrono::milliseconds(15)); }

}  // namespace bench
