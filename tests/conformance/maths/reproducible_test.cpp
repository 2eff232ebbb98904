// With reproducible maths, every back end must give the bits that `cpu` gives. A page has no `cpu`
// to ask, so the results are also held to a digest. The accuracy tests show that they are right.

#include <bit>
#include <cmath>
#include <random>

#include "conformance/maths/rounding_functions.hpp"
#include "support/backends.hpp"
#include "support/format.hpp"
#include "support/slow_tests.hpp"

namespace kiln::testing {
namespace {

template <class Float>
using Bits = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;

/// A shader may flush a subnormal step, and that can show in a float smaller than this.
constexpr float least_on_shaders = 0x1p-100F;

enum class Range : std::uint8_t { whole, without_tiny };

/// Made from bits, so that no C library has a say in them.
template <class Float>
std::vector<Pair<Float>> arguments(Range range) {
  using Limits = std::numeric_limits<Float>;
  constexpr int fraction = Limits::digits - 1;
  constexpr int bias = Limits::max_exponent - 1;
  std::mt19937_64 random(sizeof(Float));
  const auto number = [&] {
    const int spread = std::array{1, 3, 7, 30, bias}.at(random() % 5);
    int exponent = static_cast<int>(random() % (2 * spread + 1)) - spread;
    if (range == Range::without_tiny && exponent < -40) exponent = -exponent;
    const auto bits = static_cast<Bits<Float>>(random());
    const auto field = static_cast<Bits<Float>>(exponent + bias) << fraction;
    return std::bit_cast<Float>((bits & ~std::bit_cast<Bits<Float>>(Limits::infinity())) | field);
  };
  std::vector<Float> specials;
  for (const Float size :
       {Float{0}, Float{1}, Float{2.5}, Limits::max(), Limits::infinity(), Limits::quiet_NaN(),
        Limits::signaling_NaN(), range == Range::whole ? Limits::denorm_min() : Float{3}}) {
    specials.insert(specials.end(), {size, -size});
  }
  std::vector<Pair<Float>> all;
  for (const Float x : specials) {
    for (const Float y : specials) all.push_back({x, y});
  }
  while (all.size() < 20'000) all.push_back({number(), number()});
  return all;
}

/// What devices are free to do in their own ways, and calls that LLVM may turn into others.
template <class Float>
void apply_operators(Index1D i, View<const Pair<Float>> in, View<std::array<Float, 16>> out) {
  using Other = std::conditional_t<sizeof(Float) == 4, double, float>;
  const auto [x, y] = in[i];
  Float sum = 0;
  for (int term = 0; term < 5; ++term) sum += x * static_cast<Float>(term) + y;
  out[i] = {x * y + x,
            x * 3 + y * 5 + x * 7,
            sum,
            -(x - y),
            std::fma(x, y, x),
            std::fmin(x, y),
            std::fmax(x, y),
            std::floor(x) + std::round(y),
            std::fdim(x, y),
            std::copysign(Float{1}, x * y - y),
            static_cast<Float>(static_cast<Other>(x) * 3),
            Half(x) * Half(y),
            std::pow(Float{10}, x),
            std::pow(x, Float{0.5}),
            std::pow(x, Float{2}) + y,
            static_cast<Float>(x + y < x * y)};
}

template <class Float>
std::vector<std::array<Float, 16>> operators_on(Accelerator& device,
                                                const std::vector<Pair<Float>>& in) {
  auto out = device.allocate<std::array<Float, 16>>(in.size());
  device.launch<apply_operators<Float>>(out.extent(), device.upload(in), out);
  return out.download();
}

template <class Float>
Bits<Float> bits_within(Range range, Float x) {
  const bool is_left_out = range == Range::without_tiny && std::abs(x) < least_on_shaders && x != 0;
  return std::bit_cast<Bits<Float>>(is_left_out ? std::copysign(Float{0}, x) : x);
}

class ReproducibleMaths : public OnEachBackend {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::debug) GTEST_SKIP() << "debug runs the host's own code";
  }

  template <class Float>
  void check(auto results_of, Range range, std::uint64_t expected_digest) {
    const std::vector<Pair<Float>> in = arguments<Float>(range);
    Accelerator device = context.create_accelerator(gpu.device(), {.reproducible_math = true});
    const auto found = results_of(device, in);
    std::uint64_t digest = 0;
    for (const auto& row : found) {
      for (const Float x : row)
        digest = (std::rotl(digest, 23) ^ bits_within(range, x)) * 0x9E37'79B9'7F4A'7C15;
    }
    EXPECT_EQ(digest, expected_digest) << format("the digest is {:#x}", digest);
    if (in_page) return;

    Accelerator cpu = context.create_accelerator(Backend::cpu, {.reproducible_math = true});
    const auto expected = results_of(cpu, in);
    for (std::size_t column = 0; column < found[0].size(); ++column) {
      for (std::size_t row = 0; row < in.size(); ++row) {
        const Float mine = found[row][column];
        const Float right = expected[row][column];
        if (bits_within(range, mine) == bits_within(range, right)) continue;
        ADD_FAILURE() << format("result {} for x = {:a}, y = {:a} is {:a}, and {:a} on cpu", column,
                                in[row].x, in[row].y, mine, right);
        break;
      }
    }
  }
};
KILN_ON_EACH_BACKEND(ReproducibleMaths);

TEST_P(ReproducibleMaths, OfOperators) {
  KILN_NEEDS(Feature::doubles);
  KILN_SLOW_IN_SOFTWARE_IF(in_page && GetParam() == Backend::webgl);
  check<float>(operators_on<float>, Range::without_tiny, 0x5FB5'30A3'BF11'6345);
  check<double>(operators_on<double>, Range::without_tiny, 0xE6BB'C697'41FC'C1EA);
}

TEST_P(ReproducibleMaths, OfFunctions) {
  KILN_NEEDS(Feature::doubles);
  KILN_SLOW_IN_SOFTWARE_IF(in_page || GetParam() == Backend::webgl);
  check<float>(results_on<float>, Range::without_tiny, 0x4827'E572'3630'86E8);
  check<double>(results_on<double>, Range::whole, 0x6C65'5D88'C9F3'9B20);
}

TEST_P(ReproducibleMaths, OfTinyFloats) {
  if (is_shader(GetParam())) GTEST_SKIP() << "a shader may take a subnormal float for zero";
  KILN_NEEDS(Feature::doubles);
  check<float>(operators_on<float>, Range::whole, 0xA364'027C'468C'75D3);
  check<float>(results_on<float>, Range::whole, 0xD9F5'C785'AFBF'6B24);
}

TEST_P(ReproducibleMaths, RoundsAProductBeforeItIsAdded) {
  Accelerator device = context.create_accelerator(gpu.device(), {.reproducible_math = true});
  auto numbers = device.upload({1 + 0x1p-12F, -1 - 0x1p-11F});
  device.launch(1, [](Index1D, View<float> v) { v[0] = v[0] * v[0] + v[1]; }, numbers);
  EXPECT_EQ(numbers.download()[0], 0) << "fused, it would be 2^-24";
}

}  // namespace
}  // namespace kiln::testing
