#include "black_scholes.hpp"

#include <numbers>

#include "../workload.hpp"

namespace bench {
namespace {

void black_scholes(kiln::Index1D i, Market market, kiln::View<const float> spot,
                   kiln::View<const float> strike, kiln::View<const float> years,
                   kiln::View<float> call, kiln::View<float> put) {
  const Prices prices = price(market, spot[i], strike[i], years[i]);
  call[i] = prices.call;
  put[i] = prices.put;
}

/// `sign` is 1 for a call and -1 for a put.
double exact_price(Market market, double spot, double strike, double years, double sign) {
  const auto cdf = [](double d) { return 0.5 * std::erfc(-d / std::numbers::sqrt2); };
  const double spread = market.volatility * std::sqrt(years);
  const double d1 = (std::log(spot / strike) + market.rate * years) / spread + 0.5 * spread;
  const double discounted = strike * std::exp(-market.rate * years);
  return sign * (spot * cdf(sign * d1) - discounted * cdf(sign * (d1 - spread)));
}

void run(kiln::Accelerator& gpu) {
  const int n = problem_size(1 << 26, 1 << 22);
  constexpr Market market{.rate = 0.02F, .volatility = 0.3F};
  const std::vector<float> spot = random_floats(n, 5, 30);
  const std::vector<float> strike = random_floats(n, 1, 100);
  const std::vector<float> years = random_floats(n, 0.25F, 10);
  const auto is_right = [&](const std::vector<float>& prices, double sign) {
    return is_close(
        prices,
        [&](std::size_t i) { return exact_price(market, spot[i], strike[i], years[i], sign); },
        1e-5);
  };

  auto our_spot = gpu.upload(spot);
  auto our_strike = gpu.upload(strike);
  auto our_years = gpu.upload(years);
  auto our_call = gpu.upload(poison(n));
  auto our_put = gpu.upload(poison(n));
  const Implementation ours{
      [&] {
        gpu.launch<black_scholes>(n, market, our_spot, our_strike, our_years, our_call, our_put);
      },
      [&] { return is_right(our_call.download(), 1) && is_right(our_put.download(), -1); }};

  const peer::Array peer_spot(spot);
  const peer::Array peer_strike(strike);
  const peer::Array peer_years(years);
  const peer::Array peer_call(poison(n));
  const peer::Array peer_put(poison(n));
  const Implementation theirs{
      [&] {
        peer::black_scholes(n, market, peer_spot.data(), peer_strike.data(), peer_years.data(),
                            peer_call.data(), peer_put.data());
      },
      [&] { return is_right(peer_call.download(), 1) && is_right(peer_put.download(), -1); }};
  compare(gpu, "Black-Scholes, " + power_of_two(n) + " options", ours, theirs);
}

const Workload workload("black_scholes", run);

}  // namespace
}  // namespace bench
