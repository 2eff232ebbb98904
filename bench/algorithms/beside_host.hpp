// What the benchmarks of the algorithms on cpu and wasm share. Each times kiln beside the host's
// own code, and checks that the two agree.
#pragma once

#include <cstdint>
#include <functional>
#include <kiln/algorithms.hpp>
#include <kiln/kiln.hpp>
#include <kiln/random.hpp>
#include <string>
#include <vector>

#include "../harness/table.hpp"
#include "../harness/timing.hpp"

namespace bench {

template <class T>
std::vector<T> generated(std::size_t count, auto draw) {
  kiln::Random random;
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(draw(random));
  return values;
}

inline std::vector<std::uint32_t> random_words(std::size_t count) {
  return generated<std::uint32_t>(count, [](kiln::Random& random) { return random(); });
}

struct Comparison {
  std::string name;
  const char* peer;
  std::function<void()> ours;
  std::function<void()> theirs;
  std::function<bool()> agree;
  std::function<void()> reset_ours = [] {};
  std::function<void()> reset_theirs = [] {};
  Sampling sampling{.warm_ups = 2, .samples = 5};
};

inline Table comparison_table() {
  return Table({"Algorithm", "kiln (ms)", "Peer (ms)", "Ratio", "Peer", "Results"});
}

inline void compare(Table& table, kiln::Accelerator& device, const Comparison& comparison) {
  const auto preparing = [&](const std::function<void()>& reset) {
    return [&] {
      reset();
      device.synchronize();
      if (device.backend() == kiln::Backend::cpu) let_threads_settle();
    };
  };
  const Side ours{comparison.ours, [&] { device.synchronize(); }, preparing(comparison.reset_ours)};
  const Side theirs{.call = comparison.theirs, .prepare = preparing(comparison.reset_theirs)};
  const std::vector<Time> times = measure({ours, theirs}, comparison.sampling);
  table.add(comparison.name,
            {times[0].total, times[1].total, Ratio{times[0].total / times[1].total},
             comparison.peer, Verdict{comparison.agree()}});
}

}  // namespace bench
