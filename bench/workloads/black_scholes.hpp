#pragma once

#include <cmath>

#include "../peer.hpp"

namespace bench {

struct Market {
  float rate;
  float volatility;
};

struct Prices {
  float call;
  float put;
};

/// Abramowitz and Stegun's approximation.
BENCH_SHARED inline float normal_cdf(float d) {
  const float k = 1.0F / (1.0F + 0.2316419F * std::fabs(d));
  const float polynomial =
      k * (0.31938153F +
           k * (-0.356563782F + k * (1.781477937F + k * (-1.821255978F + k * 1.330274429F))));
  const float tail = 0.39894228F * std::exp(-0.5F * d * d) * polynomial;
  return d > 0 ? 1.0F - tail : tail;
}

/// Of European options.
BENCH_SHARED inline Prices price(Market market, float spot, float strike, float years) {
  const float spread = market.volatility * std::sqrt(years);
  const float drift = market.rate + 0.5F * market.volatility * market.volatility;
  const float d1 = (std::log(spot / strike) + drift * years) / spread;
  const float n1 = normal_cdf(d1);
  const float n2 = normal_cdf(d1 - spread);
  const float discounted = strike * std::exp(-market.rate * years);
  return {spot * n1 - discounted * n2, discounted * (1.0F - n2) - spot * (1.0F - n1)};
}

namespace peer {
void black_scholes(int n, Market market, const float* spot, const float* strike, const float* years,
                   float* call, float* put);
}  // namespace peer

}  // namespace bench
