// The NAME_gpu forms against the bounds of docs/maths.md, with no GPU. The interpreter runs them,
// and each approximate operation errs by as much as ops.def allows.
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <numbers>

#include "builtins/link.hpp"
#include "conformance/maths/bounds.hpp"
#include "conformance/maths/samples.hpp"
#include "ir/interpret.hpp"
#include "ir/text.hpp"
#include "support/format.hpp"

namespace kiln::builtins {
namespace {

using namespace ir;
using testing::Pair;

struct Approximation {
  double (*exact)(double);
  double ulps;
};

const std::map<Op, Approximation> approximations{
    {Op::rcp_approx, {[](double x) { return 1 / x; }, 1}},
    {Op::rsqrt_approx, {[](double x) { return 1 / std::sqrt(x); }, 2}},
    {Op::exp2_approx, {[](double x) { return std::exp2(x); }, 2}},
};

/// The furthest result that is allowed, above the exact one if `side` is 1 and below if it is -1.
float worst_result(const Approximation& operation, float x, int side) {
  const double exact = operation.exact(testing::flushed(x));
  const auto nearest = static_cast<float>(exact);
  if (!std::isnormal(nearest)) return testing::flushed(nearest);
  // A power of two may be a smaller number rounded up, whose ulp is half as large.
  const double allowed = std::ldexp(operation.ulps, std::ilogb(std::nextafter(exact, 0.)) - 23);
  const auto result = static_cast<float>(exact + side * allowed);
  return std::abs(result - exact) <= allowed ? result : std::nextafter(result, nearest);
}

/// A builtin as a GPU gets it. Each approximate operation is a call that the test answers.
template <class Float>
class GpuForm {
 public:
  GpuForm(const std::string& name, bool is_binary) : is_binary_(is_binary) {
    const std::string_view type_name = sizeof(Float) == 4 ? "f32" : "f64";
    const std::string second = is_binary ? format(", %y: {}", type_name) : "";
    module_ = parse(format("function @{}(%x: {}{}) -> ({})", name, type_name, second, type_name));
    builtin_ = *module_.functions.handles().begin();
    link_builtins(module_, {.gpu_approximations = true});
    for (const auto& [op, approximation] : approximations) replace_with_call(op);
    interpreter_.emplace(module_);
    interpreter_->steps_left = std::numeric_limits<std::uint64_t>::max();
    interpreter_->intercept = [this](const Function& callee, const Interpreter::Constants& in) {
      return answer(callee, in);
    };
  }

  Float operator()(Pair<Float> in, int side) {
    constexpr Type type = sizeof(Float) == 4 ? Type::f32 : Type::f64;
    side_ = side;
    Interpreter::Constants arguments{Constant::of_float(type, in.x)};
    if (is_binary_) arguments.push_back(Constant::of_float(type, in.y));
    return static_cast<Float>(interpreter_->call(builtin_, arguments)[0].as_double());
  }

 private:
  void replace_with_call(Op op) {
    const FunctionId callee = module_.functions.add({});
    module_.functions[callee].name = info(op).name;
    for (const FunctionId id : module_.functions.handles()) {
      Function& function = module_.functions[id];
      function.walk([&](const Instruction& found) {
        if (found.op != op) return;
        function.instructions[found.id].op = Op::call;
        function.instructions[found.id].immediate = callee.index;
      });
    }
  }

  std::optional<Interpreter::Constants> answer(const Function& callee,
                                               const Interpreter::Constants& in) const {
    for (const auto& [op, approximation] : approximations) {
      if (callee.name != info(op).name) continue;
      const float result =
          worst_result(approximation, static_cast<float>(in[0].as_double()), side_);
      return Interpreter::Constants{Constant::of_float(Type::f32, result)};
    }
    return std::nullopt;
  }

  Module module_;
  FunctionId builtin_;
  std::optional<Interpreter> interpreter_;
  bool is_binary_;
  int side_ = 1;
};

using Exact = long double (*)(long double, long double);

template <class Float>
void check(const std::string& name, std::string_view row, Exact exact_result,
           const std::vector<Pair<Float>>& hard_cases = {}) {
  const testing::Bound bound = documented_bound(row, testing::column_of<Float>, Backend::cuda);
  GpuForm<Float> form(name, row == "pow" || row == "atan2");
  std::vector<Pair<Float>> samples = testing::Sampler<Float>::pairs();
  samples.insert(samples.end(), hard_cases.begin(), hard_cases.end());
  double worst = 0;
  for (const Pair<Float> in : samples) {
    const long double exact = exact_result(in.x, in.y);
    for (const int side : {-1, 1}) {
      const Float found = form(in, side);
      const double error = testing::ulps_between(found, exact, exact);
      const bool has_wrong_sign = exact == 0 && !testing::is_identical(found, exact);
      ASSERT_TRUE(error <= bound.ulps && !has_wrong_sign)
          << std::hexfloat << name << " of " << in.x << ", " << in.y << " is " << found << ", not "
          << exact;
      worst = std::max(worst, error);
    }
  }
  ::testing::Test::RecordProperty(name, std::to_string(worst));
}

/// The logarithm errs most near the square root of 2, and a result near the limit magnifies that.
template <class Float>
std::vector<Pair<Float>> hard_powers() {
  std::vector<Pair<Float>> all;
  for (int step = 0; step < 500; ++step) {
    const auto x = static_cast<Float>(1.39 + step * 1e-4);
    const auto y =
        static_cast<Float>((std::numeric_limits<Float>::max_exponent - 5) / std::log2(x));
    all.insert(all.end(), {{x, y}, {-x, -std::floor(y)}});
  }
  return all;
}

/// Doubles next to multiples of pi / 2, and one with each exponent that reads the table of 2 / pi.
std::vector<Pair<double>> hard_angles() {
  std::vector<Pair<double>> all{{0x1.6c6cbc45dc8dep+5, 0}, {0x1.6ac5b262ca1ffp+849, 0}};
  for (std::int64_t quarters = 1; quarters >> 34 == 0; quarters += quarters / 10 + 1)
    all.push_back({static_cast<double>(quarters * std::numbers::pi_v<long double> / 2), 0});
  for (int exponent = 29; exponent < 1024; ++exponent)
    all.push_back({std::ldexp(std::numbers::sqrt2, exponent), 0});
  return all;
}

#define KILN_OF_X(expression) [](long double x, long double) { return expression; }

TEST(GpuForms, PowersMeetTheirBounds) {
  const Exact power = [](long double x, long double y) { return std::pow(x, y); };
  check<float>("powf", "pow", power, hard_powers<float>());
  check<double>("pow", "pow", power, hard_powers<double>());
}

TEST(GpuForms, WholePowersAreExact) {
  GpuForm<float> single("powf", true);
  GpuForm<double> dual("pow", true);
  for (int base = -12; base <= 12; ++base) {
    for (int exponent = 0, power = 1; exponent <= 6; ++exponent, power *= base) {
      EXPECT_EQ(single({static_cast<float>(base), static_cast<float>(exponent)}, 1), power);
      EXPECT_EQ(dual({static_cast<double>(base), static_cast<double>(exponent)}, 1), power);
    }
  }
}

TEST(GpuForms, WellKnownAnglesAreTheNearestDoubles) {
  using std::numbers::pi;
  const auto of = [](const std::string& name, double x) {
    return GpuForm<double>(name, false)({x, 0}, 1);
  };
  EXPECT_EQ(of("cos", 0), 1);
  EXPECT_EQ(of("cos", pi), -1);
  EXPECT_EQ(of("sin", pi / 2), 1);
  EXPECT_EQ(of("asin", 1), pi / 2);
  EXPECT_EQ(of("acos", 0), pi / 2);
  EXPECT_EQ(of("acos", -1), pi);
  EXPECT_EQ(of("atan", 1), pi / 4);
  EXPECT_EQ(GpuForm<double>("atan2", true)({0, -1}, 1), pi);
}

TEST(GpuForms, TrigonometricFunctionsMeetTheirBounds) {
  check<double>("sin", "sin", KILN_OF_X(std::sin(x)), hard_angles());
  check<double>("cos", "cos", KILN_OF_X(std::cos(x)), hard_angles());
  check<double>("tan", "tan", KILN_OF_X(std::tan(x)), hard_angles());
}

TEST(GpuForms, InverseTrigonometricFunctionsMeetTheirBounds) {
  std::vector<Pair<double>> ramp;
  for (int step = -500; step < 500; ++step) ramp.push_back({step / 499., 0.4});
  check<double>("asin", "asin", KILN_OF_X(std::asin(x)), ramp);
  check<double>("acos", "acos", KILN_OF_X(std::acos(x)), ramp);
  check<double>("atan", "atan", KILN_OF_X(std::atan(x)), ramp);
  check<double>(
      "atan2", "atan2", [](long double y, long double x) { return std::atan2(y, x); }, ramp);
}

TEST(GpuForms, ExponentialsAndReciprocalsMeetTheirBounds) {
  check<float>("expf", "exp", KILN_OF_X(std::exp(x)));
  check<float>("exp2f", "exp2", KILN_OF_X(std::exp2(x)));
  check<float>("kiln_rcpf", "rcp", KILN_OF_X(1 / x));
  check<float>("kiln_rsqrtf", "rsqrt", KILN_OF_X(1 / std::sqrt(x)));
  check<double>("kiln_rsqrt", "rsqrt", KILN_OF_X(1 / std::sqrt(x)));
}

}  // namespace
}  // namespace kiln::builtins
