// The modes in which shaders emulate doubles. Other back ends ignore them, and so pass with ease.

#include <array>
#include <bit>
#include <cmath>

#include "conformance/maths/samples.hpp"
#include "support/awkward_numbers.hpp"
#include "support/backends.hpp"
#include "support/scoped_variable.hpp"
#include "support/slow_tests.hpp"

namespace kiln::testing {
namespace {

constexpr std::array all_modes{DoubleMode::exact, DoubleMode::float_pair, DoubleMode::plain_float};

class DoubleModes : public OnEachBackend {
 protected:
  Accelerator open(DoubleMode mode) {
    return context.create_accelerator(gpu.device(), {.fast_math = false, .doubles = mode});
  }

  template <auto Function>
  auto results(DoubleMode mode, const std::vector<Pair<double>>& in) {
    using Out = decltype(Function(0, 0));
    Accelerator device = open(mode);
    auto out = device.allocate<Out>(in.size());
    device.launch(
        out.extent(),
        [](Index1D i, View<const Pair<double>> from, View<Out> to) {
          to[i] = Function(from[i].x, from[i].y);
        },
        device.upload(in), out);
    return out.download();
  }

  template <auto Function>
  void expect_near_host(DoubleMode mode, const std::vector<Pair<double>>& in, double tolerance) {
    const auto found = results<Function>(mode, in);
    for (std::size_t sample = 0; sample < in.size(); ++sample) {
      const auto [x, y] = in[sample];
      const auto expected = Function(x, y);
      for (std::size_t index = 0; index < expected.size(); ++index) {
        if (is_identical(found[sample][index], expected[index])) continue;
        ASSERT_LE(std::abs(found[sample][index] / expected[index] - 1), tolerance)
            << "result " << index << " of " << x << " and " << y << " is " << found[sample][index];
      }
    }
  }
};
KILN_ON_EACH_BACKEND(DoubleModes);

/// Numbers from 1/16 to 16 that have no more than that many digits.
std::vector<Pair<double>> numbers_of(int digits) {
  std::mt19937_64 random(5);
  const auto next = [&] {
    const std::uint64_t significand = (random() | 1ULL << 63) >> (64 - digits);
    return std::ldexp(static_cast<double>(significand),
                      static_cast<int>(random() % 8) - 3 - digits);
  };
  std::vector<Pair<double>> all(2000);
  for (Pair<double>& each : all) each = {next(), next()};
  return all;
}

std::array<double, 12> operators(double x, double y) {
  return {x + y,
          x - y,
          x * y,
          x / y,
          std::sqrt(x),
          std::fmin(x, y),
          std::floor(x),
          std::ceil(-x),
          std::abs(y - x),
          x < y ? 1. : 2.,
          x == y ? 1. : 2.,
          std::isfinite(x * y) ? 1. : 2.};
}

std::array<double, 7> functions(double x, double y) {
  return {std::exp(x),  std::log(x),     std::sin(x),  std::cos(x),
          std::cbrt(x), std::fmod(x, y), std::round(x)};
}

TEST_P(DoubleModes, FloatPairsHaveTheirDigits) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page);
  expect_near_host<operators>(DoubleMode::float_pair, numbers_of(48), 0x1p-44);
  expect_near_host<functions>(DoubleMode::float_pair, numbers_of(48), 0x1p-44);
}

TEST_P(DoubleModes, PlainFloatsHaveTheirDigits) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page && GetParam() == Backend::webgl);
  expect_near_host<operators>(DoubleMode::plain_float, numbers_of(24), 0x1p-24);
  expect_near_host<functions>(DoubleMode::plain_float, numbers_of(24), 0x1p-21);
}

TEST_P(DoubleModes, KeepZerosInfinitiesAndNans) {
  constexpr std::array specials{0.0, -0.0, 4.0, -1.0, HUGE_VAL, -HUGE_VAL, __builtin_nan("")};
  std::vector<Pair<double>> in;
  for (const double x : specials) {
    for (const double y : specials) {
      if (x != 0 || y != 0 || is_identical(x, y)) in.push_back({x, y});  // For fmin's sake.
    }
  }
  for (const DoubleMode mode : all_modes) expect_near_host<operators>(mode, in, 0);
}

std::array<double, 3> counting(double x, double y) {
  const int whole = static_cast<int>(x);
  return {static_cast<double>(whole + 1), static_cast<double>(static_cast<int>(x * y / y)),
          static_cast<double>(static_cast<std::int64_t>(x * y))};
}

TEST_P(DoubleModes, FloatPairsHoldEachInt) {
  expect_near_host<counting>(DoubleMode::float_pair,
                             {{2'147'483'646, 3}, {-2'147'483'648., 7}, {16'777'217, 10}, {-5, 49}},
                             0);
}

[[gnu::noinline]] double halved(double x, int times) {
  for (; times > 0; --times) x /= 2;
  return x;
}

void copy_most(Index1D i, View<const double> in, View<double> out, int never) {
  std::array<double, 2> local{in[i], in[i]};
  local[i % 2] = i < never ? in[i] + 1 : local[0];
  out[i] = halved(local[(i + never) % 2], never);
}

TEST_P(DoubleModes, KeepTheBitsOfACopy) {
  AwkwardNumbers numbers;
  std::vector<double> in(2000);
  for (double& each : in) each = std::bit_cast<double>(numbers.floating(64));
  const auto bits = [](double x) { return std::bit_cast<std::uint64_t>(x); };
  for (const DoubleMode mode : all_modes) {
    Accelerator device = open(mode);
    auto out = device.allocate<double>(in.size());
    device.launch<copy_most>(out.extent(), device.upload(in), out, 0);
    EXPECT_TRUE(std::ranges::equal(out.download(), in, {}, bits, bits));
  }
}

std::array<double, 1> cancelling(double x, double y) { return {x * x - y}; }

TEST_P(DoubleModes, ExactDoublesDoNotFuse) {
  if (!is_shader(GetParam())) GTEST_SKIP() << "this back end has doubles of its own";
  EXPECT_EQ(results<cancelling>(DoubleMode::exact, {{1 + 0x1p-30, 1}})[0][0], 0x1p-29);
}

void square(Index1D i, View<double> values) { values[i] *= values[i]; }

TEST_P(DoubleModes, FollowTheEnvironmentUnlessSet) {
  const auto code = [&](const char* variable, std::optional<DoubleMode> option) {
    const ScopedVariable doubles("KILN_DOUBLES", variable);
    return context.create_accelerator(gpu.device(), {.doubles = option}).load<square>().source();
  };
  const std::string exact = code(nullptr, DoubleMode::exact);
  const std::string pairs = code(nullptr, DoubleMode::float_pair);
  EXPECT_EQ(code(nullptr, {}), exact);
  EXPECT_EQ(code("float_pair", {}), pairs);
  EXPECT_EQ(code("plain_float", DoubleMode::exact), exact);
  EXPECT_EQ(pairs != exact, is_shader(GetParam()));
}

}  // namespace
}  // namespace kiln::testing
