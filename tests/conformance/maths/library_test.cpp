// What the C++ library builds from the builtins, and how fast maths is chosen.

#include <array>
#include <cmath>
#include <numeric>

#include "conformance/maths/samples.hpp"
#include "support/backends.hpp"
#include "support/scoped_variable.hpp"

namespace kiln::testing {
namespace {

using MathsLibrary = OnEachBackend;
KILN_ON_EACH_BACKEND(MathsLibrary);

auto from_templates(double x) {
  return std::array{
      std::lerp(x, 3 * x, 0.25),
      std::midpoint(x, 4.0),
      std::hypot(x, 2 * x, 1e200),
#if defined(__cpp_lib_math_special_functions)  // libc++ has none of these.
      std::beta(x, 2 * x),
      std::comp_ellint_1(x),
      std::expint(x),
      std::legendre(static_cast<unsigned>(5 * x), x),
      std::cyl_bessel_j(x, 9 * x),
#endif
  };
}

using Results = decltype(from_templates(0));

TEST_P(MathsLibrary, TemplatesAgreeWithTheHost) {
  if (needs_short_kernels(gpu.device())) GTEST_SKIP() << "it is too long for this driver";
  const std::vector<double> in{0.1, 0.45, 0.7};
  auto out = gpu.allocate<Results>(in.size());
  gpu.launch(
      out.extent(),
      [](Index1D i, View<const double> x, View<Results> y) { y[i] = from_templates(x[i]); },
      gpu.upload(in), out);
  const std::vector<Results> found = out.download();
  for (std::size_t sample = 0; sample < in.size(); ++sample) {
    const Results expected = from_templates(in[sample]);
    for (std::size_t index = 0; index < expected.size(); ++index) {
      EXPECT_NEAR(found[sample][index] / expected[index], 1, 1e-12) << sample << ' ' << index;
    }
  }
}

void take_sines(Index1D i, View<float> values) { values[i] = std::sin(values[i]); }

TEST_P(MathsLibrary, FastMathsFollowsTheEnvironmentUnlessSet) {
  const auto code = [&](const char* variable, std::optional<bool> option) {
    const ScopedVariable fast("KILN_FAST_MATH", variable);
    return context.create_accelerator(gpu.device(), {.fast_math = option})
        .load<take_sines>()
        .source();
  };
  const std::string precise = code(nullptr, {});
  const std::string fast = code(nullptr, true);
  EXPECT_EQ(code("1", {}), fast);
  EXPECT_EQ(code("1", false), precise);
  if (GetParam() != Backend::opencl) {  // There it depends on the device.
    EXPECT_EQ(fast != precise, GetParam() == Backend::cuda || is_shader(GetParam()));
  }
}

}  // namespace
}  // namespace kiln::testing
