// Passes compare handles to tell what lies outside a construct, so the validator checks their
// order.
#include <gmock/gmock.h>
#include "ir/text.hpp"
#include "ir/validate.hpp"
#include "support/bytes.hpp"

namespace kiln::ir {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

void expect_invalid(const Module& module, const char* problem) {
  EXPECT_THAT([&] { validate(module); }, ThrowsMessage<MalformedInput>(HasSubstr(problem)));
}

TEST(HandleOrder, ValuesAscendAlongARegion) {
  Module module = parse("entry function @f() { %0: i32 = lane\n %1: i32 = lane\n ret }");
  Region& body = module.functions[module.entry].body;
  std::swap(body[0], body[1]);
  expect_invalid(module, "its values' handles are out of order");
}

TEST(HandleOrder, AConstructComesBeforeItsContents) {
  Module module = parse("entry function @f() { fence\n block ^b { exit ^b } ret }");
  Function& function = module.functions[module.entry];
  Region& inner = function.instructions[function.body[1]].regions[0];
  inner.insert(inner.begin(), function.body[0]);
  function.body.erase(function.body.begin());
  expect_invalid(module, "its handle is below that of a construct around it");
}

TEST(HandleOrder, AValueFromOutsideALoopComesBeforeItsParameters) {
  Module module = parse(R"(
    entry function @f() {
      loop ^l i32 0 (%i: i32) { %hoisted: i32 = lane  exit ^l }
      ret
    })");
  Function& function = module.functions[module.entry];
  Region& inner = function.instructions[function.body[0]].regions[0];
  function.body.insert(function.body.begin(), inner[0]);
  inner.erase(inner.begin());
  expect_invalid(module, "its values' handles are out of order");
}

TEST(HandleOrder, AFunctionsParametersComeBeforeItsLoops) {
  Module module = parse("entry function @f() { loop ^l i32 0 (%i: i32) { exit ^l } ret }");
  module.functions[module.entry].add_parameter(Type::i32);
  expect_invalid(module, "its values' handles are out of order");
}

TEST(HandleOrder, TheSidesOfABranchMayComeInEitherOrder) {
  Module module = parse(R"(
    entry function @f(%c: bool) {
      if_else ^if %c { %0: i32 = lane  exit ^if } { %1: i32 = lane  exit ^if }
      ret
    })");
  Function& function = module.functions[module.entry];
  Instruction& branch = function.instructions[function.body[0]];
  std::swap(branch.regions[0], branch.regions[1]);
  EXPECT_NO_THROW(validate(module));
}

}  // namespace
}  // namespace kiln::ir
