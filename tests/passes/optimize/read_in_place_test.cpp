#include "passes/optimize/read_in_place.hpp"

#include "support/format.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using namespace kiln::testing;

std::string with_copy(std::string_view more) {
  return format(R"(
    variable @arguments arguments size 1028 align 4
    variable @table local size 1024 align 8
    entry function @k(%at: i64) -> (i64) {{
      %arguments: ptr = address @arguments
      %original: ptr = offset %arguments, i64 4
      %table: ptr = address @table
      %same: ptr = call @memcpy %table, %original, i64 1024
      %entry: ptr = offset %table, %at
      %value: i64 = load %entry [align 8]
      {}
      ret %value
    }}
    function @memcpy(%to: ptr, %from: ptr, %size: i64) -> (ptr))",
                more);
}

TEST(ReadArgumentsInPlace, RemovesACopyThatIsOnlyRead) {
  expect_rewrite(cleaned_after(read_arguments_in_place), with_copy(""), R"(
    variable @arguments arguments size 1028 align 4
    entry function @k(%at: i64) -> (i64) {
      %arguments: ptr = address @arguments
      %original: ptr = offset %arguments, i64 4
      %entry: ptr = offset %original, %at
      %value: i64 = load %entry [align 4]
      ret %value
    })");
}

TEST(ReadArgumentsInPlace, KeepsOneThatIsWrittenOrToldFromTheOriginal) {
  expect_unchanged(read_arguments_in_place, with_copy("store %entry, i32 1 [align 4]"));
  expect_unchanged(read_arguments_in_place, with_copy("%is: bool = eq %entry, %original"));
}

}  // namespace
}  // namespace kiln::passes
