// The functions that round, against MPFR and the bounds of docs/maths.md. Other platforms have no
// MPFR, so there floats are held to the host's doubles.

#if defined(HAS_MPFR)
#include <mpfr.h>
#endif

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "conformance/maths/bounds.hpp"
#include "conformance/maths/rounding_functions.hpp"
#include "conformance/maths/samples.hpp"
#include "support/backends.hpp"
#include "support/format.hpp"
#include "support/slow_tests.hpp"

namespace kiln::testing {
namespace {

#if !defined(HAS_MPFR)

constexpr bool has_mpfr = false;

Results<long double> exact_results(double first, double second) {
  Results<long double> results{};
  std::ranges::copy(results_of(first, second), results.begin());
  // musl's acosh gives numbers for some negative arguments.
  const auto acosh = std::ranges::find(references, "acosh", &Reference::row);
  if (first < 1) results[acosh - references.begin()] = NAN;
  return results;
}

#else

constexpr bool has_mpfr = true;

int exact_reciprocal(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
  return mpfr_ui_div(result, 1, x, mode);
}

/// MPFR's own gives +inf for -0, where IEEE 754 and 1 / sqrt(x) give -inf.
int exact_rsqrt(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
  return mpfr_zero_p(x) ? exact_reciprocal(result, x, mode) : mpfr_rec_sqrt(result, x, mode);
}

int exact_lgamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
  int sign = 0;
  return mpfr_lgamma(result, &sign, x, mode);
}

Results<long double> exact_results(double first, double second) {
  constexpr int digits = std::numeric_limits<long double>::digits;
  MPFR_DECL_INIT(x, digits);
  MPFR_DECL_INIT(y, digits);
  MPFR_DECL_INIT(result, digits);
  mpfr_set_d(x, first, MPFR_RNDN);
  mpfr_set_d(y, second, MPFR_RNDN);
  Results<long double> results{};
  auto next = results.begin();
#define KILN_MPFR(name) mpfr_##name,
  for (const auto unary : {KILN_UNARY_FUNCTIONS(KILN_MPFR) mpfr_exp10, mpfr_gamma, exact_lgamma,
                           exact_reciprocal, exact_rsqrt}) {
    unary(result, x, MPFR_RNDN);
    *next++ = mpfr_get_ld(result, MPFR_RNDN);
  }
  for (const auto binary : {mpfr_div, mpfr_hypot, mpfr_pow, mpfr_atan2}) {
    binary(result, x, y, MPFR_RNDN);
    *next++ = mpfr_get_ld(result, MPFR_RNDN);
  }
  return results;
}

#endif

/// MPFR is slow, so the back ends share its results.
template <class Float>
struct Samples {
  Samples() {
    for (const auto [x, y] : in) {
      exact.push_back(exact_results(x, y));
      const bool is_same = sizeof(Float) == 8 || !has_subnormal({x, y});
      if_flushed.push_back(is_same ? exact.back() : exact_results(flushed(x), flushed(y)));
    }
  }

  static const Samples& shared() {
    static const Samples samples;
    return samples;
  }

  std::vector<Pair<Float>> in = Sampler<Float>::pairs();
  std::vector<Results<long double>> exact;
  std::vector<Results<long double>> if_flushed;  ///< With subnormal floats taken for zero.
};

/// One result of one function.
template <class Float>
struct Outcome {
  const Reference* function;
  Pair<Float> in;
  long double exact;
  long double if_flushed;
  Float found;

  bool vanishes(long double right) const {
    return found == 0 && std::abs(right) <= std::numeric_limits<Float>::min() * 1.001L;
  }

  bool meets_subnormals() const {
    const auto is_subnormal = [](Float x) { return std::fpclassify(x) == FP_SUBNORMAL; };
    return is_subnormal(in.x) || (function->is_binary && is_subnormal(in.y)) ||
           (function->row == "x / y" && is_subnormal(1 / in.y)) || vanishes(exact);
  }

  double t() const {
    if (function->row != "pow") return std::abs(in.x);
    return std::abs(in.y) * std::max<double>(1, std::abs(std::log2(std::abs(in.x))));
  }

  double ulps(const Bound& bound) const {
    if (bound.approximate && meets_subnormals()) return 0;
    return bound.flushes ? std::min(ulps(bound, exact), ulps(bound, if_flushed))
                         : ulps(bound, exact);
  }

  double ulps(const Bound& bound, long double right) const {
    if (bound.flushes && right != 0 && vanishes(right)) return 0;
    if (right == 0 && found == 0 && !bound.approximate && !is_identical(found, right))
      return HUGE_VAL;
    const double error =
        ulps_between(found, right, bound.absolute ? std::max(std::abs(right), 1.0L) : right);
    if (bound.ulps_per_t == 0 || !std::isfinite(t())) return error;
    return t() > largest_t ? 0 : error - bound.ulps_per_t * t();
  }
};

class Accuracy : public OnEachBackend {
 protected:
  template <class Float>
  void check(Column column, bool reproducible = false) {
    if (with_mingw) GTEST_SKIP() << "MinGW's sinl and tgammal are too rough to compare with";
    const auto& [in, exact, if_flushed] = Samples<Float>::shared();
    Accelerator device =
        context.create_accelerator(gpu.device(), {.fast_math = column == Column::fast,
                                                  .reproducible_math = reproducible,
                                                  .doubles = DoubleMode::exact});
    const std::vector<Results<Float>> found = results_on(device, in);

    for (std::size_t index = 0; index < references.size(); ++index) {
      const Reference& function = references[index];
      std::map<std::string, std::vector<Outcome<Float>>> rows;
      for (std::size_t sample = 0; sample < in.size(); ++sample) {
        std::string row(function.row);
        if (row == "lgamma") row += in[sample].x < 0 ? ", x < 0" : ", x > 0";
        rows[row].push_back({&function, in[sample], exact[sample][index], if_flushed[sample][index],
                             found[sample][index]});
      }
      for (const auto& [row, outcomes] : rows)
        check_row(row, documented_bound(row, column, GetParam()), outcomes);
    }
  }

  template <class Float>
  static void check_row(const std::string& row, const Bound& bound,
                        const std::vector<Outcome<Float>>& outcomes) {
    const auto ulps = [&](const Outcome<Float>& outcome) { return outcome.ulps(bound); };
    const Outcome<Float> worst = *std::ranges::max_element(outcomes, {}, ulps);
    const std::string report =
        format("{:.2f} ulp at x = {}, y = {}: {} for {}", ulps(worst), worst.in.x, worst.in.y,
               worst.found, static_cast<double>(worst.exact));
    RecordProperty(row, report);
    EXPECT_LE(ulps(worst), bound.ulps) << row << ": " << report;
  }
};
KILN_ON_EACH_BACKEND(Accuracy);

TEST_P(Accuracy, OfFloat) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page && GetParam() == Backend::webgl);
  check<float>(Column::single);
}
TEST_P(Accuracy, OfDouble) {
  if (!has_mpfr) GTEST_SKIP() << "this platform has no MPFR";
  KILN_SLOW_IN_SOFTWARE_IF(GetParam() == Backend::webgl);
  check<double>(Column::dual);
}
TEST_P(Accuracy, OfFastFloat) {
  KILN_SLOW_IN_SOFTWARE_IF(in_page);
  check<float>(Column::fast);
}

TEST_P(Accuracy, OfReproducibleMaths) {
  if (GetParam() != Backend::cpu) GTEST_SKIP() << "the compiled back ends have the bits of cpu";
  check<float>(Column::single, true);
  if (has_mpfr) check<double>(Column::dual, true);
}

void raise(Index1D i, View<float> out) {
  const int base = i / 8 - 7;
  out[i] = std::pow(static_cast<float>(base), static_cast<float>(i % 8));
}

TEST_P(Accuracy, SmallWholePowersAreExact) {
  Accelerator device = context.create_accelerator(gpu.device(), {.fast_math = false});
  auto out = device.allocate<float>(18 * 8);
  device.launch<raise>(out.extent(), out);
  const std::vector<float> found = out.download();
  for (int i = 0; i < std::ssize(found); ++i) EXPECT_EQ(found[i], std::pow(i / 8 - 7, i % 8)) << i;
}

}  // namespace
}  // namespace kiln::testing
