#include <gmock/gmock.h>

#include "passes/lower/numbers/doubles.hpp"
#include "passes/lower/numbers/float_edge_cases.hpp"
#include "passes/lower/numbers/helper_calls.hpp"
#include "passes/lower/numbers/narrow_doubles.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/workarounds/reassociation.hpp"
#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;

auto cleaned_after(auto pass) {
  return [pass](ir::Module& module) {
    pass(module);
    testing::run_passes(clean_up, module);
  };
}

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

TEST(CallHelpers, PassesFloatsAsBits) {
  const auto lower = [](ir::Module& module) {
    const Helper root[] = {{ir::Op::sqrt, ir::Type::f64, ir::Type::f64, "root"}};
    call_helpers(module, root);
    hold_doubles_as_bits(module);
  };
  expect_rewrite(lower, R"(
    function @f(%x: f64, %y: f32) -> (f64, f32) {
      %0: f64 = sqrt %x
      %1: f32 = sqrt %y
      ret %0, %1
    }
  )",
                 R"(
    function @f(%x: i64, %y: f32) -> (i64, f32) {
      %0: i64 = call @root %x
      %1: f32 = sqrt %y
      ret %0, %1
    }
    function @root(%x: i64) -> (i64)
  )");
}

TEST(UnfuseDoubles, LeavesFloats) {
  expect_rewrite(unfuse_doubles, R"(
    function @f(%x: f64, %y: f32) -> (f64, f32) {
      %0: f64 = mad %x, %x, %x
      %1: f32 = mad %y, %y, %y
      ret %0, %1
    }
  )",
                 R"(
    function @f(%x: f64, %y: f32) -> (f64, f32) {
      %square: f64 = fmul %x, %x
      %0: f64 = fadd %square, %x
      %1: f32 = mad %y, %y, %y
      ret %0, %1
    }
  )");
}

TEST(NarrowDoubles, ConvertOnlyWhatTheyComputeWith) {
  const auto narrow = [](ir::Module& module) { narrow_doubles_to_floats(module, {}); };
  expect_rewrite(cleaned_after(narrow), R"(
    entry function @f(%copied: f64, %x: f64) -> (f64, f64) {
      %square: f64 = fmul %x, %x
      ret %copied, %square
    }
  )",
                 R"(
    entry function @f(%copied: f64, %x: f64) -> (f64, f64) {
      %narrow: f32 = fconvert %x
      %square: f32 = fmul %narrow, %narrow
      %wide: f64 = fconvert %square
      ret %copied, %wide
    }
  )");
}

}  // namespace
}  // namespace kiln::passes
