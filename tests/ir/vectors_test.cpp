// Vectors in each form of the IR, and what their operations mean.
#include <gmock/gmock.h>

#include "ir/binary.hpp"
#include "ir/interpret.hpp"
#include "passes/optimize/optimize.hpp"
#include "support/bytes.hpp"
#include "support/format.hpp"
#include "support/ir_testing.hpp"

namespace kiln::ir {
namespace {

using ::testing::ElementsAre;

constexpr const char* every_operation = R"(
    variable @v local size 16 align 4
    entry function @f() -> (i32x4, i32x4, i32, i32) {
      %n: i32x4 = lane_numbers
      %ten: i32x4 = broadcast i32 10
      %sum: i32x4 = add %n, %ten
      %doubled: i32x4 = shl %sum, i32 1
      %mask: boolx4 = ne %n, i32x4 2
      %v: ptr = address @v
      store_lanes %v, %mask, %doubled [align 4]
      %stored: i32x4 = load_lanes %v, boolx4 true [align 4]
      %next: i32x4 = add %n, i32x4 1
      %rotated: i32x4 = permute %stored, %next
      %all: ptrx4 = broadcast %v
      %fourth: ptrx4 = offset %all, i64x4 12
      %gathered: i32x4 = load_lanes %fourth, boolx4 true [align 1, width 1]
      %changed: i32x4 = insert %gathered, i32 1, i32 7
      %bits: i32 = mask_bits %mask
      %last: i32 = extract %sum, i32 3
      ret %rotated, %changed, %bits, %last
    })";

TEST(Vectors, SurviveTheTextAndBinaryForms) {
  const std::string text = print(parse(every_operation));
  EXPECT_EQ(print(parse(text)), text);
  EXPECT_EQ(print(decode(encode(parse(text)))), text);
}

TEST(Vectors, AreInterpretedLaneByLane) {
  const Module module = parse(every_operation);
  std::vector<std::uint64_t> lanes;
  for (const Constant lane : Interpreter(module).call(module.entry, {})) lanes.push_back(lane.bits);
  EXPECT_THAT(lanes, ElementsAre(22, 0, 26, 20, 26, 7, 26, 26, 0b1011, 13));
}

TEST(Vectors, MustAgreeInLength) {
  for (const char* wrong :
       {"%r: i32x4 = add i32x4 1, i32 1", "%r: i32x4 = add i32x4 1, i32x8 1",
        "%r: i32 = select boolx4 true, i32 1, i32 2", "%r: i32x4 = load null [align 4]",
        "%r: i32x4 = load_lanes ptrx8 null, boolx4 true [align 4]", "%r: i32 = mask_bits i32x4 0",
        "%r: i32x4 = thread_index x", "%r: f32 = extract i32x4 0, i32 0"}) {
    EXPECT_THROW(parse(format("function @f() {{\n{}\nret\n}}", wrong)), MalformedInput) << wrong;
  }
}

TEST(Vectors, AreCleanedUp) {
  testing::expect_rewrite(passes::clean_up, R"(
      entry function @f(%a: f32x4, %m: boolx4) -> (f32x4, i32) {
        %two: f32x4 = broadcast f32 2
        %x: f32x4 = fmul %a, %two
        %y: f32x4 = fmul %two, %a
        %same: boolx4 = bit_and %m, boolx4 true
        %r: f32x4 = select %same, %x, %y
        %all: boolx4 = bit_or %m, boolx4 true
        %bits: i32 = mask_bits %all
        ret %r, %bits
      })",
                          R"(
      entry function @f(%a: f32x4, %m: boolx4) -> (f32x4, i32) {
        %x: f32x4 = fmul %a, f32x4 2
        ret %x, i32 15
      })");
}

}  // namespace
}  // namespace kiln::ir
