#include "targets/c_like/function_printer.hpp"
#include <gtest/gtest.h>
#include "ir/text.hpp"
#include "support/format.hpp"

namespace kiln::c_like {
namespace {

using namespace ir;

/// For functions of i32 and bool.
class PlainC final : public FunctionPrinter {
 public:
  using FunctionPrinter::FunctionPrinter;

 private:
  std::string_view spell(Type type) const override { return type == Type::i32 ? "uint" : "bool"; }
  std::string spell(Constant constant) const override { return std::to_string(constant.bits); }

  void print_operation(const Instruction& instruction) override {
    std::string expression(common_pattern(instruction.op));
    for (std::size_t index = 0; index < instruction.operands.size(); ++index) {
      expression.replace(expression.find(format("{{{}}}", index)), 3,
                         text(instruction.operands[index]));
    }
    define(instruction.result(), expression);
  }
};

/// The entry's body, after an empty line.
std::string printed(std::string_view text) {
  const Module module = parse(text);
  CodeWriter out;
  PlainC(module, module.entry, out).print_body();
  return "\n" + out.take();
}

TEST(CLikePrinter, SavesParametersThatARepeatSwaps) {
  EXPECT_EQ(printed(R"(
    entry function @f(%0: i32, %1: i32) -> (i32) {
      %2: i32 = loop ^l %0, %1 (%3: i32, %4: i32) {
        %5: bool = ult %3, %4
        if_else ^if %5 { exit ^l %3 } { exit ^if }
        repeat ^l %4, %3
      }
      ret %2
    })"),
            R"(
uint v2 = 0;
uint v3 = v0;
uint v4 = v1;
for (;;) {
  bool v5 = v3 < v4;
  if (v5) {
    v2 = v3;
    break;
  }
  uint old5_0 = v4;
  uint old5_1 = v3;
  v3 = old5_0;
  v4 = old5_1;
}
return v2;
)");
}

TEST(CLikePrinter, TakesAGotoOnlyForAFarJump) {
  EXPECT_EQ(printed(R"(
    entry function @f(%0: bool, %1: i32) {
      loop ^outer {
        switch_on ^s %1 [case 1 0, case 4 0] { repeat ^outer } { exit ^s }
        loop ^inner {
          if_else ^a %0 { exit ^a } { exit ^inner }
          if_else ^b %0 { exit ^outer } { exit ^b }
          repeat ^inner
        }
        repeat ^outer
      }
      ret
    })"),
            R"(
for (;;) {
  switch (v1) {
  case 1u: case 4u: {
    goto next0;
    break;
  }
  default: {
    break;
  }
  }
  for (;;) {
    if (!v0) { break; }
    if (v0) {
      goto end0;
    }
  }
  next0:;
}
end0:;
)");
}

TEST(CLikePrinter, ReturnsZerosFromAnEndThatCannotBeReached) {
  EXPECT_EQ(printed(R"(
    entry function @f(%0: bool) -> (i32, bool) {
      switch_on ^wrapper i32 0 {
        ret i32 7, %0
      }
      unreachable
    })"),
            R"(
do {
  return (f0_f_results){7, v0};
} while (false);
return (f0_f_results){0, 0};
)");
}

TEST(CLikePrinter, NamesHaveNoTwoUnderscoresInARow) {
  const Module module = parse(R"(entry function @"__a::b_"() { ret })");
  EXPECT_EQ(name_of(module, module.entry), "f0_a_b");
}

}  // namespace
}  // namespace kiln::c_like
