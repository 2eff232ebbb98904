// The complex numbers of the transforms' kernels, and the roots of unity.
#pragma once

#include <array>
#include <cstdint>
#include <numbers>
#include <type_traits>

#include "kiln/detail/loop_hints.hpp"

namespace kiln::detail::fourier {

/// It has std::complex's layout, and a product that spends nothing on infinities.
template <class T>
struct Complex {
  T real, imaginary;

  friend constexpr Complex operator+(Complex a, Complex b) {
    return {a.real + b.real, a.imaginary + b.imaginary};
  }
  friend constexpr Complex operator-(Complex a, Complex b) {
    return {a.real - b.real, a.imaginary - b.imaginary};
  }
  friend constexpr Complex operator*(Complex a, Complex b) {
    return {a.real * b.real - a.imaginary * b.imaginary,
            a.real * b.imaginary + a.imaginary * b.real};
  }
  friend constexpr Complex operator*(Complex a, T b) { return {a.real * b, a.imaginary * b}; }

  /// In one expression, so that it can be fused.
  constexpr Complex plus_product(Complex a, T b) const {
    return {real + a.real * b, imaginary + a.imaginary * b};
  }
  constexpr Complex conjugate() const { return {real, -imaginary}; }
  constexpr Complex times_minus_i() const { return {imaginary, -real}; }
};

/// A number from the host in both precisions, so that a kernel of floats needs no doubles.
class Constant {
 public:
  constexpr Constant(double value = 0) : wide_(value), narrow_(static_cast<float>(value)) {}

  template <class T>
  constexpr T as() const {
    if constexpr (std::is_same_v<T, float>) {
      return narrow_;
    } else {
      return wide_;
    }
  }

 private:
  double wide_;
  float narrow_;
};

/// Taylor's series for the cosine if `first` is 0, and for the sine over x if it is 1, in x^2.
/// Within an eighth of a turn, what it leaves out is under a twentieth of a unit in the last place.
template <class T, int first>
constexpr T taylor_series(T square) {
  constexpr int terms = (std::is_same_v<T, float> ? 6 - first : std::is_same_v<T, double> ? 9 : 11);
  constexpr auto coefficients = [] {
    std::array<T, terms> all{};
    long double next = 1;
    for (int term = 0, power = first; term < terms; ++term, power += 2) {
      all[term] = static_cast<T>(next);
      next /= -(power + 1) * (power + 2);
    }
    return all;
  }();
  T sum = coefficients[terms - 1];
  KILN_DETAIL_UNROLLED
  for (int term = terms - 2; term >= 0; --term) sum = sum * square + coefficients[term];
  return sum;
}

/// The point of the unit circle that lies clockwise by `quarters` of a turn and a small `angle`.
template <class T>
constexpr Complex<T> clockwise(std::uint32_t quarters, T angle) {
  const T square = angle * angle;
  Complex<T> point{taylor_series<T, 0>(square), -angle * taylor_series<T, 1>(square)};
  if ((quarters & 1) != 0) point = point.times_minus_i();
  return (quarters & 2) != 0 ? Complex<T>{-point.real, -point.imaginary} : point;
}

/// The roots of unity of one order. An angle is reduced exactly, in integers, and no function of
/// <cmath> is called. So a root is as accurate on any device, with or without fast maths.
class Circle {
 public:
  /// Of at most 2^31 points.
  constexpr explicit Circle(std::int64_t points = 1)
      : step_(std::numbers::pi / 2 / static_cast<double>(points)),
        points_(static_cast<std::uint32_t>(points)),
        quarters_in_point_(4 / static_cast<float>(points)) {}

  constexpr std::uint32_t points() const { return points_; }

  /// exp(-2 pi i k / points), for a `k` below that.
  template <class T>
  constexpr Complex<T> root(std::int32_t k) const {
    // Near a tie either quarter will do.
    const float past_nearest = static_cast<float>(k) * quarters_in_point_ + 0.5F;
    const auto quarters = static_cast<std::uint32_t>(static_cast<std::int32_t>(past_nearest));
    const auto rest = static_cast<std::int32_t>(4U * k - quarters * points_);
    return clockwise(quarters, static_cast<T>(rest) * step_.as<T>());
  }

 private:
  Constant step_;  ///< A quarter of the angle between neighbours.
  std::uint32_t points_;
  float quarters_in_point_;
};

/// The same for a constant, which the compiler works out in a wider type.
template <class T>
constexpr Complex<T> exact_root(int k, int order) {
  constexpr long double pi = 3.14159265358979323846264338L;  // libc++'s has only a double's digits.
  const int quarters = (8 * k + order) / (2 * order);
  const auto wide = clockwise<long double>(quarters, (4 * k - quarters * order) * pi / (2 * order));
  return {static_cast<T>(wide.real), static_cast<T>(wide.imaginary)};
}

template <class T, int order>
inline constexpr auto exact_roots = [] {
  std::array<Complex<T>, order> roots{};
  for (int k = 0; k < order; ++k) roots[k] = exact_root<T>(k, order);
  return roots;
}();

}  // namespace kiln::detail::fourier
