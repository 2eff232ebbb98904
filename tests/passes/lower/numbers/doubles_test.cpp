#include "passes/lower/numbers/doubles.hpp"
#include "passes/lower/numbers/helper_calls.hpp"
#include "passes/lower/numbers/narrow_doubles.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using testing::cleaned_after;
using testing::expect_rewrite;
using testing::with_arguments;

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

TEST(CallHelpers, CanKeepToSomeFunctions) {
  const auto lower = [](ir::Module& module) {
    const Helper quotient[] = {{ir::Op::udiv, ir::Type::i64, ir::Type::i64, "quotient"}};
    const ir::FunctionId chosen[] = {module.find_function("chosen")};
    call_helpers_in(module, chosen, quotient);
  };
  expect_rewrite(lower, R"(
    function @chosen(%x: i64) { %q: i64 = udiv %x, %x  ret }
    function @other(%x: i64) { %q: i64 = udiv %x, %x  ret })",
                 R"(
    function @chosen(%x: i64) { %q: i64 = call @quotient %x, %x  ret }
    function @other(%x: i64) { %q: i64 = udiv %x, %x  ret }
    function @quotient(%a: i64, %b: i64) -> (i64))");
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

TEST(NarrowDoubles, CallABuiltinForEachOperationOnPairs) {
  expect_rewrite(cleaned_after(with_arguments(narrow_doubles_to_pairs, ir::Module{})), R"(
    entry function @f(%x: f64) -> (f64) {
      %scaled: f64 = fmul %x, f64 16777217
      ret %scaled
    })",
                 R"(
    entry function @f(%x: f64) -> (f64) {
      %bits: i64 = bitcast %x
      %high: f32, %low: f32 = call @kiln_pair_from_bits %bits
      %0: f32, %1: f32 = call @kiln_pair_fmul %high, %low, f32 16777216, f32 1
      %joined: i64 = call @kiln_pair_to_bits %0, %1
      %scaled: f64 = bitcast %joined
      ret %scaled
    }
    function @kiln_pair_from_bits(%bits: i64) -> (f32, f32)
    function @kiln_pair_fmul(%0: f32, %1: f32, %2: f32, %3: f32) -> (f32, f32)
    function @kiln_pair_to_bits(%high: f32, %low: f32) -> (i64))");
}

}  // namespace
}  // namespace kiln::passes
