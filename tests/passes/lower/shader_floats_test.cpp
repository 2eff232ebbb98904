#include <gmock/gmock.h>

#include "passes/lower/doubles.hpp"
#include "passes/lower/float_edge_cases.hpp"
#include "passes/lower/float_fences.hpp"
#include "passes/lower/helper_calls.hpp"
#include "passes/lower/narrow_doubles.hpp"
#include "passes/optimize/optimize.hpp"
#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;

auto cleaned_after(auto pass) {
  return [pass](ir::Module& module) {
    pass(module);
    clean_up(module);
  };
}

constexpr std::string_view mandelbrot = R"(
  function @f(%cx: f32, %cy: f32) -> (f32) {
    %last: f32 = loop ^0 %cx, %cy (%x: f32, %y: f32) {
      %yy: f32 = fmul %y, %y
      %size: f32 = mad %x, %x, %yy
      %escaped: bool = flt f32 4.0, %size
      if_else ^1 %escaped { exit ^0 %x } { exit ^1 }
      %minus: f32 = fneg %yy
      %real: f32 = mad %x, %x, %minus
      %next_x: f32 = fadd %real, %cx
      %twice: f32 = fmul %x, f32 2.0
      %next_y: f32 = mad %twice, %y, %cy
      repeat ^0 %next_x, %next_y
    }
    ret %last
  }
)";

TEST(ShaderFloats, CostAHotLoopNothing) {
  expect_unchanged(fence_tempting_algebra, mandelbrot);
  expect_unchanged(lower_float_edge_cases, mandelbrot);
}

TEST(FenceTemptingAlgebra, KeepsTermsFromCancelling) {
  expect_rewrite(cleaned_after(fence_tempting_algebra), R"(
    function @f(%a: f32, %b: f32) -> (f32) {
      %sum: f32 = fadd %a, %b
      %part: f32 = fsub %sum, %a
      ret %part
    }
  )",
                 R"(
    function @f(%a: f32, %b: f32) -> (f32) {
      %sum: f32 = fadd %a, %b
      %0: i32 = bitcast %sum
      %zero: i32 = opaque_zero
      %1: i32 = bit_or %0, %zero
      %2: f32 = bitcast %1
      %part: f32 = fsub %2, %a
      %3: i32 = bitcast %part
      %4: i32 = bit_or %3, %zero
      %5: f32 = bitcast %4
      ret %5
    }
  )");
}

TEST(FenceTemptingAlgebra, HidesZerosAndKeepsConstantsApart) {
  for (const std::string body :
       {"%r: f32 = fmul %a, f32 0.0", "%p: f32 = fmul %a, f32 3.0 \n %r: f32 = fmul %p, f32 5.0",
        "%p: f32 = fadd %a, f32 3.0 \n %r: f32 = fadd %p, %a"}) {
    EXPECT_THAT(testing::text_after(fence_tempting_algebra,
                                    "function @f(%a: f32) -> (f32) {\n" + body + "\n ret %r }"),
                ::testing::HasSubstr("opaque_zero"));
  }
}

TEST(FenceAllRoundings, SparesTheStepsOfAPolynomial) {
  const auto fence = [](ir::Module& module) { fence_all_roundings(module.functions[{0}]); };
  expect_rewrite(cleaned_after(fence), R"(
    function @f(%x: f32) -> (f32) {
      %0: f32 = mad %x, f32 3.0, f32 5.0
      %1: f32 = mad %0, %x, f32 7.0
      ret %1
    }
  )",
                 R"(
    function @f(%x: f32) -> (f32) {
      %0: f32 = mad %x, f32 3.0, f32 5.0
      %zero: i32 = opaque_zero
      %1: f32 = mad %0, %x, f32 7.0
      %2: i32 = bitcast %1
      %3: i32 = bit_or %2, %zero
      %4: f32 = bitcast %3
      ret %4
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
