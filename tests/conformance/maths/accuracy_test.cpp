// The functions that round, against MPFR and the bounds of docs/maths.md.

#include <mpfr.h>

#include <array>
#include <cmath>
#include <map>

#include "conformance/maths/bounds.hpp"
#include "conformance/maths/samples.hpp"
#include "support/backends.hpp"
#include "support/format.hpp"

namespace kiln::testing {
namespace {

// The functions that std and MPFR both have under one name.
#define KILN_UNARY_FUNCTIONS(apply)                                                               \
  apply(sqrt) apply(cbrt) apply(exp) apply(exp2) apply(expm1) apply(log) apply(log2) apply(log10) \
      apply(log1p) apply(sin) apply(cos) apply(tan) apply(asin) apply(acos) apply(atan)           \
          apply(sinh) apply(cosh) apply(tanh) apply(asinh) apply(acosh) apply(atanh) apply(erf)   \
              apply(erfc)

struct Reference {
  std::string_view row;
  int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t) = nullptr;
  int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t) = nullptr;
};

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

#define KILN_REFERENCE(name) Reference{#name, mpfr_##name},
const std::array references{KILN_UNARY_FUNCTIONS(KILN_REFERENCE) Reference{"exp10", mpfr_exp10},
                            Reference{"tgamma", mpfr_gamma},
                            Reference{"lgamma", exact_lgamma},
                            Reference{"rcp", exact_reciprocal},
                            Reference{"rsqrt", exact_rsqrt},
                            Reference{"x / y", nullptr, mpfr_div},
                            Reference{"hypot", nullptr, mpfr_hypot},
                            Reference{"pow", nullptr, mpfr_pow},
                            Reference{"atan2", nullptr, mpfr_atan2}};

template <class Number>
using Results = std::array<Number, std::tuple_size_v<decltype(references)>>;

float power_of_ten(float x) { return exp10f(x); }
double power_of_ten(double x) { return exp10(x); }

template <class Float>
void apply_all(Index1D i, View<const Pair<Float>> in, View<Results<Float>> out) {
  const auto [x, y] = in[i];
#define KILN_CALL(name) std::name(x),
  out[i] = {KILN_UNARY_FUNCTIONS(KILN_CALL) power_of_ten(x),
            std::tgamma(x),
            std::lgamma(x),
            rcp(x),
            rsqrt(x),
            x / y,
            std::hypot(x, y),
            std::pow(x, y),
            std::atan2(x, y)};
}

Results<long double> exact_results(double first, double second) {
  constexpr int digits = std::numeric_limits<long double>::digits;
  MPFR_DECL_INIT(x, digits);
  MPFR_DECL_INIT(y, digits);
  MPFR_DECL_INIT(result, digits);
  mpfr_set_d(x, first, MPFR_RNDN);
  mpfr_set_d(y, second, MPFR_RNDN);
  Results<long double> results{};
  std::ranges::transform(references, results.begin(), [&](const Reference& reference) {
    reference.unary != nullptr ? reference.unary(result, x, MPFR_RNDN)
                               : reference.binary(result, x, y, MPFR_RNDN);
    return mpfr_get_ld(result, MPFR_RNDN);
  });
  return results;
}

/// MPFR is slow, so the back ends share its results.
template <class Float>
struct Samples {
  Samples() {
    for (const auto [x, y] : in) exact.push_back(exact_results(x, y));
  }

  static const Samples& shared() {
    static const Samples samples;
    return samples;
  }

  std::vector<Pair<Float>> in = Sampler<Float>::pairs();
  std::vector<Results<long double>> exact;
};

/// One result of one function.
template <class Float>
struct Outcome {
  const Reference* function;
  Pair<Float> in;
  long double exact;
  Float found;

  bool meets_subnormals() const {
    const auto is_subnormal = [](Float x) { return std::fpclassify(x) == FP_SUBNORMAL; };
    constexpr Float least = std::numeric_limits<Float>::min();
    return is_subnormal(in.x) || (function->binary != nullptr && is_subnormal(in.y)) ||
           (function->row == "x / y" && is_subnormal(1 / in.y)) ||
           (found == 0 && std::abs(exact) <= least * 1.001L);
  }

  double t() const {
    if (function->row != "pow") return std::abs(in.x);
    return std::abs(in.y) * std::max<double>(1, std::abs(std::log2(std::abs(in.x))));
  }

  double ulps(const Bound& bound) const {
    if (bound.approximate && meets_subnormals()) return 0;
    if (exact == 0 && found == 0 && !bound.approximate && !is_identical(found, exact))
      return HUGE_VAL;
    const double error =
        ulps_between(found, exact, bound.absolute ? std::max(std::abs(exact), 1.0L) : exact);
    if (bound.ulps_per_t == 0 || !std::isfinite(t())) return error;
    return t() > largest_t ? 0 : error - bound.ulps_per_t * t();
  }
};

class Accuracy : public OnEachBackend {
 protected:
  template <class Float>
  void check(Column column) {
    const auto& [in, exact] = Samples<Float>::shared();
    Accelerator device =
        context.create_accelerator(gpu.device(), {.fast_math = column == Column::fast});
    auto out = device.allocate<Results<Float>>(in.size());
    device.launch<apply_all<Float>>(out.extent(), device.upload(in), out);
    const std::vector<Results<Float>> found = out.download();

    for (std::size_t index = 0; index < references.size(); ++index) {
      const Reference& function = references[index];
      std::map<std::string, std::vector<Outcome<Float>>> rows;
      for (std::size_t sample = 0; sample < in.size(); ++sample) {
        std::string row(function.row);
        if (row == "lgamma") row += in[sample].x < 0 ? ", x < 0" : ", x > 0";
        rows[row].push_back({&function, in[sample], exact[sample][index], found[sample][index]});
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

TEST_P(Accuracy, OfFloat) { check<float>(Column::single); }
TEST_P(Accuracy, OfDouble) { check<double>(Column::dual); }
TEST_P(Accuracy, OfFastFloat) { check<float>(Column::fast); }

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
