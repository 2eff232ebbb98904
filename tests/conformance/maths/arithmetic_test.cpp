// The operators and conversions, bit for bit against the host, and the idioms that a compiler which
// takes floats for real numbers would break.

#include <array>
#include <bit>
#include <cmath>

#include "conformance/maths/samples.hpp"
#include "support/awkward_numbers.hpp"
#include "support/backends.hpp"
#include "support/format.hpp"
#include "support/slow_tests.hpp"

namespace kiln::testing {
namespace {

template <class Float>
struct Operands {
  Float a;
  Float b;
  Float c;
  std::uint64_t whole;
};

template <class Float>
std::vector<Operands<Float>> awkward_operands() {
  using Bits = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;
  AwkwardNumbers numbers;
  const auto next = [&] {
    return std::bit_cast<Float>(static_cast<Bits>(numbers.floating(8 * sizeof(Float))));
  };
  std::vector<Operands<Float>> all(50'000);
  for (auto& [a, b, c, whole] : all) {
    a = next();
    b = next();
    whole = numbers.integer(64);
    c = whole % 4 == 0 ? -(a * b) : next();
    // The fma of musl and of MinGW loses the sign of a product that underflows.
    if ((in_page || with_mingw) && c == 0 && a * b == 0 && a != 0 && b != 0) c = a;
  }
  return all;
}

/// Those that are out of an `Integer`'s range count as zero.
template <class Integer, class Float>
Float through(Float x) {
  constexpr auto limit = static_cast<Float>(std::numeric_limits<Integer>::max());
  const bool fits = x < limit && x > (std::is_signed_v<Integer> ? -limit : -1);
  return static_cast<Float>(static_cast<Integer>(fits ? x : 0));
}

template <class Float>
std::array<Float, 20> operate(const Operands<Float>& in) {
  using Other = std::conditional_t<sizeof(Float) == 4, double, float>;
  const auto [a, b, c, whole] = in;
  const int order = (a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * !(a >= b) + 16 * (a > 1);
  return {a + b,
          a - b,
          a * b,
          a / b,
          a / 3,
          std::sqrt(a),
          std::fma(a, b, c),
          static_cast<Float>(order),
          static_cast<Float>(static_cast<float>(static_cast<Other>(a))),
          static_cast<Float>(whole),
          static_cast<Float>(static_cast<std::int64_t>(whole)),
          static_cast<Float>(static_cast<std::uint32_t>(whole)),
          static_cast<Float>(static_cast<std::int32_t>(whole)),
          through<std::int32_t>(a),
          through<std::uint32_t>(a),
          through<std::int64_t>(a),
          through<std::uint64_t>(a),
          a * 0,
          a + 0,
          (a + b) - a};
}

template <class Float>
std::array<Float, 6> use_idioms(const Operands<Float>& in) {
  constexpr Float rounder = Float{1.5} / std::numeric_limits<Float>::epsilon();
  const Float x = static_cast<Float>(in.whole % 100'003) / 64;
  Float sum = 1e6;
  Float lost = 0;
  for (unsigned round = 0; round < in.whole % 8; ++round) {  // Kahan's summation.
    const Float term = x - lost;
    const Float next = sum + term;
    lost = (next - sum) - term;
    sum = next;
  }
  Float step = 1;
  while (x + step != x && step > Float{1e-20F}) step /= 2;
  return {sum, lost, step, (x + rounder) - rounder, x * Float{0.1F} * 7, (x + Float{0.1F}) * 3};
}

/// Each count shows which way a loop's own test went.
std::array<float, 3> count_rounds(const Operands<float>& in) {
  const float start = std::isnan(in.a) ? in.a : static_cast<float>(in.whole % 9);
  const auto rounds_while = [&](auto goes_on) {
    unsigned rounds = 0;
    for (float x = start; rounds < in.whole % 7 && goes_on(x * x); ++rounds) x += x;
    return static_cast<float>(rounds);
  };
  return {rounds_while([](float square) { return square < 99; }),
          rounds_while([](float square) { return !(square >= 99); }),
          rounds_while([](float square) { return !(square > 99); })};
}

template <auto Function, class In, class Out>
void apply(Index1D i, View<const In> in, View<Out> out) {
  out[i] = Function(in[i]);
}

class Arithmetic : public OnEachBackend {
 protected:
  template <class Float, auto Function>
  void expect_as_on_host(bool skips_subnormals) {
    const std::vector<Operands<Float>> in = awkward_operands<Float>();
    using Out = decltype(Function(in[0]));
    Accelerator device = context.create_accelerator(
        gpu.device(), {.fast_math = false, .doubles = DoubleMode::exact});
    auto out = device.allocate<Out>(in.size());
    device.launch<apply<Function, Operands<Float>, Out>>(out.extent(), device.upload(in), out);
    const std::vector<Out> found = out.download();

    for (std::size_t result = 0; result < Out{}.size(); ++result) {
      for (std::size_t sample = 0; sample < in.size(); ++sample) {
        const auto [a, b, c, whole] = in[sample];
        const Float expected = Function(in[sample])[result];
        if (is_identical(found[sample][result], expected)) continue;
        if (skips_subnormals && has_subnormal({a, b, a + b, expected})) continue;
        ADD_FAILURE() << format("result {} of {}, {}, {} and {} is {}, not {}", result, a, b, c,
                                whole, found[sample][result], expected);
        break;
      }
    }
  }
};
KILN_ON_EACH_BACKEND(Arithmetic);

TEST_P(Arithmetic, OfFloat) { expect_as_on_host<float, operate<float>>(is_shader(GetParam())); }
TEST_P(Arithmetic, OfDouble) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page && GetParam() == Backend::webgl);
  expect_as_on_host<double, operate<double>>(false);
}
/// It takes all of this for ptxas to join the negation, the shift and the sum.
void shift_negation(View<const int> in, std::int64_t end, View<int> out) {
  const std::int64_t count = end - in[0];
  if (count < 2) return;
  const int thread = group::index().x;
  out[thread] = ((-static_cast<int>(count) >> 8) + 17) * thread;
}

TEST_P(Arithmetic, ShiftsANegationDownwards) {
  const auto in = gpu.upload({1});
  auto out = gpu.allocate<int>(2);
  gpu.launch<shift_negation>(Groups{1, 2}, in, 301, out);
  EXPECT_EQ(out.download(), (std::vector{0, 15}));
}

TEST_P(Arithmetic, EndsLoopsAtNans) { expect_as_on_host<float, count_rounds>(false); }
TEST_P(Arithmetic, KeepsIdiomsOfFloat) { expect_as_on_host<float, use_idioms<float>>(false); }
TEST_P(Arithmetic, KeepsIdiomsOfDouble) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page && GetParam() == Backend::webgl);
  expect_as_on_host<double, use_idioms<double>>(false);
}

}  // namespace
}  // namespace kiln::testing
