// std::complex against the host's functions for long double, and the bounds of docs/maths.md.

#include <array>
#include <complex>

#include "conformance/maths/bounds.hpp"
#include "conformance/maths/samples.hpp"
#include "support/backends.hpp"
#include "support/format.hpp"
#include "support/slow_tests.hpp"

namespace kiln::testing {
namespace {

#define KILN_COMPLEX_FUNCTIONS(apply)                                                       \
  apply(abs) apply(arg) apply(proj) apply(sqrt) apply(log) apply(exp) apply(sin) apply(cos) \
      apply(tan) apply(sinh) apply(cosh) apply(tanh) apply(asin) apply(acos) apply(atan)    \
          apply(asinh) apply(acosh) apply(atanh)

#define KILN_NAME(name) #name,
constexpr std::array names{KILN_COMPLEX_FUNCTIONS(KILN_NAME) "z * w", "z / w"};

template <class Float>
using Results = std::array<std::complex<Float>, names.size()>;

template <class Float>
Results<Float> all_of(std::complex<Float> z, std::complex<Float> w) {
#define KILN_CALL(name) std::name(z),
  return {KILN_COMPLEX_FUNCTIONS(KILN_CALL) z * w, z / w};
}

/// One kernel with all of them would have more instructions than NVIDIA's OpenGL driver takes.
template <class Float, bool Inverses>
void apply_half(Index1D i, View<const Pair<Float>> in, View<Results<Float>> out) {
  constexpr std::size_t first_inverse = 12;
  const Pair<Float> next = in[(i + 1) % in.size()];
  const std::complex<Float> z(in[i].x, in[i].y);
  const std::complex<Float> w(next.x, next.y);
  std::size_t index = 0;
  const auto put = [&](auto result) {
    if ((index >= first_inverse) == Inverses) out[i][index] = result();
    ++index;
  };
#define KILN_PUT(name) put([&] { return std::name(z); });
  KILN_COMPLEX_FUNCTIONS(KILN_PUT)
  put([&] { return z * w; });
  put([&] { return z / w; });
}

bool is_finite(auto z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); }

/// Annex G leaves some signs open, but only where an argument is not finite.
template <class Float>
double ulps_between(std::complex<Float> found, std::complex<long double> exact, bool has_signs) {
  const long double size = std::fmax(std::abs(exact.real()), std::abs(exact.imag()));
  const auto of_part = [&](Float part, long double exact_part) {
    if (has_signs && part == 0 && exact_part == 0 && !is_identical(part, exact_part))
      return HUGE_VAL;
    if (!has_signs && std::isinf(part) && std::isinf(exact_part) && !is_finite(exact)) return 0.0;
    return testing::ulps_between(part, exact_part, std::isfinite(size) ? size : exact_part);
  };
  return std::max(of_part(found.real(), exact.real()), of_part(found.imag(), exact.imag()));
}

class ComplexFunctions : public OnEachBackend {
 protected:
  template <class Float>
  void check() {
    const bool flushes = is_shader(GetParam()) && sizeof(Float) == 4;
    std::vector<Pair<Float>> in = Sampler<Float>::pairs();
    if (flushes) std::erase_if(in, [](Pair<Float> z) { return has_subnormal({z.x, z.y}); });
    auto out = gpu.allocate<Results<Float>>(in.size());
    gpu.launch<apply_half<Float, false>>(out.extent(), gpu.upload(in), out);
    gpu.launch<apply_half<Float, true>>(out.extent(), gpu.upload(in), out);
    const std::vector<Results<Float>> found = out.download();

    std::array<std::pair<double, std::string>, names.size()> worst{};
    for (std::size_t sample = 0; sample < in.size(); ++sample) {
      const Pair<Float> next = in[(sample + 1) % in.size()];
      const std::complex<long double> z(in[sample].x, in[sample].y);
      const std::complex<long double> w(next.x, next.y);
      const Results<long double> exact = all_of(z, w);
      for (std::size_t index = 0; index < names.size(); ++index) {
        const std::complex<Float> result = found[sample][index];
        const bool is_arithmetic = names[index][0] == 'z';
        // There Annex G says only whether the result is infinite, and not what its parts are.
        if (is_arithmetic &&
            !(is_finite(z) && is_finite(w) && is_finite(std::complex<Float>(exact[index]))))
          continue;
        // A smaller part, or a term of one, may have been subnormal.
        if (flushes && std::abs(std::complex<long double>(result) - exact[index]) <= 0x1p-125 &&
            std::abs(exact[index]) != 0) {
          continue;
        }
        const double ulps = ulps_between(result, exact[index], is_finite(z) && !is_arithmetic);
        if (ulps <= worst[index].first) continue;
        const std::complex<double> right(exact[index]);
        worst[index] = {
            ulps, format("{:.2f} ulp at z = ({}, {}), w = ({}, {}): ({}, {}) for ({}, {})", ulps,
                         in[sample].x, in[sample].y, next.x, next.y, result.real(), result.imag(),
                         right.real(), right.imag())};
      }
    }
    for (std::size_t index = 0; index < names.size(); ++index) {
      const auto& [ulps, report] = worst[index];
      RecordProperty(format("complex {}", names[index]), report);
      EXPECT_LE(ulps, documented_bound(names[index], column_of<Float>, GetParam(), "complex").ulps)
          << names[index] << ": " << report;
    }
  }
};
KILN_ON_EACH_BACKEND(ComplexFunctions);

constexpr const char* no_peer = "this C library's own functions are too rough to compare with";

TEST_P(ComplexFunctions, NeitherOverflowNorCancel) {
  if (with_mingw && GetParam() == Backend::debug) GTEST_SKIP() << "debug calls MinGW's functions";
  using Complex = std::complex<float>;
  auto values =
      gpu.upload<Complex>({{50, 1}, {-1e4F, 1}, {1e4F, 1}, {1e-6F, 0}, {-4, 1e-30F}, {0, 1}});
  gpu.launch(1, [all = values.view()](Index1D) {
    all[0] = std::tanh(all[0]);
    all[1] = std::asinh(all[1]);
    all[2] = std::acos(all[2]);
    all[3] = std::atanh(all[3]);
    all[4] = std::sqrt(all[4]).real();
    all[5] = std::pow(all[5], all[5]);
  });
  const std::vector<Complex> found = values.download();
  const std::vector<Complex> expected{{1, 0},     {-9.9034876F, 1e-4F}, {1e-4F, -9.9034876F},
                                      {1e-6F, 0}, {2.5e-31F, 0},        {0.20787958F, 0}};
  for (std::size_t i = 0; i < expected.size(); ++i) {
    EXPECT_LE(std::abs(found[i] - expected[i]), 1e-6F * std::abs(expected[i])) << i << found[i];
  }
}

TEST_P(ComplexFunctions, OfFloat) {
  if (in_page || with_mingw) GTEST_SKIP() << no_peer;
  KILN_SLOW_IN_SOFTWARE_IF(GetParam() == Backend::webgl);
  check<float>();
}

TEST_P(ComplexFunctions, OfDouble) {
  if (in_page || with_mingw) GTEST_SKIP() << no_peer;
  if (needs_short_kernels(gpu.device())) GTEST_SKIP() << "it is too long for this driver";
  check<double>();
}

using Complex = std::complex<double>;

void combine(Index1D i, View<const Pair<Complex>> in, View<std::array<Complex, 3>> out) {
  const auto [z, w] = in[i];
  out[i] = {z * w, z / w, std::pow(z, w)};
}

TEST_P(ComplexFunctions, KeepInfinitiesAndRaiseToPowers) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page);
  const Complex infinite(HUGE_VAL, std::nan(""));
  const std::vector<Pair<Complex>> in{
      {infinite, {1, 2}}, {{1, 2}, infinite}, {{1, 2}, 0}, {0, 2}, {{1, 2}, {-0.5, 3}}};
  auto out = gpu.allocate<std::array<Complex, 3>>(in.size());
  gpu.launch<combine>(out.extent(), gpu.upload(in), out);
  const auto found = out.download();
  EXPECT_EQ(std::abs(found[0][0]), HUGE_VAL);
  EXPECT_EQ(std::abs(found[0][1]), HUGE_VAL);
  EXPECT_EQ(found[1][1], 0.0);
  EXPECT_EQ(std::abs(found[2][1]), HUGE_VAL);
  EXPECT_EQ(found[2][2], 1.0);
  EXPECT_EQ(found[3][2], 0.0);
  EXPECT_LT(std::abs(found[4][2] / std::pow(in[4].x, in[4].y) - 1.0), 1e-14);
}

}  // namespace
}  // namespace kiln::testing
