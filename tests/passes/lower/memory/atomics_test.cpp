#include "passes/lower/memory/atomics.hpp"

#include "passes/lower/memory/wide_atomics.hpp"
#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;

void expand(ir::Module& module) { expand_atomics(module, {}); }

TEST(ExpandAtomics, LeavesThoseThatGpusHave) {
  expect_unchanged(expand, R"(
    function @f(%p: ptr) {
      %0: f32 = atomic fadd %p, f32 1 [align 4, buffer]
      %1: i32 = compare_exchange %p, i32 1, i32 2 [align 4, shared]
      ret
    }
  )");
}

TEST(ExpandAtomics, MakesLocalOnesPlain) {
  expect_rewrite(expand, R"(
    function @f(%p: ptr) -> (i32) {
      %old: i32 = atomic umax %p, i32 3 [align 4, local, sequential]
      ret %old
    }
  )",
                 R"(
    function @f(%p: ptr) -> (i32) {
      %old: i32 = load %p [align 4, local]
      %new: i32 = umax %old, i32 3
      store %p, %new [align 4, local]
      ret %old
    }
  )");
}

TEST(ExpandAtomics, RetriesAFloatMinimum) {
  expect_rewrite(expand, R"(
    function @f(%p: ptr) -> (f32) {
      %old: f32 = atomic fmin %p, f32 3 [align 4, release]
      ret %old
    }
  )",
                 R"(
    function @f(%p: ptr) -> (f32) {
      %first: i32 = atomic read %p, i32 0 [align 4]
      %result: f32 = loop ^retry %first (%expected: i32) {
        %old: f32 = bitcast %expected
        %new: f32 = fmin %old, f32 3
        %desired: i32 = bitcast %new
        %found: i32 = compare_exchange %p, %expected, %desired [align 4, release]
        %lost: bool = ne %found, %expected
        if_else ^lost %lost { repeat ^retry %found } { exit ^lost }
        exit ^retry %old
      }
      ret %result
    }
  )");
}

TEST(GuardFlushingAdds, RetriesATinyOperand) {
  expect_rewrite(guard_flushing_adds, R"(
    function @f(%p: ptr, %x: f32) -> (f32) {
      %old: f32 = atomic fadd %p, %x [align 4, buffer, release]
      ret %old
    })",
                 R"(
    function @f(%p: ptr, %x: f32) -> (f32) {
      %size: f32 = fabs %x
      %is_tiny: bool = flt %size, f32 0x0d800000  // 2^-100
      %result: f32 = block ^done {
        if_else ^tiny %is_tiny {
          %first: i32 = atomic read %p, i32 0 [align 4, buffer]
          %retried: f32 = loop ^retry %first (%expected: i32) {
            %old: f32 = bitcast %expected
            %new: f32 = fadd %old, %x
            %desired: i32 = bitcast %new
            %found: i32 = compare_exchange %p, %expected, %desired [align 4, buffer, release]
            %lost: bool = ne %found, %expected
            if_else ^lost %lost { repeat ^retry %found } { exit ^lost }
            exit ^retry %old
          }
          exit ^done %retried
        } { exit ^tiny }
        %native: f32 = atomic fadd %p, %x [align 4, buffer, release]
        exit ^done %native
      }
      ret %result
    })");
}

TEST(GuardFlushingAdds, LeavesSharedMemoryAndDoubles) {
  expect_unchanged(guard_flushing_adds, R"(
    function @f(%p: ptr, %x: f32, %y: f64) {
      %0: f32 = atomic fadd %p, %x [align 4, shared]
      %1: f64 = atomic fadd %p, %y [align 8, buffer]
      ret
    })");
}

TEST(GuardLocalAtomics, AsksWhereAGenericPointerLeads) {
  expect_rewrite(guard_local_atomics, R"(
    function @f(%p: ptr) -> (i32) {
      %old: i32 = compare_exchange %p, i32 1, i32 2 [align 4, sequential]
      ret %old
    })",
                 R"(
    function @f(%p: ptr) -> (i32) {
      %is_local: bool = is_local %p
      %old: i32 = if_else ^if %is_local {
        %loaded: i32 = load %p [align 4]
        %matches: bool = eq %loaded, i32 1
        %new: i32 = select %matches, i32 2, %loaded
        store %p, %new [align 4]
        exit ^if %loaded
      } {
        %found: i32 = compare_exchange %p, i32 1, i32 2 [align 4, sequential]
        exit ^if %found
      }
      ret %old
    })");
}

TEST(GuardLocalAtomics, AReadStoresNothing) {
  expect_rewrite(guard_local_atomics, R"(
    function @f(%p: ptr) -> (i64) {
      %old: i64 = atomic read %p, i64 0 [align 8]
      ret %old
    })",
                 R"(
    function @f(%p: ptr) -> (i64) {
      %is_local: bool = is_local %p
      %old: i64 = if_else ^if %is_local {
        %loaded: i64 = load %p [align 8]
        exit ^if %loaded
      } {
        %found: i64 = atomic read %p, i64 0 [align 8]
        exit ^if %found
      }
      ret %old
    })");
}

TEST(GuardLocalAtomics, LeavesOneWhoseSpaceIsKnown) {
  expect_unchanged(guard_local_atomics, R"(
    function @f(%p: ptr) {
      %0: i32 = atomic add %p, i32 1 [align 4, buffer]
      %1: i32 = atomic add %p, i32 1 [align 4, shared]
      ret
    })");
}

TEST(RetryWeakExchanges, RepeatsOnlyAFailureThatFoundWhatWasExpected) {
  expect_rewrite(retry_weak_exchanges, R"(
    function @f(%p: ptr) -> (i32) {
      %other: i32 = atomic exchange %p, i32 1 [align 4, buffer]
      %old: i32 = compare_exchange %p, i32 1, i32 2 [align 4, buffer]
      ret %old
    })",
                 R"(
    function @f(%p: ptr) -> (i32) {
      %other: i32 = atomic exchange %p, i32 1 [align 4, buffer]
      %old: i32 = loop ^retry {
        %found: i32, %succeeded: bool = try_exchange %p, i32 1, i32 2 [align 4, buffer]
        %differs: bool = ne %found, i32 1
        %is_done: bool = bit_or %succeeded, %differs
        if_else ^if %is_done { exit ^retry %found } { exit ^if }
        repeat ^retry
      }
      ret %old
    })");
}

TEST(WideAtomics, TheThreadThatWrapsTheLowHalfCarries) {
  expect_rewrite(split_wide_atomics, R"(
    function @f(%p: ptr, %x: i64) {
      %unused: i64 = atomic add %p, %x [align 8]
      ret
    })",
                 R"(
    function @f(%p: ptr, %x: i64) {
      %low: i32 = low_word %x
      %shifted: i64 = lshr %x, i32 32
      %high: i32 = low_word %shifted
      %old: i32 = atomic add %p, %low [align 4]
      %sum: i32 = add %old, %low
      %wraps: bool = ult %sum, %low
      %carry: i32 = select %wraps, i32 1, i32 0
      %rest: i32 = add %high, %carry
      %has_rest: bool = ne %rest, i32 0
      if_else ^if %has_rest {
        %upper: ptr = offset %p, i64 4
        %unused: i32 = atomic add %upper, %rest [align 4]
        exit ^if
      } { exit ^if }
      ret
    })");
}

TEST(WideAtomics, OneWhoseResultIsUsedStays) {
  expect_unchanged(split_wide_atomics, R"(
    function @f(%p: ptr) -> (i64) {
      %old: i64 = atomic add %p, i64 1 [align 8]
      %least: i64 = atomic umin %p, i64 1 [align 8]
      ret %old
    })");
}

}  // namespace
}  // namespace kiln::passes
