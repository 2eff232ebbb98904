#include "passes/lower/tiles/assembly.hpp"

#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using namespace kiln::testing;

TEST(LowerAssembly, PassesItsItemsInRegisters) {
  expect_rewrite(lower_assembly, R"(
      site #0 "op {#0}, #1;" "a.cpp" 1
      function @f(%items: ptr, %x: i32) {
        assembly #0 %items, i32 2, i32 8, i32 1, %x
        ret
      })",
                 R"(
      site #0 "op {#0}, #1;" "a.cpp" 1
      function @f(%items: ptr, %x: i32) {
        %a: f64 = load %items [align 8]
        %second: ptr = offset %items, i64 8
        %b: f64 = load %second [align 8]
        %c: f64, %d: f64 = ptx #0 %a, %b, %x
        store %items, %c [align 8]
        store %second, %d [align 8]
        ret
      })");
}

}  // namespace
}  // namespace kiln::passes
