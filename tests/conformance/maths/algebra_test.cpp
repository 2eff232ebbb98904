// Floats in forms that tempt a compiler to regroup, factor, fuse or fold them.
#pragma STDC FP_CONTRACT OFF

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using FloatAlgebra = OnEachBackend;
KILN_ON_EACH_BACKEND(FloatAlgebra);

using Operands = std::array<float, 4>;
using Results = std::array<float, 22>;

float rounds_until(float x, float step, auto stops) {
  int rounds = 0;
  for (; rounds < 20 && !stops(x); ++rounds) x = x * x + step;
  return static_cast<float>(rounds);
}

Results all_forms(Operands in) {
  const auto [a, b, c, d] = in;
  float sum = 0;
  for (const float term : in) sum += term * a;
  return {a * b + a * c,
          a * b - a * c,
          a * b - c,
          a * b + c * d,
          a * (1 - c) + b * c,
          a + c * (b - a),
          a + b + c + d,
          (a + b) - a,
          (a + 1) + b + 3,
          a * b * c * d,
          (a * 2) * b,
          (a * 3 + 5) * 7 + 11,
          (a + b) * c - b * c,
          -(a - b),
          a * static_cast<float>(b > 0),
          a * (b > 0 ? c : 0.0F),
          a - std::floor(a),
          a - b < 0 ? c : d,
          sum,
          rounds_until(
              a, b, [](float x) { return x * x > 4; }),
          rounds_until(
              a, b, [](float x) { return !(x * x <= 4); }),
          rounds_until(a, b, [limit = c](float x) { return !(x - limit >= 0); })};
}

/// None is so small that a product of four could be subnormal, which a shader may flush.
std::vector<Operands> awkward_operands() {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  constexpr std::array special{
      0.0F,   -0.0F,        1.0F,      -1.0F,
      0.125F, 1 + 0x1p-12F, 4097.0F,   16777215.0F,
      1e8F,   -1e8F,        3e38F,     -3e38F,
      -1e-9F, infinity,     -infinity, std::numeric_limits<float>::quiet_NaN()};
  std::mt19937 random(3);
  std::vector<Operands> all(4000);
  for (Operands& operands : all) {
    for (float& operand : operands) {
      const float plain =
          std::bit_cast<float>(static_cast<std::uint32_t>(0x3E00'0000 + random() % 0x400'0000));
      operand = random() % 2 == 0 ? special.at(random() % special.size()) : plain;
    }
  }
  return all;
}

TEST_P(FloatAlgebra, ChangesNoResult) {
  const std::vector<Operands> operands = awkward_operands();
  auto results = gpu.allocate<Results>(operands.size());
  gpu.launch(
      results.size(),
      [](Index1D i, View<const Operands> in, View<Results> out) { out[i] = all_forms(in[i]); },
      gpu.upload(operands), results);
  const std::vector<Results> found = results.download();
  std::array<bool, Results().size()> has_failed{};
  for (std::size_t row = 0; row < operands.size(); ++row) {
    const Results expected = all_forms(operands[row]);
    for (std::size_t form = 0; form < expected.size(); ++form) {
      const float result = found[row][form];
      const bool is_same =
          std::bit_cast<std::uint32_t>(result) == std::bit_cast<std::uint32_t>(expected[form]) ||
          (std::isnan(result) && std::isnan(expected[form]));
      if (is_same || std::exchange(has_failed[form], true)) continue;
      ADD_FAILURE() << "form " << form << " of " << ::testing::PrintToString(operands[row])
                    << " gave " << std::hexfloat << result << " for " << expected[form];
    }
  }
}

}  // namespace
}  // namespace kiln::testing
