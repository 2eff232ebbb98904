#include "passes/lower/numbers/reproducible_floats.hpp"

#include "ir/interpret.hpp"
#include "passes/optimize/remove_dead_code.hpp"
#include "support/format.hpp"
#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

void lower(ir::Module& module) {
  make_floats_reproducible(module);
  remove_dead_code(module);
}

std::uint64_t result_of(const char* op, std::uint32_t a, std::uint32_t b) {
  ir::Module module = ir::parse(format(R"(
      function @f(%a: f32, %b: f32) -> (f32) {{
        %r: f32 = {} %a, %b
        ret %r
      }})",
                                       op));
  lower(module);
  return ir::Interpreter(module)
      .call(module.find_function("f"), {{ir::Type::f32, a}, {ir::Type::f32, b}})[0]
      .bits;
}

TEST(ReproducibleFloats, UnfusesAndSettlesANaNOnlyAtTheEndOfAChain) {
  testing::expect_rewrite(lower, R"(
      function @f(%x: f32) -> (f32) {
        %a: f32 = mad %x, %x, f32 1
        %b: f32 = rcp_approx %a
        ret %b
      })",
                          R"(
      function @f(%x: f32) -> (f32) {
        %square: f32 = fmul %x, %x
        %a: f32 = fadd %square, f32 1
        %b: f32 = fdiv f32 1, %a
        %bits: i32 = bitcast %b
        %size: i32 = bit_and %bits, i32 2147483647
        %is_nan: bool = ult i32 2139095040, %size
        %again: i32 = bitcast %b
        %settled: i32 = select %is_nan, i32 2143289344, %again
        %r: f32 = bitcast %settled
        ret %r
      })");
}

TEST(ReproducibleFloats, OrdersZerosAndLetsEitherKindOfNaNLose) {
  constexpr std::uint32_t minus_zero = 0x8000'0000;
  constexpr std::uint32_t one = 0x3F80'0000;
  constexpr std::uint32_t signalling = 0xFF80'0001;
  EXPECT_EQ(result_of("fmin", 0, minus_zero), minus_zero);
  EXPECT_EQ(result_of("fmin", minus_zero, 0), minus_zero);
  EXPECT_EQ(result_of("fmax", 0, minus_zero), 0);
  EXPECT_EQ(result_of("fmax", minus_zero, 0), 0);
  EXPECT_EQ(result_of("fmin", signalling, one), one);
  EXPECT_EQ(result_of("fmax", one, signalling), one);
  EXPECT_EQ(result_of("fmax", signalling, signalling), 0x7FC0'0000);
}

TEST(ReproducibleFloats, LeavesCopiesAndSignsAlone) {
  testing::expect_unchanged(lower, R"(
      function @f(%x: f64) -> (f64) {
        %r: f64 = fneg %x
        ret %r
      })");
}

}  // namespace
}  // namespace kiln::passes
