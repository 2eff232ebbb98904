// Times things beside each other, for the benchmarks that need no GPU.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

namespace bench {

/// The median of each one's times, in milliseconds. They take turns, and the first rounds do not
/// count. `prepare` is called with a contender's index before each turn, and is not timed.
inline std::vector<double> milliseconds(const std::vector<std::function<void()>>& contenders,
                                        const std::function<void(std::size_t)>& prepare = {},
                                        int samples = 9) {
  constexpr int warm_ups = 2;
  std::vector<std::vector<double>> times(contenders.size());
  for (int round = -warm_ups; round < samples; ++round) {
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      if (prepare) prepare(index);
      const auto start = std::chrono::steady_clock::now();
      contenders[index]();
      const std::chrono::duration<double, std::milli> time =
          std::chrono::steady_clock::now() - start;
      if (round >= 0) times[index].push_back(time.count());
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& own : times) {
    std::ranges::sort(own);
    medians.push_back(own[samples / 2]);
  }
  return medians;
}

}  // namespace bench
