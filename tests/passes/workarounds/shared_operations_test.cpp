#include "passes/workarounds/shared_operations.hpp"

#include <gtest/gtest.h>

#include <random>

#include "ir/validate.hpp"
#include "support/format.hpp"
#include "support/image_kernels.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using namespace ir;
using namespace kiln::testing;

/// Formulas in doubles, with branches, other types, and stores and loads among them.
std::string formulas(std::uint32_t seed, int count) {
  std::minstd_rand random(seed + 1);
  std::string text = "%v0: f64 = signed_to_float %x\n";
  for (int n = 1; n <= count; ++n) {
    const auto any = [&] {
      return random() % 5 == 0 ? format("f64 {}.5", random() % 9) : format("%v{}", random() % n);
    };
    constexpr std::array steps{
        "%v{0}: f64 = fadd {1}, {2}",
        "%v{0}: f64 = fsub {1}, {2}",
        "%v{0}: f64 = fmul {1}, f64 0.75",
        "%v{0}: f64 = fma {1}, f64 0.25, {2}",
        "%f{0}: f32 = fconvert {1}\n%v{0}: f64 = fconvert %f{0}",
        "%c{0}: bool = flt {1}, {2}\n%v{0}: f64 = if_else ^b{0} %c{0} {{"
        "\n%q{0}: f64 = fdiv {1}, f64 3\nexit ^b{0} %q{0} }} {{ exit ^b{0} {2} }}",
        "store %to, {1} [align 8]\n%v{0}: f64 = fadd {2}, {2}",
        "store %to, {1} [align 8]\n%v{0}: f64 = load %to [align 8]"};
    const std::size_t choice =
        random() % 100 == 0 ? steps.size() - 1 : random() % (steps.size() - 1);
    const std::string first = any();
    text += format(fmt::runtime(steps[choice]), n, first, any()) + '\n';
  }
  text += "%s0: f64 = fneg %v0\n";
  for (int n = 1; n <= count; ++n) text += format("%s{}: f64 = fadd %s{}, %v{}\n", n, n - 1, n);
  return text + format("store %to, %s{} [align 8]", count);
}

TEST(SharedOperations, ComputeTheSameInFarLessCode) {
  for (std::uint32_t seed = first_seed(10); seed < first_seed(10) + 10; ++seed) {
    const Module before = elementwise(8, formulas(seed, 200));
    Module after = before;
    flatten_long_branches(after);
    EXPECT_FALSE(after.functions[after.entry].contains(Op::if_else));
    ASSERT_TRUE(tabulate_long_runs(after, true));
    validate(after);
    EXPECT_LT(emulated_size(after), emulated_size(before) / 4);
    EXPECT_EQ(run_over_extent(after, {}, over(5, 1)), run_over_extent(before, {}, over(5, 1)))
        << seed;
  }
}

TEST(SharedOperations, SpareNativeSumsAndProducts) {
  const auto chain_of = [](const char* op) {
    std::string text = "%v0: f64 = signed_to_float %x\n";
    for (int n = 1; n <= 200; ++n) text += format("%v{}: f64 = {} %v{}, %v0\n", n, op, n - 1);
    return elementwise(8, text + "store %to, %v200 [align 8]");
  };
  EXPECT_TRUE(is_slow_to_compile(chain_of("fmul"), /*doubles_are_native=*/false));
  EXPECT_FALSE(is_slow_to_compile(chain_of("fmul"), /*doubles_are_native=*/true));
  EXPECT_TRUE(is_slow_to_compile(chain_of("fdiv"), /*doubles_are_native=*/true));
}

TEST(SharedOperations, LeaveAShortRun) {
  Module module = elementwise(8, formulas(0, 3));
  EXPECT_FALSE(tabulate_long_runs(module, true));
}

TEST(SharedOperations, AddNoLoopToALoopWhereIterationsAreRationed) {
  Module module = elementwise(8, format("loop ^again {{\n{}\nexit ^again }}", formulas(0, 200)));
  EXPECT_FALSE(tabulate_long_runs(module, false));
  EXPECT_TRUE(tabulate_long_runs(module, true));
}

}  // namespace
}  // namespace kiln::passes
