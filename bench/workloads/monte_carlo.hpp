#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "../peer.hpp"

namespace bench {

/// A call on the mean price of a share over its life.
struct AsianOption {
  double spot, strike, rate, volatility, years;
  int steps;
};

/// A number strictly between 0 and 1, by SplitMix64.
BENCH_SHARED inline double next_uniform(std::uint64_t& state) {
  std::uint64_t z = state += 0x9E3779B97F4A7C15;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return (static_cast<double>((z ^ (z >> 31)) >> 12) + 0.5) * 0x1p-52;
}

/// What the option pays on one random path. Box and Muller's method gives the normal numbers.
BENCH_SHARED inline double payoff(const AsianOption& option, int path) {
  const double step = option.years / option.steps;
  const double drift = (option.rate - 0.5 * option.volatility * option.volatility) * step;
  const double spread = option.volatility * std::sqrt(step);
  std::uint64_t state = static_cast<std::uint64_t>(path) << 32;
  double price = option.spot;
  double sum = 0;
  for (int left = option.steps; left > 0; --left) {
    const double radius = std::sqrt(-2 * std::log(next_uniform(state)));
    const double normal = radius * std::cos(2 * std::numbers::pi * next_uniform(state));
    price *= std::exp(drift + spread * normal);
    sum += price;
  }
  return std::fmax(sum / option.steps - option.strike, 0.0);
}

namespace peer {
void monte_carlo(int paths, AsianOption option, double* payoffs);
}  // namespace peer

}  // namespace bench
