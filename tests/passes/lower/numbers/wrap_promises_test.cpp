#include "passes/lower/numbers/wrap_promises.hpp"

#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;

TEST(RestrictWrapPromises, KeepsThemOnlyInAddresses) {
  expect_rewrite(restrict_wrap_promises, R"(
    function @f(%p: ptr, %i: i32) {
      %index: i32 = add %i, i32 1 [no_signed_wrap]
      %twice: i32 = mul %i, i32 2 [no_signed_wrap]
      %stored: i32 = add %twice, i32 1 [no_signed_wrap]
      %bytes: i64 = sext %index
      %element: ptr = offset %p, %bytes
      store %element, %stored [align 1]
      ret
    }
  )",
                 R"(
    function @f(%p: ptr, %i: i32) {
      %index: i32 = add %i, i32 1 [no_signed_wrap]
      %twice: i32 = mul %i, i32 2
      %stored: i32 = add %twice, i32 1
      %bytes: i64 = sext %index
      %element: ptr = offset %p, %bytes
      store %element, %stored [align 1]
      ret
    }
  )");
}

}  // namespace
}  // namespace kiln::passes
