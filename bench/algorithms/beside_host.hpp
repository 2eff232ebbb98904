// What the benchmarks of the algorithms on cpu and wasm share. Each times kiln beside the host's
// own code, checks that the two agree, and prints a row of a Markdown table.
#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <kiln/algorithms.hpp>
#include <kiln/kiln.hpp>
#include <kiln/random.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "../turns.hpp"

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

struct Contest {
  std::string name;
  const char* peer;
  std::function<void()> ours;
  std::function<void()> theirs;
  std::function<bool()> agree;
  std::function<void()> reset_ours = [] {};
  std::function<void()> reset_theirs = [] {};
};

inline void print_heading() {
  std::puts("| Workload | kiln (ms) | Peer (ms) | Speed-up | Peer |\n|---|--:|--:|--:|---|");
}

/// `rest` comes before each turn.
inline void hold(const Contest& contest, kiln::Queue& queue, void (*rest)() = [] {}) {
  const auto ours = [&] {
    contest.ours();
    queue.synchronize();
  };
  const auto prepare = [&](std::size_t turn) {
    turn == 0 ? contest.reset_ours() : contest.reset_theirs();
    queue.synchronize();
    rest();
  };
  const auto times = milliseconds({ours, contest.theirs}, prepare, 5);
  if (!contest.agree()) throw std::runtime_error("the results differ: " + contest.name);
  std::printf("| %s | %.2f | %.2f | %.2f | %s |\n", contest.name.c_str(), times[0], times[1],
              times[1] / times[0], contest.peer);
  std::fflush(stdout);
}

}  // namespace bench
