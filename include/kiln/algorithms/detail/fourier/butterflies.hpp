// A butterfly is a transform so short that it stays in registers. Its length is its radix.
#pragma once

#include <array>
#include <cstddef>
#include <numeric>

#include "kiln/algorithms/detail/fourier/complex.hpp"

namespace kiln::detail::fourier {

inline constexpr std::array all_radices{16, 15, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2};
inline constexpr int largest_radix = all_radices.front();

/// The root's power `k` times `value`, which at some angles takes fewer operations.
template <int order, class T>
[[gnu::always_inline]] inline Complex<T> turned(Complex<T> value, int k) {
  if (k == 0) return value;
  if (4 * k == order) return value.times_minus_i();
  return value * exact_roots<T, order>[k];
}

/// Outputs `k` and `radix - k` differ only in the sign of their sines, so they share their sums.
template <int radix, class T>
[[gnu::always_inline]] inline void odd_butterfly(Complex<T>* values) {
  constexpr int half = radix / 2;
  const Complex<T> first = values[0];
  Complex<T> sums[half];
  Complex<T> differences[half];
#pragma unroll
  for (int j = 1; j <= half; ++j) {
    sums[j - 1] = values[j] + values[radix - j];
    differences[j - 1] = values[j] - values[radix - j];
    values[0] = values[0] + sums[j - 1];
  }
#pragma unroll
  for (int k = 1; k <= half; ++k) {
    Complex<T> even = first;
    Complex<T> odd{};
#pragma unroll
    for (int j = 1; j <= half; ++j) {
      const auto [cosine, sine] = exact_roots<T, radix>[j * k % radix];
      const Complex<T> sum = sums[j - 1];
      const Complex<T> difference = differences[j - 1];
      even = {even.real + sum.real * cosine, even.imaginary + sum.imaginary * cosine};
      odd = j == 1 ? difference * sine
                   : Complex<T>{odd.real + difference.real * sine,
                                odd.imaginary + difference.imaginary * sine};
    }
    values[k] = even - odd.times_minus_i();
    values[radix - k] = even + odd.times_minus_i();
  }
}

template <int radix, class T>
[[gnu::always_inline]] inline void butterfly(Complex<T>* values);

/// Takes the values as a table, and transforms its columns and then its rows. If their lengths have
/// no common factor, Good and Thomas's order of the values needs no twiddles in between.
template <int rows, int columns, class T>
[[gnu::always_inline]] inline void composite_butterfly(Complex<T>* values) {
  constexpr int radix = rows * columns;
  constexpr bool is_coprime = std::gcd(rows, columns) == 1;
  Complex<T> table[rows][columns];
#pragma unroll
  for (int x = 0; x < columns; ++x) {
    Complex<T> column[rows];
#pragma unroll
    for (int y = 0; y < rows; ++y)
      column[y] = values[(y * columns + (is_coprime ? x * rows : x)) % radix];
    butterfly<rows>(column);
#pragma unroll
    for (int y = 0; y < rows; ++y) table[y][x] = turned<radix>(column[y], is_coprime ? 0 : x * y);
  }
#pragma unroll
  for (int y = 0; y < rows; ++y) butterfly<columns>(table[y]);
#pragma unroll
  for (int k = 0; k < radix; ++k) values[k] = table[k % rows][is_coprime ? k % columns : k / rows];
}

template <int radix, class T>
[[gnu::always_inline]] inline void butterfly(Complex<T>* values) {
  constexpr int factor = radix % 4 == 0 && radix > 4 ? 4 : radix % 2 == 0 ? 2 : 3;
  if constexpr (radix == 2) {
    const Complex<T> first = values[0];
    values[0] = first + values[1];
    values[1] = first - values[1];
  } else if constexpr (radix % factor == 0 && radix > factor) {
    composite_butterfly<factor, radix / factor>(values);
  } else {
    odd_butterfly<radix>(values);
  }
}

/// For one of `all_radices`. A launch makes that a constant, which leaves one butterfly in the
/// kernel.
template <class T, std::size_t choice = 0>
[[gnu::always_inline]] inline void butterfly_of(int radix, Complex<T>* values) {
  if constexpr (choice < all_radices.size()) {
    if (radix == all_radices[choice]) return butterfly<all_radices[choice]>(values);
    butterfly_of<T, choice + 1>(radix, values);
  }
}

}  // namespace kiln::detail::fourier
