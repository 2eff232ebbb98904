// Quotients and roots that are nearly ties, and the sizes at which a shader changes its method.
#include <bit>
#include <cmath>
#include <random>
#include <vector>

#include "conformance/maths/samples.hpp"
#include "support/backends.hpp"
#include "support/hard_quotients.hpp"

namespace kiln::testing {
namespace {

template <class Float>
void divide(Index1D i, View<const Pair<Float>> in, View<Pair<Float>> out) {
  out[i] = {in[i].x / in[i].y, std::sqrt(in[i].x)};
}

class Quotients : public OnEachBackend {
 protected:
  template <class Float>
  void check() {
    using Limits = std::numeric_limits<Float>;
    std::vector<Pair<Float>> in;
    constexpr std::uint64_t end = std::uint64_t{1} << Limits::digits;
    std::mt19937_64 random;
    const auto scaled = [&](Float x) {
      const auto power =
          static_cast<int>(random() % Limits::max_exponent) - Limits::max_exponent / 2;
      return std::ldexp(x, random() % 2 == 0 ? 0 : 2 * power - Limits::digits / 2 * 2);
    };
    for (std::uint64_t step = 1; step <= 300; ++step) {
      for (const std::uint64_t divisor : {end - step, end / 2 + random() % (end / 2)}) {
        for_each_hard_quotient<Float>(divisor, [&](Float a, Float b) {
          in.insert(in.end(), {{a, b}, {scaled(a), scaled(-b)}});
        });
        in.push_back({1, static_cast<Float>(divisor)});
      }
    }
    for_each_subnormal_tie<Float>(3000, [&](Float a, Float b) { in.push_back({a, b}); });
    for_each_hard_root<Float>(2000,
                              [&](Float x) { in.insert(in.end(), {{x, 3}, {scaled(x), 3}}); });

    Accelerator device = context.create_accelerator(
        gpu.device(), {.fast_math = false, .doubles = DoubleMode::exact});
    auto out = device.allocate<Pair<Float>>(std::ssize(in));
    device.launch<divide<Float>>(out.extent(), device.upload(in), out);
    const std::vector<Pair<Float>> found = out.download();
    for (std::size_t i = 0; i < in.size(); ++i) {
      const auto [x, y] = in[i];
      ASSERT_TRUE(is_identical(found[i].x, x / y)) << std::hexfloat << x << " / " << y;
      ASSERT_TRUE(is_identical(found[i].y, std::sqrt(x))) << std::hexfloat << "the root of " << x;
    }
  }
};
KILN_ON_EACH_BACKEND(Quotients);

TEST_P(Quotients, OfFloats) { check<float>(); }
TEST_P(Quotients, OfDoubles) { check<double>(); }

/// Or else that run would test the same code as the usual one.
TEST_P(Quotients, UseFmaWhereTheRunIsForThat) {
  if (environment("KILN_TEST_TRUE_FMA") != "1")
    GTEST_SKIP() << "the device need not have a true fma";
  auto values = gpu.allocate<Pair<float>>(1);
  EXPECT_THAT(gpu.load<divide<float>>().source(1, values, values), ::testing::HasSubstr("fma("));
}

}  // namespace
}  // namespace kiln::testing
