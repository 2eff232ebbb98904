#include "builtins/link.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::builtins {
namespace {

using testing::cleaned_after;
using testing::expect_rewrite;
using testing::expect_unchanged;
using testing::with_arguments;

TEST(LinkBuiltins, LeavesAModuleThatDeclaresNothing) {
  expect_unchanged(with_arguments(link_builtins, Options{}), R"(
    entry function @k() { ret })");
}

TEST(LinkBuiltins, GivesADeclarationItsBody) {
  expect_rewrite(cleaned_after(with_arguments(link_builtins, Options{})), R"(
    function @fdimf(%a: f32, %b: f32) -> (f32)
    entry function @k(%x: f32) -> (f32) {
      %r: f32 = call @fdimf %x, %x
      ret %r
    })",
                 R"(
    function @fdimf(%a: f32, %b: f32) -> (f32) {
      %is_not_more: bool = fle %a, %b
      %difference: f32 = fsub %a, %b
      %r: f32 = select %is_not_more, f32 0, %difference
      ret %r
    }
    entry function @k(%x: f32) -> (f32) {
      %r: f32 = call @fdimf %x, %x
      ret %r
    })");
}

}  // namespace
}  // namespace kiln::builtins
