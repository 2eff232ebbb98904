#include "builtins/subset.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "builtins/link.hpp"
#include "ir/text.hpp"
#include "ir/validate.hpp"
#include "support/format.hpp"

namespace kiln::builtins {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr std::string_view whole_library = R"(
    variable @unused constant size 4 align 4 bytes "00000000"
    variable @table constant size 4 align 4 bytes "01000000"
    function @other(%x: i64) -> (i64) {
      %p: ptr = address @unused
      ret %x
    }
    function @look_up() -> (i32) {
      %p: ptr = address @table
      %n: i32 = load %p [align 4]
      ret %n
    }
    function @ratio(%x: i64) -> (i64) {
      %n: i32 = call @look_up
      %q: i64 = udiv i64 1000, %x
      ret %q
    }
    function @ratio_gpu(%x: i64) -> (i64) { ret %x }
    function @kiln_udiv(%a: i64, %b: i64) -> (i64) { ret %a }
    function @kiln_srem(%a: i64, %b: i64) -> (i64) { ret %a })";

ir::Module kernel_with(std::string_view declaration, std::string_view operation) {
  return ir::parse(format("{}\nentry function @k(%x: i64) -> (i64) {{\n%y: i64 = {}\nret %y\n}}",
                          declaration, operation));
}

std::vector<std::string> names_kept_for(const ir::Module& kernel) {
  const ir::Module subset = subset_for({&kernel, 1}, ir::parse(whole_library));
  ir::validate(subset);
  std::vector<std::string> names;
  for (const ir::Variable& variable : subset.variables) names.push_back(variable.name);
  for (const ir::Function& function : subset.functions) names.push_back(function.name);
  return names;
}

TEST(BuiltinSubset, IsEmptyForAKernelThatNeedsNone) {
  EXPECT_THAT(names_kept_for(kernel_with("", "add %x, %x")), IsEmpty());
}

TEST(BuiltinSubset, HasTheHelpersOfAKernelsOperations) {
  EXPECT_THAT(names_kept_for(kernel_with("", "srem i64 9, %x")), ElementsAre("kiln_srem"));
}

TEST(BuiltinSubset, HasEachFormOfABuiltinAndAllThatTheyNeed) {
  ir::Module kernel = kernel_with("function @ratio(%x: i64) -> (i64)", "call @ratio %x");
  EXPECT_THAT(names_kept_for(kernel),
              ElementsAre("table", "look_up", "ratio", "ratio_gpu", "kiln_udiv"));

  ir::Module from_whole = kernel;
  link_from(from_whole, ir::parse(whole_library), {});
  link_from(kernel, subset_for({&kernel, 1}, ir::parse(whole_library)), {});
  EXPECT_EQ(ir::print(kernel), ir::print(from_whole));
}

}  // namespace
}  // namespace kiln::builtins
