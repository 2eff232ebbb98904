#include "builtins/source/builtin.hpp"
#include "builtins/source/libclc.hpp"

namespace kiln::builtins {
namespace {

template <class Float>
Float hypotenuse(Float x, Float y) {
  const Float larger = __builtin_elementwise_maxnum(magnitude(x), magnitude(y));
  if (larger == infinity<Float>) return larger;
  // Keeps the squares in range.
  const Float edge = power_of_two<Float>(bias<Float> / 3);
  constexpr int step = 3 * bias<Float> / 4;
  const int exponent = larger > edge ? -step : larger < 1 / edge ? step : 0;
  const Float a = x * power_of_two<Float>(exponent);
  const Float b = y * power_of_two<Float>(exponent);
  return square_root(fused(a, a, b * b)) * power_of_two<Float>(-exponent);
}

}  // namespace

KILN_FOR_BOTH_FLOATS(hypot, Float, (Float x, Float y), return hypotenuse(x, y))

// libclc takes a subnormal float for zero.
KILN_BUILTIN(float, cbrtf)(float x) {
  const bool subnormal = magnitude(x) < std::numeric_limits<float>::min();
  return ::cbrt(x * (subnormal ? 0x1p24F : 1)) * (subnormal ? 0x1p-8F : 1);
}

}  // namespace kiln::builtins
