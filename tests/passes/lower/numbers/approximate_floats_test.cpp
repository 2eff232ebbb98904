#include "passes/lower/numbers/approximate_floats.hpp"

#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

TEST(ApproximateFloats, LeavesDoubles) {
  testing::expect_unchanged(approximate_floats, R"(
    entry function @f(%x: f64) -> (f64) {
      %root: f64 = sqrt %x
      %ratio: f64 = fdiv %x, %root
      ret %ratio
    }
  )");
}

TEST(ApproximateFloats, MultipliesByReciprocals) {
  testing::expect_rewrite(approximate_floats, R"(
    entry function @f(%x: f32, %y: f32) -> (f32, f32, f32) {
      %root: f32 = sqrt %x
      %inverse: f32 = fdiv f32 1, %root
      %ratio: f32 = fdiv %x, %y
      ret %root, %inverse, %ratio
    }
  )",
                          R"(
    entry function @f(%x: f32, %y: f32) -> (f32, f32, f32) {
      %root: f32 = sqrt_approx %x
      %inverse: f32 = rsqrt_approx %x
      %0: f32 = rcp_approx %y
      %ratio: f32 = fmul %x, %0
      ret %root, %inverse, %ratio
    }
  )");
}

}  // namespace
}  // namespace kiln::passes
