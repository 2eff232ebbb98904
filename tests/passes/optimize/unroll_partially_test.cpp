#include "passes/optimize/unroll_partially.hpp"

#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;

TEST(UnrollPartially, KeepsEachIterationsTestAndValues) {
  expect_rewrite(unroll_partially, R"(
      function @f(%n: i32) -> (i32) {
        %r: i32 = loop ^all i32 1 (%i: i32) {
          %a: i32 = mul %i, i32 3
          %p: bool = ult %a, %n
          if_else ^x %p { repeat ^all %a } { exit ^x }
          exit ^all %i
        }
        ret %r
      })",
                 R"(
      function @f(%n: i32) -> (i32) {
        %r: i32 = loop ^all i32 1 (%i: i32) {
          %a: i32 = mul %i, i32 3
          %p: bool = ult %a, %n
          if_else ^w %p {
            %b: i32 = mul %a, i32 3
            %q: bool = ult %b, %n
            if_else ^x %q {
              %c: i32 = mul %b, i32 3
              %s: bool = ult %c, %n
              if_else ^y %s {
                %d: i32 = mul %c, i32 3
                %t: bool = ult %d, %n
                if_else ^z %t { repeat ^all %d } { exit ^z }
                exit ^all %c
              } { exit ^y }
              exit ^all %b
            } { exit ^x }
            exit ^all %a
          } { exit ^w }
          exit ^all %i
        }
        ret %r
      })");
}

TEST(UnrollPartially, LeavesALoopThatTouchesMemory) {
  expect_unchanged(unroll_partially, R"(
      function @f(%flag: ptr) {
        loop ^all {
          %v: i32 = load %flag [align 4]
          %p: bool = ult %v, i32 1
          if_else ^x %p { repeat ^all } { exit ^all }
          unreachable
        }
        ret
      })");
}

}  // namespace
}  // namespace kiln::passes
