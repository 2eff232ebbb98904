#include "passes/workarounds/pinned_floats.hpp"

#include <gtest/gtest.h>

#include "support/format.hpp"
#include "support/image_kernels.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using namespace ir;
using namespace kiln::testing;

std::string function_with(std::string_view steps) {
  return format("function @f(%a: f32, %b: f32) -> (f32) {{ {}\nret %r }}", steps);
}

TEST(PinFloats, DecidesWhatAMadIs) {
  const std::string loose = function_with("%r: f32 = mad %a, %b, %a");
  expect_rewrite(with_arguments(pin_floats, true), loose,
                 function_with("%r: f32 = fma %a, %b, %a"));
  expect_rewrite(with_arguments(pin_floats, false), loose,
                 function_with("%p: f32 = fmul %a, %b\n%r: f32 = fadd %p, %a"));
}

/// Whether an approximation of `%f`, which `steps` define, gets a barrier.
bool is_hidden(std::string_view steps) {
  Module module = elementwise(4, format(R"(
      %data: f32 = load %from [align 4, read_only]
      %size: f32 = signed_to_float %width
      {}
      %r: f32 = exp2_approx %f
      store %to, %r [align 4])",
                                        steps));
  pin_floats(module, true);
  return module.functions[module.entry].contains(Op::opaque_zero);
}

TEST(PinFloats, HidesWhatCouldBecomeAConstant) {
  EXPECT_TRUE(is_hidden("%f: f32 = fneg %size"));
  EXPECT_TRUE(is_hidden("%n: i32 = mul %x, %width\n%f: f32 = signed_to_float %n"));
  EXPECT_TRUE(is_hidden("%f: f32 = load %to [align 4]"));
  EXPECT_TRUE(is_hidden("%c: bool = eq %width, i32 1\n%f: f32 = select %c, f32 0.3, %data"));
  EXPECT_TRUE(is_hidden(R"(%c: bool = eq %width, i32 1
                           %f: f32 = if_else ^g %c { exit ^g f32 0.3 } { exit ^g %data })"));
}

TEST(PinFloats, LeavesWhatComesFromData) {
  EXPECT_FALSE(is_hidden("%f: f32 = fmul %data, %size"));
  EXPECT_FALSE(is_hidden("%n: i32 = mul %x, i32 3\n%f: f32 = signed_to_float %n"));
}

}  // namespace
}  // namespace kiln::passes
