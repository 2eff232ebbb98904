#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"
#include "targets/wasm/expand_operations.hpp"
#include "targets/wasm/name_constants.hpp"
#include "targets/wasm/narrow_offsets.hpp"
#include "targets/wasm/place_variables.hpp"
#include "targets/wasm/walk_rows.hpp"

namespace kiln::wasm {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;
using testing::with_arguments;

TEST(WalkRows, CallsTheOldEntryForEachPieceOfARow) {
  expect_rewrite(with_arguments(walk_rows, 0U), R"(
    entry function @row(%begin: i64, %end: i64, %y: i64, %z: i64, %data: ptr, %stack: ptr) { ret })",
                 R"(
    function @row(%begin: i64, %end: i64, %y: i64, %z: i64, %data: ptr, %stack: ptr) { ret }
    entry function @walk_rows(%from: f64, %to: f64, %data: ptr, %stack: ptr) {
      %begin: i64 = float_to_signed %from
      %end: i64 = float_to_signed %to
      %width: i64 = load %data [align 8]
      %second: ptr = offset %data, i64 8
      %height: i64 = load %second [align 8]
      %rows: i64 = udiv %begin, %width
      %all: i64 = sub %end, %begin
      %x0: i64 = urem %begin, %width
      %y0: i64 = urem %rows, %height
      %z0: i64 = udiv %rows, %height
      loop ^rows %all, %x0, %y0, %z0 (%left: i64, %x: i64, %y: i64, %z: i64) {
        %room: i64 = sub %width, %x
        %fits: bool = ult %left, %room
        %count: i64 = select %fits, %left, %room
        %stop: i64 = add %x, %count
        call @row %x, %stop, %y, %z, %data, %stack
        %is_last: bool = eq %left, %count
        if_else ^last %is_last { exit ^rows } { exit ^last }
        %rest: i64 = sub %left, %count
        %next_y: i64 = add %y, i64 1
        %in_layer: bool = ne %next_y, %height
        if_else ^layer %in_layer { repeat ^rows %rest, i64 0, %next_y, %z } { exit ^layer }
        %next_z: i64 = add %z, i64 1
        repeat ^rows %rest, i64 0, i64 0, %next_z
      }
      ret
    })");
}

TEST(PlaceVariables, ConstantsFollowTheArgumentsAndACallersFrameItsCallees) {
  const std::string variables = R"(
    variable @table constant size 4 align 4 bytes "0a0b0c0d"
    variable @inner local size 6 align 2
    variable @outer local size 8 align 8
    function @plain() { ret })";
  Layout layout;
  expect_rewrite([&](ir::Module& module) { layout = place_variables(module, 8); }, variables + R"(
    function @f() -> (ptr, ptr) {
      %table: ptr = address @table
      %inner: ptr = address @inner
      ret %table, %inner
    }
    entry function @k() -> (ptr) {
      %outer: ptr = address @outer
      call @plain
      %0: ptr, %1: ptr = call @f
      ret %outer
    })",
                 variables + R"(
    function @f(%data: ptr, %stack: ptr) -> (ptr, ptr) {
      %table: ptr = offset %data, i64 72
      ret %table, %stack
    }
    entry function @k(%data: ptr, %stack: ptr) -> (ptr) {
      %outer: ptr = offset %stack, i64 8
      call @plain
      %0: ptr, %1: ptr = call @f %data, %stack
      ret %outer
    })");
  EXPECT_EQ(layout.data, std::string(72, '\0') + "\x0a\x0b\x0c\x0d");
  EXPECT_EQ(layout.stack_bytes, 16U);
  EXPECT_EQ(layout.alignment, 8U);
}

TEST(NarrowOffsets, FollowsEachStepIn32Bits) {
  expect_rewrite(narrow_offsets, R"(
    function @f(%p: ptr, %i: i32) -> (ptr) {
      %wide: i64 = zext %i
      %bytes: i64 = mul %wide, i64 12
      %item: ptr = offset %p, %bytes
      ret %item
    })",
                 R"(
    function @f(%p: ptr, %i: i32) -> (ptr) {
      %wide: i64 = zext %i
      %bytes: i64 = mul %wide, i64 12
      %low: i32 = mul %i, i32 12
      %distance: i64 = sext %low
      %item: ptr = offset %p, %distance
      ret %item
    })");
}

TEST(NarrowOffsets, LeavesALowWordThatDependsOnAHighOne) {
  expect_unchanged(narrow_offsets, R"(
    function @f(%x: i64) -> (i32) {
      %shifted: i64 = lshr %x, i32 4
      %low: i32 = low_word %shifted
      ret %low
    })");
}

TEST(NameConstants, TakesVectorsInLoopsOtherThanZero) {
  expect_rewrite(name_constants, R"(
    function @f(%v: i32x4) {
      %outside: i32x4 = add %v, i32x4 3
      loop ^l {
        %0: i32x4 = add %v, i32x4 7
        %1: i32x4 = smax %v, i32x4 0
        %2: i32x4 = shl %v, i32 2
        exit ^l
      }
      ret
    })",
                 R"(
    function @f(%v: i32x4) {
      %sevens: i32x4 = broadcast i32 7
      %outside: i32x4 = add %v, i32x4 3
      loop ^l {
        %0: i32x4 = add %v, %sevens
        %1: i32x4 = smax %v, i32x4 0
        %2: i32x4 = shl %v, i32 2
        exit ^l
      }
      ret
    })");
}

TEST(ExpandOperations, BuildsWhatWebAssemblyLacks) {
  expect_rewrite(with_arguments(expand_operations, Target{}), R"(
    function @f(%a: i32, %b: i32, %x: f32, %p: ptr) -> (i32, f32, ptr) {
      %most: i32 = umax %a, %b
      %sum: f32 = mad %x, %x, %x
      %next: ptr = load %p [align 8]
      ret %most, %sum, %next
    })",
                 R"(
    function @f(%a: i32, %b: i32, %x: f32, %p: ptr) -> (i32, f32, ptr) {
      %less: bool = ult %a, %b
      %most: i32 = select %less, %b, %a
      %square: f32 = fmul %x, %x
      %sum: f32 = fadd %square, %x
      %bits: i64 = load %p [align 8]
      %next: ptr = bitcast %bits
      ret %most, %sum, %next
    })");
}

TEST(ExpandOperations, LeavesWhatItHas) {
  expect_unchanged(with_arguments(expand_operations, Target{}), R"(
    function @f(%v: i32x4, %a: i32, %x: f32) {
      %most: i32x4 = umax %v, %v
      %rotated: i32 = funnel_shl %a, %a, i32 3
      %signed: f32 = copysign %x, %x
      ret
    })");
}

TEST(ExpandHighProducts, LeavesOtherOperations) {
  expect_rewrite(with_arguments(expand_high_products, Target{}), R"(
    function @f(%a: i32, %b: i32) -> (i32) {
      %high: i32 = umul_high %a, %b
      %most: i32 = umax %high, %b
      ret %most
    })",
                 R"(
    function @f(%a: i32, %b: i32) -> (i32) {
      %left: i64 = zext %a
      %right: i64 = zext %b
      %product: i64 = mul %left, %right
      %shifted: i64 = lshr %product, i32 32
      %high: i32 = low_word %shifted
      %most: i32 = umax %high, %b
      ret %most
    })");
}

}  // namespace
}  // namespace kiln::wasm
