#include "passes/lower/memory/split_accesses.hpp"

#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;

void split(ir::Module& module) { split_accesses(module, 16); }

TEST(SplitAccesses, LeavesAlignedAccesses) {
  expect_unchanged(split, R"(
    function @f(%p: ptr) {
      %a: f64, %b: f64 = load %p [align 16]
      store %p, i32 1 [align 2, width 2]
      ret
    }
  )");
}

TEST(SplitAccesses, CutsAVectorToItsAlignment) {
  expect_rewrite(split, R"(
    function @f(%p: ptr) {
      %a: f32, %b: f32, %c: f32 = load %p [align 16, read_only]
      store %p, %c, %b, %a, %a [align 8]
      ret
    }
  )",
                 R"(
    function @f(%p: ptr) {
      %a: f32, %b: f32 = load %p [align 16, read_only]
      %0: ptr = offset %p, i64 8
      %c: f32 = load %0 [align 8, read_only]
      store %p, %c, %b [align 8]
      %1: ptr = offset %p, i64 8
      store %1, %a, %a [align 8]
      ret
    }
  )");
}

TEST(SplitAccesses, AssemblesAnItemFromItsHalves) {
  expect_rewrite(split, R"(
    function @f(%p: ptr) -> (f64) {
      store %p, i32 258 [align 1, width 2]
      %x: f64 = load %p [align 4]
      ret %x
    }
  )",
                 R"(
    function @f(%p: ptr) -> (f64) {
      store %p, i32 258 [align 1, width 1]
      %byte: i32 = lshr i32 258, i32 8
      %0: ptr = offset %p, i64 1
      store %0, %byte [align 1, width 1]
      %1: i32 = load %p [align 4]
      %low: i64 = zext %1
      %2: ptr = offset %p, i64 4
      %3: i32 = load %2 [align 4]
      %4: i64 = zext %3
      %high: i64 = shl %4, i32 32
      %bits: i64 = bit_or %low, %high
      %x: f64 = bitcast %bits
      ret %x
    }
  )");
}

}  // namespace
}  // namespace kiln::passes
