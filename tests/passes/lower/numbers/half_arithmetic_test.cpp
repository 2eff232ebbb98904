#include "passes/lower/numbers/half_arithmetic.hpp"

#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using namespace kiln::testing;

TEST(HalfArithmetic, ComputesBothHalvesOfAWordAtOnce) {
  expect_rewrite(cleaned_after(form_half_arithmetic), R"(
    function @f(%word: i32) -> (i32) {
      %low: i32 = bit_and %word, i32 65535
      %high: i32 = lshr %word, i32 16
      %a: f32 = half_to_float %low
      %b: f32 = half_to_float %high
      %a2: f32 = fmul %a, f32 3.0
      %b2: f32 = fmul %b, f32 0.5
      %first: i32 = float_to_half %a2
      %second: i32 = float_to_half %b2
      %above: i32 = shl %second, i32 16
      %both: i32 = bit_or %first, %above
      ret %both
    })",
                 R"(
    function @f(%word: i32) -> (i32) {
      %both: i32 = mul_halves %word, i32 939540992  // 0x3800'4200
      ret %both
    })");
}

TEST(HalfArithmetic, LeavesAnOperandThatIsNoHalf) {
  expect_unchanged(form_half_arithmetic, R"(
    function @f(%word: i32) -> (i32) {
      %a: f32 = half_to_float %word
      %product: f32 = fmul %a, f32 0.1
      %rounded: i32 = float_to_half %product
      ret %rounded
    })");
}

}  // namespace
}  // namespace kiln::passes
