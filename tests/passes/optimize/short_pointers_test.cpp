// Modules whose pointers take four bytes in memory.
#include <cstring>

#include "ir/binary.hpp"
#include "ir/interpret.hpp"
#include "passes/optimize/optimize.hpp"
#include "support/format.hpp"
#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using namespace ir;
using namespace testing;

constexpr std::string_view round_trip = R"(
    entry function @f(%p: ptr) -> (ptr) {
      %bits: i64 = bitcast %p
      %word: i32 = low_word %bits
      %moved: i32 = add %word, i32 -4
      %wide: i64 = zext %moved
      %q: ptr = bitcast %wide
      ret %q
    })";

TEST(ShortPointers, SurviveARoundTripThroughAWord) {
  expect_rewrite(clean_up, format("pointer_bytes 4{}", round_trip), R"(
      pointer_bytes 4
      entry function @f(%p: ptr) -> (ptr) {
        %q: ptr = offset %p, i64 -4
        ret %q
      })");
  expect_unchanged(clean_up, round_trip);
}

constexpr std::string_view table = R"(
    pointer_bytes 4
    variable @text constant size 4 align 1 bytes "0a0b0c0d"
    variable @table constant size 12 align 4 bytes "070000000200000009000000" pointer 4 @text
    entry function @f() -> (i32, i32) {
      %table: ptr = address @table
      %second: ptr = offset %table, i64 4
      %word: i32 = load %second [align 4]
      %wide: i64 = zext %word
      %text: ptr = bitcast %wide
      %byte: i32 = load %text [align 1, width 1]
      %third: ptr = offset %table, i64 8
      %number: i32 = load %third [align 4]
      ret %byte, %number
    })";

TEST(ShortPointers, AreReadFromConstants) {
  expect_rewrite(clean_up, table,
                 "pointer_bytes 4\nentry function @f() -> (i32, i32) { ret i32 12, i32 9 }");
  const Module module = decode(encode(parse(table)));
  EXPECT_EQ(Interpreter(module).call(module.entry, {}),
            (Interpreter::Constants{{Type::i32, 12}, {Type::i32, 9}}));
}

TEST(ShortPointers, AreToldFromNumbersThatLookLikeThem) {
  const Module module = parse(R"(
      pointer_bytes 4
      variable @out local size 8 align 4
      entry function @f(%number: i32) -> (i32) {
        %out: ptr = address @out
        %bits: i64 = bitcast %out
        %word: i32 = low_word %bits
        store %out, %number, %word [align 4]
        ret %word
      })");
  Interpreter machine(module);
  Interpreter twin(module, 1);
  const Interpreter::Constants address = machine.call(module.entry, {{Type::i32, 0}});
  machine.call(module.entry, address);
  twin.call(module.entry, address);

  const Variable out = machine.snapshot({0}, &twin);
  ASSERT_EQ(out.relocations.size(), 1U);
  EXPECT_EQ(out.relocations[0].position, 4U);
  EXPECT_EQ(std::memcmp(out.bytes.data(), &address[0].bits, 4), 0);
}

}  // namespace
}  // namespace kiln::passes
