#include "passes/lower/memory/tagged_pointers.hpp"

#include "passes/optimize/optimize.hpp"
#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;

void lower(ir::Module& module) {
  lower_to_tagged_pointers(module);
  testing::run_passes(clean_up, module);
}

TEST(TaggedPointers, APointerWithOneRootIsAPlainOffset) {
  expect_rewrite(lower, R"(
    variable @arguments arguments size 8 align 8
    variable @data buffer size 0 align 4
    entry function @k() {
      %arguments: ptr = address @arguments
      %view: ptr = load %arguments [align 8]
      %data: ptr = within @data %view [align 4]
      %element: ptr = offset %data, i64 4
      store %element, i32 1 [align 4]
      ret
    }
  )",
                 R"(
    variable @arguments arguments size 8 align 8 view 0 @data align 1
    variable @data buffer size 0 align 4
    entry function @k() {
      %arguments: ptr = address @arguments [arguments]
      %view: i64 = load %arguments [align 8, arguments]
      %offset: i64 = bit_and %view, i64 1099511627775
      %data: ptr = address @data [buffer]
      %first: ptr = offset %data, %offset
      %element: ptr = offset %first, i64 4
      store %element, i32 1 [align 4, buffer]
      ret
    }
  )");
}

TEST(TaggedPointers, TheTagChoosesAmongTheWritableRoots) {
  expect_rewrite(lower, R"(
    variable @own local size 4 align 4
    variable @common shared size 4 align 4
    variable @table constant size 4 align 4 bytes "01000000"
    function @set(%p: ptr) {
      store %p, i32 1 [align 4]
      ret
    }
    entry function @k() {
      %own: ptr = address @own
      %common: ptr = address @common
      %table: ptr = address @table
      call @set %own
      call @set %common
      call @set %table
      ret
    }
  )",
                 R"(
    variable @own local size 4 align 4
    variable @common shared size 4 align 4
    function @set(%p: i64) {
      %start: i64 = bit_and %p, i64 -1099511627776
      %is_own: bool = eq %start, i64 1099511627776
      if_else ^done %is_own {
        %in_own: i64 = add %p, i64 -1099511627776
        %own: ptr = address @own [local]
        %0: ptr = offset %own, %in_own
        store %0, i32 1 [align 4, local]
        exit ^done
      } {
        %in_common: i64 = add %p, i64 -2199023255552
        %common: ptr = address @common [shared]
        %1: ptr = offset %common, %in_common
        store %1, i32 1 [align 4, shared]
        exit ^done
      }
      ret
    }
    entry function @k() {
      call @set i64 1099511627776
      call @set i64 2199023255552
      call @set i64 3298534883328
      ret
    }
  )");
}

}  // namespace
}  // namespace kiln::passes
