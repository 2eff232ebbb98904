#include "passes/lower/reports/prints.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;
using testing::with_arguments;

TEST(LowerPrints, ReservesWordsAndFillsThemIfTheyFit) {
  expect_rewrite(with_arguments(lower_prints, 0U), R"(
    site #0 "%d" "a.cpp" 1
    function @show(%x: i64) {
      print #0 %x
      ret
    }
    entry function @k() {
      call @show i64 7
      ret
    })",
                 R"(
    variable @fault_record buffer size 0 align 8
    variable @arguments arguments size 64 align 8
    site #0 "%d" "a.cpp" 1
    function @show(%x: i64, %counts: ptr, %kernel: i32) {
      %start: i32 = atomic add %counts, i32 2 [align 4]
      block ^done {
        %fits: bool = ule %start, i32 262141
        if_else ^if %fits {
          %bytes: i64 = umul_wide %start, i32 8
          %base: ptr = offset %counts, %bytes
          %0: ptr = offset %base, i64 8
          store %0, i32 1 [align 4]
          %1: ptr = offset %base, i64 12
          store %1, %kernel [align 4]
          %2: ptr = offset %base, i64 16
          store %2, %x [align 8]
          exit ^done
        } { exit ^if }
        %lost: ptr = offset %counts, i64 4
        %3: i32 = atomic add %lost, i32 1 [align 4]
        %4: i32 = atomic umin %counts, i32 262143 [align 4]
        exit ^done
      }
      ret
    }
    entry function @k() {
      %0: ptr = address @arguments
      %1: ptr = offset %0, i64 48
      %bits: i64 = load %1 [align 8]
      %pointer: ptr = bitcast %bits
      %record: ptr = within @fault_record %pointer [align 8]
      %counts: ptr = offset %record, i64 48
      %2: ptr = address @arguments
      %3: ptr = offset %2, i64 56
      %kernel: i32 = load %3 [align 4]
      call @show i64 7, %counts, %kernel
      ret
    })");
}

TEST(LowerPrints, LeavesAKernelThatDoesNotPrint) {
  expect_unchanged(with_arguments(lower_prints, 0U), R"(
    entry function @k() { ret })");
}

}  // namespace
}  // namespace kiln::passes
