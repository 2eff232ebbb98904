#include "passes/lower/memory/atomics.hpp"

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

}  // namespace
}  // namespace kiln::passes
