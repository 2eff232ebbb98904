// Prices an Asian option in double precision, one path on each thread.

#include "monte_carlo.hpp"

#include "../workload.hpp"

namespace bench {
namespace {

void monte_carlo(kiln::Index1D path, AsianOption option, kiln::View<double> payoffs) {
  payoffs[path] = payoff(option, path);
}

void run(kiln::Accelerator& gpu) {
  constexpr int paths = 1 << 21;
  constexpr AsianOption option{
      .spot = 100, .strike = 90, .rate = 0.02, .volatility = 0.3, .years = 1, .steps = 64};
  const std::vector<double> unwritten(paths, -1);
  const auto is_right = [&](const std::vector<double>& found) {
    return holds_for_each(paths, [&](std::size_t path) {
      return std::abs(found[path] - payoff(option, static_cast<int>(path))) < 1e-10;
    });
  };
  auto ours = gpu.upload(unwritten);
  const peer::Array theirs(unwritten);
  compare(gpu, "Monte Carlo in doubles, " + power_of_two(paths) + " paths of 64 steps",
          {[&] { gpu.launch<monte_carlo>(paths, option, ours); },
           [&] { return is_right(ours.download()); }},
          {[&] { peer::monte_carlo(paths, option, theirs.data()); },
           [&] { return is_right(theirs.download()); }});
}

const Workload workload("monte_carlo", run);

}  // namespace
}  // namespace bench
