// Arguments for maths functions, and the measure of a result's error.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <numbers>
#include <random>
#include <string>
#include <type_traits>
#include <vector>

#include "kiln/device.hpp"

namespace kiln::testing {

/// There doubles are emulated, and a subnormal float may count as zero.
inline bool is_shader(Backend backend) {
  return backend == Backend::webgpu || backend == Backend::webgl;
}

/// A kernel with all of <cmath> takes a software driver minutes to compile, and has more
/// instructions than NVIDIA's OpenGL allows.
inline bool needs_short_kernels(const Device& device) {
  return device.backend() == Backend::webgl ||
         (device.backend() == Backend::webgpu && device.properties().kind == DeviceKind::software);
}

template <class Float>
Float flushed(Float x) {
  return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(Float{0}, x) : x;
}

/// The least normal number counts, since it may be a subnormal one rounded up.
template <class Float>
bool has_subnormal(std::initializer_list<Float> numbers) {
  return std::ranges::any_of(
      numbers, [](Float x) { return x != 0 && std::abs(x) <= std::numeric_limits<Float>::min(); });
}

template <class Float>
struct Pair {
  Float x;
  Float y;
};

template <class Float>
class Sampler {
  using Limits = std::numeric_limits<Float>;
  using Bits = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;

 public:
  /// Each pair of special values, then random ones. KILN_TEST_SAMPLES says how many of those.
  static std::vector<Pair<Float>> pairs() {
    std::vector<Pair<Float>> all;
    for (const Float x : specials()) {
      for (const Float y : specials()) all.push_back({x, y});
    }
    const char* asked = std::getenv("KILN_TEST_SAMPLES");
    Sampler sampler;
    for (long left = asked != nullptr ? std::stol(asked) : 4000; left > 0; --left) {
      const Float x = sampler.number();
      all.push_back({x, sampler.partner(x)});
    }
    return all;
  }

 private:
  static std::vector<Float> specials() {
    std::vector<Float> all{Limits::quiet_NaN()};
    for (const Float size :
         {Float{0}, Limits::denorm_min(), Limits::min(), Float{0.5}, Float{1}, Float{2}, Float{2.5},
          Float{3}, 1 / Limits::epsilon() + 1, Limits::max(), Limits::infinity()}) {
      all.insert(all.end(), {size, -size});
    }
    return all;
  }

  int below(int limit) { return static_cast<int>(random_() % limit); }
  double up_to(double limit) {
    return std::ldexp(static_cast<double>(random_() >> 11), -53) * limit;
  }
  Float either_sign(double size) { return static_cast<Float>(below(2) == 0 ? size : -size); }

  /// At any distance from `centre`, from none to half its size.
  Float around(double centre) {
    return either_sign(centre +
                       either_sign(std::ldexp(up_to(centre), -1 - below(Limits::digits + 4))));
  }

  /// Where exponentials overflow, turn subnormal and vanish.
  double edge() {
    const double exponents[] = {Limits::max_exponent, 1 - Limits::min_exponent,
                                Limits::digits - Limits::min_exponent};
    const double units[] = {1, std::numbers::ln2, std::numbers::ln2 / std::numbers::ln10};
    const double exponent = exponents[below(3)];
    return exponent * units[below(3)];
  }

  Float number() {
    switch (below(12)) {
      case 0:
      case 1: return std::bit_cast<Float>(static_cast<Bits>(random_()));
      case 2: return either_sign(std::ldexp(up_to(Limits::min()), 2 - below(Limits::digits)));
      case 3: return either_sign(std::exp2(up_to(64) - 32));
      case 4: return either_sign(up_to(1));
      case 5: return either_sign(up_to(4));
      case 6: return either_sign(up_to(40));
      case 7: return either_sign(up_to(Limits::max_exponent / 5.0));
      case 8: return around(1 + below(2));
      case 9: return around((1 + below(80)) / 2.0);
      case 10: return around(std::ceil(std::exp2(up_to(24) - 1)) * std::numbers::pi / 2);
      default: return around(edge());
    }
  }

  Float partner(Float x) {
    switch (below(5)) {
      case 0: return x * either_sign(up_to(3));
      case 1: return either_sign(below(12));
      case 2:
        return either_sign(up_to(1.2 * Limits::max_exponent) /
                           std::log2(std::abs(x)));  // x^y is in range.
      default: return number();
    }
  }

  std::mt19937_64 random_{sizeof(Float)};
};

/// The distance from `exact`, in units in the last place of a Float as large as `size`. Infinity
/// counts as the number after the largest.
template <class Float>
double ulps_between(Float found, long double exact, long double size) {
  using Limits = std::numeric_limits<Float>;
  if (std::isnan(found) || std::isnan(exact))
    return std::isnan(found) == std::isnan(exact) ? 0 : HUGE_VAL;
  const long double beyond = std::ldexp(1.0L, Limits::max_exponent);
  const long double distance =
      std::clamp<long double>(found, -beyond, beyond) - std::clamp(exact, -beyond, beyond);
  const int exponent =
      std::ilogb(std::clamp<long double>(std::abs(size), Limits::min(), Limits::max()));
  return static_cast<double>(std::ldexp(std::abs(distance), Limits::digits - 1 - exponent));
}

/// Whether two numbers have the same value and sign, or are both NaN.
bool is_identical(auto a, auto b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

}  // namespace kiln::testing
