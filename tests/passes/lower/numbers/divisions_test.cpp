#include "passes/lower/numbers/divisions.hpp"
#include "ir/interpret.hpp"
#include "support/format.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;
using testing::with_arguments;

TEST(GuardDivisions, DividesByOneInPlaceOfZero) {
  expect_rewrite(with_arguments(guard_divisions, false), R"(
    function @f(%a: i32, %b: i32) -> (i32) {
      %r: i32 = urem %a, %b
      ret %r
    })",
                 R"(
    function @f(%a: i32, %b: i32) -> (i32) {
      %is_unsafe: bool = eq %b, i32 0
      %divisor: i32 = select %is_unsafe, i32 1, %b
      %r: i32 = urem %a, %divisor
      ret %r
    })");
}

TEST(GuardDivisions, NegatesForMinusOneAndTestsTheFrozenDivisor) {
  expect_rewrite(with_arguments(guard_divisions, true), R"(
    function @f(%a: i64, %b: i64) -> (i64) {
      %q: i64 = sdiv %a, %b
      ret %q
    })",
                 R"(
    function @f(%a: i64, %b: i64) -> (i64) {
      %frozen: i64 = freeze %b
      %above: i64 = add %frozen, i64 1
      %is_unsafe: bool = ule %above, i64 1
      %negated: i64 = sub i64 0, %a
      %dividend: i64 = select %is_unsafe, %negated, %a
      %divisor: i64 = select %is_unsafe, i64 1, %frozen
      %q: i64 = sdiv %dividend, %divisor
      ret %q
    })");
}

TEST(GuardDivisions, GuardsEachLane) {
  expect_rewrite(with_arguments(guard_divisions, true), R"(
    function @f(%a: i32x4, %b: i32x4) -> (i32x4) {
      %q: i32x4 = udiv %a, %b
      ret %q
    })",
                 R"(
    function @f(%a: i32x4, %b: i32x4) -> (i32x4) {
      %frozen: i32x4 = freeze %b
      %is_unsafe: boolx4 = eq %frozen, i32x4 0
      %divisor: i32x4 = select %is_unsafe, i32x4 1, %frozen
      %q: i32x4 = udiv %a, %divisor
      ret %q
    })");
}

TEST(GuardDivisions, LeavesAPositiveConstantAndFloats) {
  expect_unchanged(with_arguments(guard_divisions, true), R"(
    function @f(%a: i32, %v: i32x4, %x: f32) {
      %0: i32 = sdiv %a, i32 7
      %1: i32x4 = urem %v, i32x4 3
      %2: f32 = fdiv %x, %x
      ret
    })");
}

TEST(GuardDivisions, KeepsTheResultsNextToTheUnsafeDivisors) {
  for (const int divisor : {INT32_MIN, -2, -1, 1, 2, INT32_MAX}) {
    ir::Module module = ir::parse(format(R"(
      entry function @f(%a: i32) -> (i32, i32) {{
        %q: i32 = sdiv %a, i32 {0}
        %r: i32 = srem %a, i32 {0}
        ret %q, %r
      }})",
                                         divisor));
    guard_divisions(module, false);
    for (const int dividend : {-INT32_MAX, -7, 0, 7, INT32_MAX}) {
      const auto results = ir::Interpreter(module).call(
          module.entry, {{ir::Type::i32, static_cast<std::uint32_t>(dividend)}});
      EXPECT_EQ(results[0].as_signed(), dividend / divisor);
      EXPECT_EQ(results[1].as_signed(), dividend % divisor);
    }
  }
}

}  // namespace
}  // namespace kiln::passes
