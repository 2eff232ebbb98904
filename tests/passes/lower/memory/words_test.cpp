// Memory as shaders have it: flat addresses, and arrays of words.
#include "passes/lower/memory/words.hpp"
#include "passes/lower/memory/flat_addresses.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using testing::cleaned_after;
using testing::expect_rewrite;
using testing::with_arguments;

TEST(Words, AnIndexIsNotShiftedThereAndBack) {
  expect_rewrite(cleaned_after(with_arguments(lower_to_words, false)), R"(
    variable @tile shared size 64 align 4
    function @f(%i: i32) -> (f32) {
      %tile: ptr = address @tile [shared]
      %wide: i64 = sext %i
      %bytes: i64 = shl %wide, i32 2
      %element: ptr = offset %tile, %bytes
      %next: ptr = offset %element, i64 4
      %x: f32 = load %next [align 4, shared]
      ret %x
    })",
                 R"(
    variable @tile shared size 64 align 4
    function @f(%i: i32) -> (f32) {
      %tile: ptr = address @tile [shared]
      %index: i32 = add %i, i32 1
      %word: ptr = word %tile, %index
      %bits: i32 = load %word [align 4, shared]
      %x: f32 = bitcast %bits
      ret %x
    })");
}

TEST(Words, AByteThatOthersSeeIsStoredWithAtomics) {
  expect_rewrite(cleaned_after(with_arguments(lower_to_words, false)), R"(
    variable @tile shared size 7 align 1
    function @f() {
      %tile: ptr = address @tile [shared]
      %byte: ptr = offset %tile, i64 5
      store %byte, i32 515 [align 1, width 1, shared]
      ret
    })",
                 R"(
    variable @tile shared size 8 align 4
    function @f() {
      %tile: ptr = address @tile [shared]
      %word: ptr = word %tile, i32 1
      %a: i32 = atomic bit_and %word, i32 -64513 [align 4, shared]
      %b: i32 = atomic bit_or %word, i32 768 [align 4, shared]
      ret
    })");
}

bool mixes_buffers(const std::string& use) {
  ir::Module module = ir::parse(R"(
    variable @arguments arguments size 16 align 8 view 0 @a align 4 view 8 @b align 4
    variable @a buffer size 0 align 4
    variable @b buffer size 0 align 4
    entry function @k() {
      %arguments: ptr = address @arguments
      %first: ptr, %second: ptr = load %arguments [align 8]
      %a: ptr = within @a %first [align 4]
      %b: ptr = within @b %second [align 4]
      %end: ptr = offset %a, i64 8
      )" + use + "\nret }");
  return lower_to_flat_addresses(module, 16, false).mixes_buffers;
}

TEST(FlatAddresses, BuffersNeedRoomsOfTheirOwnOnlyIfTheKernelCanTell) {
  EXPECT_FALSE(mixes_buffers("%x: i32 = load %a [align 4]\n store %b, %x [align 4]"));
  EXPECT_FALSE(mixes_buffers("%less: bool = ult %a, %end"));
  EXPECT_TRUE(mixes_buffers("%less: bool = ult %a, %b"));
  EXPECT_TRUE(mixes_buffers("%x: i64 = bitcast %a\n %y: i64 = bitcast %b"));
  EXPECT_TRUE(mixes_buffers("%x: i32 = load %first [align 4]"));
}

TEST(FlatAddresses, APointerIsAnI32AndAnAccessNamesItsVariable) {
  expect_rewrite(cleaned_after(with_arguments(lower_to_flat_addresses, 0U, false)), R"(
    variable @first shared size 16 align 4
    variable @second shared size 4 align 4
    entry function @k() {
      %first: ptr = address @first
      %second: ptr = address @second
      store %first, %second [align 8]
      ret
    })",
                 R"(
    variable @first shared size 16 align 4
    entry function @k() {
      %first: ptr = address @first [shared]
      store %first, i64 65568 [align 8, shared]  // Past 2^16 + 16, at a multiple of 16.
      ret
    })");
}

}  // namespace
}  // namespace kiln::passes
