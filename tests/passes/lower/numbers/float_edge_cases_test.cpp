#include "passes/lower/numbers/float_edge_cases.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using testing::cleaned_after;
using testing::expect_rewrite;

TEST(LowerFloatEdgeCases, ComparesASumOfSquaresAsAnInteger) {
  expect_rewrite(cleaned_after(lower_float_edge_cases), R"(
    function @f(%x: f32) -> (bool) {
      %square: f32 = fmul %x, %x
      %inside: bool = flt %square, f32 4.0
      ret %inside
    }
  )",
                 R"(
    function @f(%x: f32) -> (bool) {
      %square: f32 = fmul %x, %x
      %bits: i32 = bitcast %square
      %inside: bool = ult %bits, i32 1082130432
      ret %inside
    }
  )");
}

TEST(LowerFloatEdgeCases, FindsNanAndInfinityOnTheBits) {
  expect_rewrite(cleaned_after(lower_float_edge_cases), R"(
    function @f(%x: f32) -> (bool, bool) {
      %nan: bool = fne %x, %x
      %infinite: bool = feq %x, f32 inf
      ret %nan, %infinite
    }
  )",
                 R"(
    function @f(%x: f32) -> (bool, bool) {
      %bits: i32 = bitcast %x
      %size: i32 = bit_and %bits, i32 2147483647
      %nan: bool = ult i32 2139095040, %size
      %infinite: bool = eq %bits, i32 2139095040
      ret %nan, %infinite
    }
  )");
}

}  // namespace
}  // namespace kiln::passes
