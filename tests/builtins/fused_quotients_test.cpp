// The steps from a guess to a correctly rounded result, for the worst guesses that WGSL allows.
#include "builtins/source/fused_quotients.hpp"

#include <gtest/gtest.h>

#include <random>

#include "support/hard_quotients.hpp"

namespace kiln::builtins {
namespace {

template <class Float>
class FusedQuotients : public ::testing::Test {
 protected:
  /// The number, and others that are up to 3 ulps of a float from it, or 2^-19 of a double.
  static void for_each_guess(Float exact, auto visit) {
    constexpr std::int64_t step = sizeof(Float) == 4 ? 1 : 2860000001;
    for (int steps = -3; steps <= 3; ++steps) {
      visit(std::bit_cast<Float>(static_cast<Bits<Float>>(bits_of(exact) + steps * step)));
    }
  }
};
using Floats = ::testing::Types<float, double>;
TYPED_TEST_SUITE(FusedQuotients, Floats);

TYPED_TEST(FusedQuotients, AreRoundedCorrectly) {
  using Float = TypeParam;
  const auto check = [&](Float a, Float b) {
    TestFixture::for_each_guess(1 / b, [&](Float guess) {
      ASSERT_EQ(bits_of(fused_quotient(a, b, guess)), bits_of(a / b))
          << std::hexfloat << a << " / " << b;
    });
  };
  constexpr std::uint64_t end = std::uint64_t{1} << std::numeric_limits<Float>::digits;
  std::mt19937_64 random;
  for (std::uint64_t step = 1; step <= 2000; ++step) {
    for (const std::uint64_t divisor :
         {end - step, end / 2 + step, end / 2 + random() % (end / 2)}) {
      testing::for_each_hard_quotient<Float>(divisor, check);
      check(1, static_cast<Float>(divisor));
    }
  }
  for (const Float zero : {0., -0.}) {
    check(zero, 3);
    check(zero, -3);
  }
}

TYPED_TEST(FusedQuotients, AndSoAreRoots) {
  using Float = TypeParam;
  const auto check = [&](Float x) {
    TestFixture::for_each_guess(1 / std::sqrt(x), [&](Float guess) {
      ASSERT_EQ(fused_root(x, guess), std::sqrt(x)) << std::hexfloat << x;
    });
  };
  testing::for_each_hard_root<Float>(20'000, check);
  for (int whole = 1; whole < 1000; ++whole) check(static_cast<Float>(whole));
}

}  // namespace
}  // namespace kiln::builtins
