// The passes for barriers and fences, as they order accesses to memory.
#include "passes/lower/memory/barrier_spaces.hpp"
#include "passes/lower/memory/fences.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using testing::cleaned_after;
using testing::expect_rewrite;
using testing::expect_unchanged;

TEST(NarrowBarriers, OnlyOneBetweenAccessesToAWrittenBufferOrdersBuffers) {
  const auto kernel = [](const std::string& space) {
    return R"(
      variable @in buffer size 0 align 4
      variable @out buffer size 0 align 4
      entry function @k() {
        %in: ptr = address @in [buffer]
        %out: ptr = address @out [buffer]
        %x: i32 = load %in [align 4, buffer]
        barrier )" +
           space + R"(
        store %out, %x [align 4, buffer]
        barrier
        %y: i32 = load %out [align 4, buffer]
        barrier )" +
           space + R"(
        %z: i32 = load %in [align 4, buffer]
        ret
      })";
  };
  expect_rewrite(narrow_barriers, kernel(""), kernel("[shared]"));
}

TEST(NarrowBarriers, OneInEachIterationOfALoopIsEnough) {
  const auto kernel = [](const std::string& space) {
    return R"(
      variable @out buffer size 0 align 4
      entry function @k() {
        %out: ptr = address @out [buffer]
        loop ^iteration {
          barrier
          barrier )" +
           space + R"(
          %old: i32 = load %out [align 4, buffer]
          %again: bool = ne %old, i32 0
          if_else ^stores %again { store %out, i32 1 [align 4, buffer]
            exit ^stores } { exit ^stores }
          barrier
          store %out, %old [align 4, buffer]
          repeat ^iteration
        }
        ret
      })";
  };
  expect_rewrite(narrow_barriers, kernel(""), kernel("[shared]"));
}

TEST(LowerFences, BranchesOnTheResultsOfEarlierAccesses) {
  expect_rewrite(cleaned_after(lower_fences), R"(
    variable @flag shared size 4 align 4
    entry function @k() {
      %start: ptr = address @flag [shared]
      %flag: ptr = word %start, i32 0
      store %flag, i32 1 [align 4, shared]
      fence [release]
      ret
    })",
                 R"(
    variable @flag shared size 4 align 4
    variable @results local size 4 align 4
    entry function @k() {
      %start: ptr = address @flag [shared]
      %flag: ptr = word %start, i32 0
      %old: i32 = atomic exchange %flag, i32 1 [align 4, shared]
      %local: ptr = address @results [local]
      %results: ptr = word %local, i32 0
      %before: i32 = load %results [align 4, local]
      %after: i32 = bit_or %before, %old
      store %results, %after [align 4, local]
      %all: i32 = load %results [align 4, local]
      %opaque: i32 = opaque_zero
      %zero: i32 = bit_and %all, %opaque
      %never: bool = ne %zero, i32 0
      if_else ^if %never {
        %unused: i32 = atomic bit_xor %flag, %zero [align 4, shared]
        exit ^if
      } { exit ^if }
      ret
    })");
}

TEST(LowerFences, LeavesAKernelThatOrdersNothing) {
  expect_unchanged(lower_fences, R"(
    variable @count shared size 4 align 4
    entry function @k() {
      %start: ptr = address @count [shared]
      %count: ptr = word %start, i32 0
      %old: i32 = atomic add %count, i32 1 [align 4, shared]
      barrier
      ret
    })");
}

}  // namespace
}  // namespace kiln::passes
