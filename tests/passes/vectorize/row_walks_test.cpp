// Loops in which each lane walks a row, and the tiles that their batches become.
#include "passes/vectorize/row_walks.hpp"

#include <gmock/gmock.h>

#include "passes/vectorize/widen.hpp"
#include "support/format.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using ::testing::AllOf;
using testing::cleaned_after;
using testing::expect_rewrite;
using testing::expect_unchanged;
using ::testing::HasSubstr;
using ::testing::Not;

void batch(ir::Module& module) { batch_row_walks(module, LaneDivergence(module, 2), 2); }
void widen(ir::Module& module) { widen_to_lanes(module, LaneDivergence(module, 2), 2); }

/// A loop whose `body` has the lane's next word as %item, and runs up to %end, which `bound` sets.
std::string walk(std::string_view body, std::string_view bound = "add %bytes, i64 0") {
  return format(R"(
      entry function @k(%p: ptr, %bytes: i64) {{
        %lane: i32 = lane
        %wide: i64 = sext %lane
        %start: i64 = mul %wide, %bytes
        %row: ptr = offset %p, %start
        %end: i64 = {}
        loop ^l i64 0 (%at: i64) {{
          %item: ptr = offset %row, %at
          {}
          %next: i64 = add %at, i64 4
          %is_done: bool = eq %next, %end
          if_else ^done %is_done {{ exit ^l }} {{ exit ^done }}
          repeat ^l %next
        }}
        ret
      }})",
                bound, body);
}

constexpr const char* update = R"(
    %x: f32 = load %item [align 4]
    %y: f32 = fmul %x, %x
    store %item, %y [align 4])";

TEST(BatchRowWalks, MovesABatchsItemsInOneAccess) {
  expect_rewrite(cleaned_after(batch), walk(update), R"(
      entry function @k(%p: ptr, %bytes: i64) {
        %lane: i32 = lane
        %wide: i64 = sext %lane
        %start: i64 = mul %wide, %bytes
        %row: ptr = offset %p, %start
        block ^whole {
          %rest: i64 = block ^batched {
            %beyond_first: i64 = add %bytes, i64 -4
            %is_single: bool = ule %beyond_first, i64 0
            if_else ^single %is_single { exit ^batched i64 0 } { exit ^single }
            %after: i64 = loop ^batches i64 0, i64 0 (%first: i64, %done: i64) {
              %second: i64 = add %first, i64 4
              %left: i64 = sub %bytes, %second
              %is_short: bool = ule %left, i64 0
              if_else ^short %is_short { exit ^batches %first } { exit ^short }
              %walked: i64 = shl %done, i32 2
              %items: ptr = offset %row, %walked
              %x0: f32, %x1: f32 = load %items [align 4]
              %y0: f32 = fmul %x0, %x0
              %y1: f32 = fmul %x1, %x1
              %third: i64 = add %first, i64 8
              %is_last: bool = eq %third, %bytes
              store %items, %y0, %y1 [align 4]
              %more: i64 = add %done, i64 2
              if_else ^last %is_last { exit ^whole } { exit ^last }
              repeat ^batches %third, %more
            }
            exit ^batched %after
          }
          loop ^l %rest [keep_rolled] (%at: i64) {
            %item: ptr = offset %row, %at
            %x: f32 = load %item [align 4]
            %y: f32 = fmul %x, %x
            store %item, %y [align 4]
            %next: i64 = add %at, i64 4
            %is_done: bool = eq %next, %bytes
            if_else ^done %is_done { exit ^l } { exit ^done }
            repeat ^l %next
          }
          exit ^whole
        }
        ret
      })");
}

/// The text after batching a loop that stores to the byte of the lane's row that `index` gives.
std::string batched_with(std::string_view index) {
  return testing::text_after(cleaned_after(batch), format(R"(
      entry function @k(%p: ptr, %first: i32, %end: i32) {{
        %lane: i32 = lane
        %start: i32 = shl %lane, i32 10
        loop ^l %first (%at: i32) {{
          {}
          %item: ptr = offset %p, %wide
          store %item, f32 1 [align 4]
          %next: i32 = add %at, i32 4 [no_signed_wrap]
          %is_done: bool = eq %next, %end
          if_else ^done %is_done {{ exit ^l }} {{ exit ^done }}
          repeat ^l %next
        }}
        ret
      }})",
                                                          index));
}

TEST(BatchRowWalks, TestsOnlyTheStepsThatItCannotProve) {
  const auto is_batched = HasSubstr("f32 1, f32 1");
  const auto tests_wrapping = HasSubstr("i32 2147483647");
  EXPECT_THAT(batched_with("%i: i32 = add %start, %at [no_signed_wrap]  %wide: i64 = sext %i"),
              AllOf(is_batched, Not(tests_wrapping)));
  EXPECT_THAT(batched_with("%i: i32 = add %start, %at  %wide: i64 = sext %i"),
              AllOf(is_batched, tests_wrapping));
  EXPECT_THAT(batched_with("%i: i32 = add %start, %at [no_signed_wrap]  %wide: i64 = zext %i"),
              AllOf(is_batched, tests_wrapping));
  EXPECT_THAT(batched_with("%i: i32 = bit_or %start, %at  %wide: i64 = sext %i"),
              AllOf(is_batched, HasSubstr("i32 1023"), HasSubstr("ballot"), Not(tests_wrapping)));
}

TEST(BatchRowWalks, LeavesAnItemThatAnotherIterationUses) {
  expect_unchanged(batch, walk(R"(
      %x: f32 = load %item [align 4]
      %following: ptr = offset %item, i64 4
      store %following, %x [align 4])"));
}

TEST(BatchRowWalks, LeavesAWalkThatSkipsItems) {
  expect_unchanged(batch, walk(R"(
      %every_other: ptr = offset %item, %at
      store %every_other, f32 1 [align 4])"));
}

TEST(BatchRowWalks, LeavesARowThatTheLanesShare) {
  expect_unchanged(batch, walk(R"(
      %shared: ptr = offset %p, %at
      store %shared, f32 1 [align 4])"));
}

TEST(BatchRowWalks, LeavesRowsWhoseLengthsAreLoaded) {
  expect_unchanged(batch, walk(update, "load %row [align 8]"));
}

TEST(Tiles, AreRowsAndATransposition) {
  expect_rewrite(cleaned_after(widen), R"(
      entry function @k(%p: ptr, %out: ptr) {
        %lane: i32 = lane
        %wide: i64 = sext %lane
        %start: i64 = shl %wide, i32 10
        %row: ptr = offset %p, %start
        %a: f32, %b: f32 = load %row [align 4]
        %sum: f32 = fadd %a, %b
        %bytes: i64 = shl %wide, i32 2
        %own: ptr = offset %out, %bytes
        store %own, %sum [align 4]
        ret
      })",
                 R"(
      entry function @k(%p: ptr, %out: ptr) {
        %upper: f32x2 = load_lanes %p, boolx2 true [align 4]
        %second_row: ptr = offset %p, i64 1024
        %lower: f32x2 = load_lanes %second_row, boolx2 true [align 4]
        %lanes: i32x2 = lane_numbers
        %across: i32x2 = bit_xor %lanes, i32x2 1
        %bit: i32x2 = bit_and %lanes, i32x2 1
        %is_right: boolx2 = eq %bit, i32x2 1
        %lower_swapped: f32x2 = permute %lower, %across
        %a: f32x2 = select %is_right, %lower_swapped, %upper
        %upper_swapped: f32x2 = permute %upper, %across
        %b: f32x2 = select %is_right, %lower, %upper_swapped
        %sum: f32x2 = fadd %a, %b
        store_lanes %out, boolx2 true, %sum [align 4]
        ret
      })");
}

}  // namespace
}  // namespace kiln::passes
