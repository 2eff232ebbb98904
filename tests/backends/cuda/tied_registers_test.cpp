#include "targets/cuda/tied_registers.hpp"

#include <gtest/gtest.h>

#include <string>

#include "ir/text.hpp"
#include "support/format.hpp"

namespace kiln::cuda {
namespace {

/// For each result of a `ptx` or an `fadd`, in order: whether it has another value's register.
std::string ties_in(std::string_view body) {
  const ir::Module module = ir::parse(format(
      "site #0 \"op #0;\" \"a.cpp\" 1\nfunction @f(%x: f32, %again: bool) -> (f32) {{\n{}\n}}",
      body));
  const ir::Function& function = module.functions[module.find_function("f")];
  const auto ties = find_tied_registers(function);
  std::string found;
  function.walk([&](const ir::Instruction& instruction) {
    if (instruction.op != ir::Op::ptx && instruction.op != ir::Op::fadd) return;
    for (const ir::Value result : instruction.results) found += ties[result] ? 'y' : 'n';
  });
  return found;
}

TEST(TiedRegisters, OfAssemblyAreThoseThatDieThere) {
  EXPECT_EQ(ties_in("%a: f32 = ptx #0 %x\n%b: f32 = ptx #0 %a\nret %b"), "yy");
  EXPECT_EQ(ties_in("%a: f32 = ptx #0 %x\n%b: f32 = fadd %a, %x\nret %b"), "nn");
  EXPECT_EQ(ties_in("%a: f32, %b: f32 = ptx #0 %x, %x\nret %b"), "nn");
}

TEST(TiedRegisters, AreNotThoseThatTheNextIterationNeeds) {
  EXPECT_EQ(ties_in(R"(
      %r: f32 = loop ^l {
        %a: f32 = ptx #0 %x
        if_else ^if %again { repeat ^l } { exit ^l %a }
        unreachable
      }
      ret %r)"),
            "n");
}

TEST(TiedRegisters, OfALongLoopAreThoseOfItsParameters) {
  constexpr int count = 32;
  std::string starts, parameters, sums, nexts;
  for (int index = 0; index < count; ++index) {
    const char* comma = index == 0 ? "" : ", ";
    starts += format("{}%x", comma);
    parameters += format("{}%p{}: f32", comma, index);
    sums += format("%n{0}: f32 = fadd %p{0}, %p0\n", index);  // So the first is still needed.
    nexts += format("{}%n{}", comma, index);
  }
  EXPECT_EQ(ties_in(format("loop ^l {} ({}) {{\n{}repeat ^l {}\n}}\nret %x", starts, parameters,
                           sums, nexts)),
            'n' + std::string(count - 1, 'y'));
}

}  // namespace
}  // namespace kiln::cuda
