// The passes that hide values from a shader compiler's folding.
#include "passes/workarounds/opaque_constants.hpp"
#include "passes/workarounds/reassociation.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using testing::cleaned_after;
using testing::expect_rewrite;

TEST(PreventReassociation, HidesAllButLoadsAndTheStepsOfAPolynomial) {
  expect_rewrite(cleaned_after(prevent_reassociation), R"(
    function @f(%p: ptr) -> (f32) {
      %x: f32 = load %p [align 4]
      %0: f32 = mad %x, f32 3.0, f32 5.0
      %1: f32 = mad %0, %x, f32 7.0
      %2: f32 = fsub %1, %x
      ret %2
    }
  )",
                 R"(
    function @f(%p: ptr) -> (f32) {
      %x: f32 = load %p [align 4]
      %0: f32 = mad %x, f32 3.0, f32 5.0
      %1: f32 = mad %0, %x, f32 7.0
      %bits: i32 = bitcast %1
      %zero: i32 = opaque_zero
      %mixed: i32 = bit_or %bits, %zero
      %hidden: f32 = bitcast %mixed
      %2: f32 = fsub %hidden, %x
      ret %2
    }
  )");
}

TEST(RoundWithFma, CostsNoInstructionForASumOrAProduct) {
  expect_rewrite(cleaned_after(round_with_fma), R"(
    function @f(%a: f32, %b: f32) -> (f32) {
      %product: f32 = fmul %a, %b
      %sum: f32 = fadd %product, %a
      ret %sum
    }
  )",
                 R"(
    function @f(%a: f32, %b: f32) -> (f32) {
      %zero: i32 = opaque_zero
      %0: i32 = bit_or %zero, i32 1065353216
      %one: f32 = bitcast %0
      %1: i32 = bit_or %zero, i32 -2147483648
      %minus_zero: f32 = bitcast %1
      %product: f32 = fma %a, %b, %minus_zero
      %sum: f32 = fma %product, %one, %a
      ret %sum
    }
  )");
}

TEST(RoundWithFma, HidesAFactorIfBothCouldBeConstants) {
  const auto hides = [](const std::string& factor) {
    const std::string before =
        "function @f(%p: ptr, %given: f32) -> (f32) {\n"
        "%x: f32 = load %p [align 4]\n%r: f32 = fma " +
        factor + ", f32 0.3, %x\nret %r }";
    return testing::text_after(cleaned_after(round_with_fma), before).find("opaque_zero") !=
           std::string::npos;
  };
  EXPECT_TRUE(hides("f32 0.7"));
  EXPECT_TRUE(hides("%given"));
  EXPECT_FALSE(hides("%x"));
}

TEST(AwkwardConstants, AreMixedWithAWordOfTheArguments) {
  expect_rewrite([](ir::Module& module) { hide_awkward_constants(module, 8); }, R"(
    variable @arguments arguments size 16 align 8
    entry function @k() {
      %x: i32 = thread_index x
      %fine: i32 = shl %x, i32 31
      %far: i32 = shl %x, i32 32
      ret
    })",
                 R"(
    variable @arguments arguments size 16 align 8
    entry function @k() {
      %arguments: ptr = address @arguments [arguments]
      %word: ptr = word %arguments, i32 2
      %zero: i32 = load %word [align 4, arguments]
      %x: i32 = thread_index x
      %fine: i32 = shl %x, i32 31
      %count: i32 = bit_or %zero, i32 32
      %far: i32 = shl %x, %count
      ret
    })");
}

}  // namespace
}  // namespace kiln::passes
