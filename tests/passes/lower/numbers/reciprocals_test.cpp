#include "passes/lower/numbers/reciprocals.hpp"

#include <gtest/gtest.h>

#include <climits>

#include "ir/evaluate.hpp"
#include "ir/interpret.hpp"
#include "ir/text.hpp"
#include "ir/validate.hpp"
#include "passes/analysis/speculation.hpp"
#include "passes/optimize/simplify.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"
#include "support/image_kernels.hpp"

namespace kiln::passes {
namespace {

using namespace ir;
using namespace kiln::testing;

constexpr ByteRange room{divisor_room, room_for_divisors};

bool divides(const Module& module) {
  return module.functions[module.entry].contains(
      [](const Instruction& each) { return is_integer_division(each.op); });
}

void expect_exact_division(Op op, Type type, std::uint64_t divisor) {
  Module module = parse(
      format("entry function @f(%x: {0}) -> ({0}) {{\n%r: {0} = {1} %x, {0} {2:#x}\nret %r\n}}",
             name(type), name(op), divisor));
  simplify(module);
  multiply_for_constant_divisors(module, 32);
  ASSERT_FALSE(module.functions[module.entry].contains(op));
  const std::uint64_t all = low_bits(bit_width(type));
  Interpreter machine(module);
  for (const std::uint64_t near :
       {all, all / 2, divisor, 0 - divisor, all / divisor * divisor, all / 2 / divisor * divisor}) {
    for (std::uint64_t step = 0; step < 3; ++step) {
      const std::array<Constant, 2> operands{{{type, (near + step - 1) & all}, {type, divisor}}};
      ASSERT_EQ(machine.call(module.entry, {operands[0]})[0], evaluate(op, type, operands))
          << name(op) << " " << operands[0].bits << ", " << divisor;
    }
  }
}

TEST(MultiplyForConstantDivisors, DividesByAnyConstantWithoutDividing) {
  for (const Type type : {Type::i32, Type::i64}) {
    const std::uint64_t all = low_bits(bit_width(type));
    for (const Op op : {Op::sdiv, Op::udiv, Op::srem, Op::urem}) {
      for (std::uint64_t small = 1; small < 70; ++small) {
        for (const std::uint64_t divisor :
             {small, all + 1 - small, all / 2 - 30 + small, all / small}) {
          expect_exact_division(op, type, divisor);
        }
      }
    }
  }
}

/// Divides noise, the index, and numbers beside the extremes by `%d`, which `divisor` defines.
Module dividing(std::string_view op, std::string_view type, std::string_view divisor) {
  const int bytes = type == "i32" ? 4 : 8;
  return elementwise(4 * bytes, format(R"(
      {2}
      %noise: {1} = load %from [align {3}]
      %index: {1} = launch_index x
      %small: {1} = sub %index, {1} 20
      %extreme: {1} = bit_xor %small, {1} {4}
      %r0: {1} = {0} %noise, %d
      %r1: {1} = {0} %index, %d
      %r2: {1} = {0} %small, %d
      %r3: {1} = {0} %extreme, %d
      store %to, %r0, %r1, %r2, %r3 [align {3}])",
                                       op, type, divisor, bytes, bytes == 4 ? INT_MIN : LLONG_MIN));
}

TEST(MultiplyForLaunchDivisors, GivesEveryQuotientAndRemainder) {
  const std::vector<std::int32_t> words{1,       2,       3,           7,  641, 65536,
                                        INT_MAX, INT_MIN, INT_MIN + 1, -1, -2,  -7};
  for (const char* op : {"sdiv", "udiv", "srem", "urem"}) {
    for (const auto& [type, divisor] : {std::pair("i32", "%d: i32 = bit_or %width, i32 0"),
                                        std::pair("i64", "%d: i64 = load %a2 [align 8]")}) {
      const Module plain = dividing(op, type, divisor);
      Module changed = plain;
      const DivisorPlan plan = multiply_for_launch_divisors(changed, room, 32);
      validate(changed);
      ASSERT_FALSE(divides(changed));
      EXPECT_EQ(plan.divisors.size(), 1);
      for (const std::int32_t low : words) {
        for (const std::int32_t high : {0, 1, -1, INT_MAX, INT_MIN}) {
          const Image image{low, high, 0, 0};
          ASSERT_TRUE(run_over_extent(changed, image, over(40, 1), plan) ==
                      run_over_extent(plain, image, over(40, 1)))
              << op << ' ' << type << " by " << high << ':' << low;
        }
      }
    }
  }
}

TEST(MultiplyForLaunchDivisors, LeavesWhatTheHostCannotKnowOrHasNoRoomFor) {
  const auto still_divides = [](std::string_view divisor, ByteRange its_room, unsigned least_bits) {
    Module module = dividing("udiv", "i32", divisor);
    multiply_for_launch_divisors(module, its_room, least_bits);
    return divides(module);
  };
  constexpr std::string_view area = "%d: i32 = mul %width, %height";
  EXPECT_FALSE(still_divides(area, room, 32));
  EXPECT_TRUE(still_divides(area, room, 64));
  EXPECT_TRUE(still_divides(area, {divisor_room, 4}, 32));
  EXPECT_TRUE(still_divides("%d: i32 = add %width, %x", room, 32));
  EXPECT_TRUE(still_divides("%d: i32 = load %in [align 4]", room, 32));
}

}  // namespace
}  // namespace kiln::passes
