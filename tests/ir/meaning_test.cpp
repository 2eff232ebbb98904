// What operations mean: on constants, and when the interpreter runs them.
#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "ir/evaluate.hpp"
#include "ir/interpret.hpp"
#include "ir/text.hpp"
#include "support/format.hpp"

namespace kiln::ir {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using Constants = Interpreter::Constants;

Constant i32(std::int64_t value) { return {Type::i32, static_cast<std::uint32_t>(value)}; }
Constant i64(std::int64_t value) { return {Type::i64, static_cast<std::uint64_t>(value)}; }
Constant f32(double value) { return Constant::of_float(Type::f32, value); }
Constant f64(double value) { return Constant::of_float(Type::f64, value); }
Constant truth(bool value) { return {Type::boolean, value ? 1U : 0U}; }

void expect_value(Op op, const Constants& operands, Constant expected) {
  EXPECT_EQ(evaluate(op, expected.type, operands), expected) << name(op);
}

TEST(Evaluate, Integers) {
  expect_value(Op::add, {i32(-1), i32(2)}, i32(1));
  expect_value(Op::mul, {i32(1 << 16), i32(1 << 16)}, i32(0));
  expect_value(Op::umul_high, {i64(-1), i64(-1)}, i64(-2));
  expect_value(Op::smul_wide, {i32(-(1 << 30)), i32(8)}, i64(-(1LL << 33)));
  expect_value(Op::umul_wide, {i32(-1), i32(2)}, i64(0x1FFFFFFFE));
  expect_value(Op::sdiv, {i32(-7), i32(2)}, i32(-3));
  expect_value(Op::srem, {i32(-7), i32(2)}, i32(-1));
  expect_value(Op::udiv, {i32(-2), i32(2)}, i32(0x7FFFFFFF));
  expect_value(Op::smin, {i32(-1), i32(1)}, i32(-1));
  expect_value(Op::umin, {i32(-1), i32(1)}, i32(1));
  expect_value(Op::slt, {i32(-1), i32(0)}, truth(true));
  expect_value(Op::ult, {i32(-1), i32(0)}, truth(false));
}

TEST(Evaluate, Bits) {
  expect_value(Op::ashr, {i32(-8), i32(1)}, i32(-4));
  expect_value(Op::lshr, {i32(-8), i32(28)}, i32(15));
  expect_value(Op::funnel_shl, {i32(0x12345678), i32(0xAB000000), i32(40)}, i32(0x345678AB));
  expect_value(Op::count_ones, {i64(-1)}, i32(64));
  expect_value(Op::leading_zeros, {i32(0)}, i32(32));
  expect_value(Op::trailing_zeros, {i64(0)}, i32(64));
}

TEST(Evaluate, UnspecifiedResultsDoNotStopTheHost) {
  const Constant lowest = i64(std::numeric_limits<std::int64_t>::min());
  EXPECT_TRUE(evaluate(Op::sdiv, Type::i64, Constants{lowest, i64(-1)}));
  expect_value(Op::srem, {lowest, i64(-1)}, i64(0));
  expect_value(Op::udiv, {i32(1), i32(0)}, i32(0));
  expect_value(Op::shl, {i32(1), i32(32)}, i32(0));
  expect_value(Op::float_to_signed, {f32(1e30)}, i32(0));
}

TEST(Evaluate, Floats) {
  const Constant nan = f32(std::nan(""));
  expect_value(Op::fadd, {f32(0x1p24), f32(1)}, f32(0x1p24));
  expect_value(Op::fma, {f32(1 + 0x1p-23), f32(1 - 0x1p-23), f32(-1)}, f32(-0x1p-46));
  expect_value(Op::fneg, {f64(0)}, f64(-0.0));
  expect_value(Op::copysign, {f32(2), f32(-0.0)}, f32(-2));
  expect_value(Op::fmin, {nan, f32(3)}, f32(3));
  expect_value(Op::fmax, {f32(3), nan}, f32(3));
  expect_value(Op::rint, {f64(2.5)}, f64(2));
  expect_value(Op::feq, {nan, nan}, truth(false));
  expect_value(Op::fne, {nan, nan}, truth(true));
}

TEST(Evaluate, Conversions) {
  expect_value(Op::sext, {i32(-1)}, i64(-1));
  expect_value(Op::zext, {i32(-1)}, i64(0xFFFFFFFF));
  expect_value(Op::low_word, {i64(0x100000002)}, i32(2));
  expect_value(Op::unsigned_to_float, {i64(-1)}, f32(0x1p64));
  expect_value(Op::signed_to_float, {i64((1LL << 60) + (1LL << 36) + 1)}, f32(0x1p60 + 0x1p37));
  expect_value(Op::float_to_signed, {f64(-2147483648.5)}, i32(-2147483648LL));
  expect_value(Op::bitcast, {f32(1)}, i32(0x3F800000));
}

TEST(Evaluate, DeclinesWhatNeedsMoreThanOperands) {
  EXPECT_FALSE(evaluate(Op::load, Type::i32, Constants{{Type::ptr, 0}}));
  EXPECT_FALSE(evaluate(Op::thread_index, Type::i32, {}));
}

TEST(Interpreter, RunsLoopsBranchesAndCalls) {
  const Module module = parse(R"(
    function @outside(%x: i32) -> (i32)
    entry function @sum(%n: i32) -> (i32) {
      %total: i32 = loop ^l i32 0, i32 0 (%i: i32, %sum: i32) {
        %done: bool = eq %i, %n
        if_else ^if %done { exit ^l %sum } { exit ^if }
        %term: i32 = call @outside %i
        %more: i32 = add %sum, %term
        %next: i32 = add %i, i32 1
        repeat ^l %next, %more
      }
      ret %total
    })");
  Interpreter machine(module);
  machine.intercept = [](const Function& function,
                         const Constants& in) -> std::optional<Constants> {
    if (function.name != "outside") return std::nullopt;
    return Constants{i32(in[0].as_signed() * in[0].as_signed())};
  };
  EXPECT_EQ(machine.call(module.entry, {i32(4)}), Constants{i32(14)});
}

TEST(Interpreter, SnapshotsBytesAndPointers) {
  const Module module = parse(R"(
    variable @text constant size 4 align 1 bytes "0a0b0c0d"
    variable @out local size 16 align 8
    entry function @f() {
      %text: ptr = address @text
      %third: ptr = offset %text, i64 2
      %half: i32 = load %third [align 1, width 2]
      %out: ptr = address @out
      store %out, %third [align 8]
      %tail: ptr = offset %out, i64 8
      store %tail, %half, i32 1 [align 8]
      ret
    })");
  Interpreter machine(module);
  machine.call(module.entry, {});
  const Variable out = machine.snapshot({1});
  EXPECT_EQ(out.bytes, std::string("\2\0\0\0\0\0\0\0\x0c\x0d\0\0\1\0\0\0", 16));
  ASSERT_EQ(out.relocations.size(), 1U);
  EXPECT_EQ(out.relocations[0].target, VariableId{0});
}

void expect_stop(std::string_view body, const char* reason) {
  const Module module = parse(
      format("variable @v local size 8 align 8\nsite #0 \"gave up\" \"a.cpp\" 1\nfunction @g()\n"
             "entry function @f() {{\n%v: ptr = address @v\n{}\n}}",
             body));
  Interpreter machine(module);
  machine.steps_left = 1000;
  EXPECT_THAT([&] { machine.call(module.entry, {}); },
              ThrowsMessage<InterpreterStopped>(HasSubstr(reason)));
}

TEST(Interpreter, StopsRatherThanGoWrong) {
  expect_stop("trap #0", "gave up");
  expect_stop("unreachable", "unreachable");
  expect_stop("loop ^l { repeat ^l }\nret", "too long");
  expect_stop("call @g\nret", "g has no body");
  expect_stop("store null, i32 0 [align 4]\nret", "out of bounds");
  expect_stop("%p: ptr = offset %v, i64 6\nstore %p, i32 0 [align 2]\nret", "out of bounds");
  expect_stop("%p: ptr = offset %v, i64 2\nstore %p, i32 0 [align 4]\nret", "less aligned");
}

}  // namespace
}  // namespace kiln::ir
