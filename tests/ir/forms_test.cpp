// The text and binary forms, and what they and the validator refuse.
#include <gmock/gmock.h>

#include "ir/binary.hpp"
#include "ir/text.hpp"
#include "support/bytes.hpp"
#include "support/format.hpp"

namespace kiln::ir {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr std::string_view every_feature =
    R"(variable @table constant size 8 align 8 bytes "0100000000000000" pointer 0 @"odd name"
variable @"odd name" constant size 2 align 1 bytes "ff00"
variable @arguments arguments size 16 align 8 known 8 "2a00" view 0 @data align 16
variable @data buffer size 0 align 1
variable @tile shared size 64 align 4
site #0 "index {0} is \22odd\22" "app.cpp" 12
function @sinf(%0: f32) -> (f32)
noinline function @pair(%0: ptr) -> (i32, i32) {
  %1: i32, %2: i32 = load %0 [align 8, read_only]
  ret %1, %2
}
entry function @main() {
  %0: ptr = address @arguments
  %1: ptr = load %0 [align 8]
  %2: ptr = within @data %1 [align 16]
  %3: i32, %4: i32 = call @pair %2
  %5: ptr = address @tile [shared]
  %6: i32 = atomic umax %5, i32 -1 [align 4, shared, acquire, group]
  store %2, %6 [align 2, width 2, volatile]
  %7: i64 = launch_index y
  %8: f32 = loop ^0 %3, f32 0.1 [keep_rolled] (%9: i32, %10: f32) {
    switch_on ^1 %9 [case 0 0, case 7 1] {
      exit ^0 %10
    } {
      trap #0 %7
    } {
      exit ^1
    }
    %11: i32 = add %9, i32 -1 [no_signed_wrap]
    repeat ^0 %11, f32 0x7fc00001
  }
  %12: ptr = select true, null, %2
  %13: f64 = fadd f64 -0, f64 1e+300
  ret
}
)";

TEST(TextForm, PrintsWhatItParsed) { EXPECT_EQ(print(parse(every_feature)), every_feature); }

TEST(TextForm, IgnoresNamesAndComments) {
  EXPECT_EQ(print(parse("// A comment.\nfunction @f(%x: i32) -> (i32) {\n\n ret %x // More.\n}")),
            "function @f(%0: i32) -> (i32) {\n  ret %0\n}\n");
}

TEST(BinaryForm, DecodesWhatItEncoded) {
  EXPECT_EQ(print(decode(encode(parse(every_feature)))), every_feature);
}

TEST(BinaryForm, RefusesTooFewOrTooManyBytes) {
  const std::string bytes = encode(parse(every_feature));
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(decode(bytes.substr(0, size)), MalformedInput) << size;
  }
  EXPECT_THROW(decode(bytes + '\0'), MalformedInput);
}

TEST(BinaryForm, DamageGivesAnErrorOrAModuleThatCanBeEncoded) {
  const std::string bytes = encode(parse(every_feature));
  std::size_t refused = 0;
  for (std::size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    std::string damaged = bytes;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
    try {
      const Module module = decode(damaged);
      EXPECT_EQ(print(decode(encode(module))), print(module));
    } catch (const MalformedInput&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, bytes.size());
}

void expect_refused(std::string_view text, const char* problem) {
  EXPECT_THAT([&] { parse(text); }, ThrowsMessage<MalformedInput>(HasSubstr(problem))) << text;
}

void expect_body_refused(std::string_view body, const char* problem) {
  expect_refused(format("variable @b buffer size 0 align 1\nvariable @a arguments size 8 align 8\n"
                        "function @f(%i: i32, %p: ptr) {{\n{}\n}}",
                        body),
                 problem);
}

TEST(Parser, SaysWhereAndWhatIsWrong) {
  expect_body_refused("frobnicate", "line 4: 'frobnicate' is no operation");
  expect_body_refused("%x: i32 = add %i, %y\nret", "%y is not defined");
  expect_body_refused("%i: i32 = add %i, %i\nret", "%i is defined twice");
  expect_body_refused("%x: i16 = add %i, %i\nret", "found 'i16'");
  expect_body_refused("%x: i32 = add %i, i32 one\nret", "'one' is no number");
  expect_body_refused("%x: i32 = add %i, %i [fast]\nret", "'fast' is no attribute");
  expect_body_refused("exit ^nowhere", "^nowhere is not defined");
  expect_body_refused("call @g\nret", "@g is not defined");
  expect_refused("function @f() {\nret", "ends too early");
  expect_refused("function @f()\nfunction @f()", "@f is defined twice");
  expect_refused("site #0 \"open", "a string has no end");
}

TEST(Parser, RefusesEndlessNesting) {
  std::string body;
  for (int depth = 0; depth <= deepest_nesting; ++depth) body += "block ^b {\n";
  expect_body_refused(body, "nest too deeply");
}

TEST(Validator, ChecksTypes) {
  for (const char* line :
       {"%x: i32 = add %i, i64 1", "%x: i64 = add %i, %i", "%x: i32 = fadd %i, %i",
        "%x: i64 = bitcast %i", "%x: bool = load %p [align 1]", "store %p, %i, f32 1 [align 4]",
        "%x: i32 = block ^b {\nexit ^b\n}", "block ^b {\nrepeat ^b\n}",
        "if_else ^b %i {\nret\n} {\nret\n}"}) {
    expect_body_refused(format("{}\nret", line), "wrong number or types");
  }
}

TEST(Validator, ChecksStructure) {
  expect_body_refused("%x: i32 = add %i, %i", "ends with its only terminator");
  expect_body_refused("ret\nret", "ends with its only terminator");
  expect_body_refused("block ^b {\n}\nret", "a region is empty");
  expect_body_refused("block ^b {\nexit ^b\n}\nexit ^b", "does not enclose");
  expect_body_refused("block ^b {\n%x: i32 = add %i, %i\nexit ^b\n}\nstore %p, %x [align 4]\nret",
                      "not visible");
  expect_body_refused("switch_on ^s %i [case 1 0, case 1 0] {\nret\n} {\nret\n}\nret", "two cases");
  expect_body_refused("call @f %i, %p\nret", "recursive");
  expect_body_refused("trap #3", "no site");
}

TEST(Validator, ChecksMemoryAndVariables) {
  expect_body_refused("store %p, %i [align 3]\nret", "no power of two");
  expect_body_refused("store %p, i64 1 [align 1, width 1]\nret", "a width is 1 or 2");
  expect_body_refused("%x: i32 = atomic fadd %p, %i [align 4]\nret", "does not suit");
  expect_body_refused("%x: ptr = address @b\nret", "`within` is the way");
  expect_body_refused("%x: ptr = address @a\nret", "only the entry");
  expect_body_refused("%x: i32 = launch_index x\nret", "only the entry");
  expect_refused("variable @c constant size 4 align 4 bytes \"00\"", "has all its bytes");
  expect_refused("variable @c constant size 1 align 1 bytes \"00\" pointer 0 @c",
                 "outside its bytes");
  expect_refused("variable @a arguments size 4 align 4 known 3 \"0000\"", "outside the arguments");
  expect_refused("variable @a arguments size 8 align 8 view 0 @a align 4", "is no buffer");
}

}  // namespace
}  // namespace kiln::ir
