// A butterfly is a transform so short that it stays in registers. Its length is its radix.
#pragma once

#include <array>
#include <cstddef>
#include <numeric>

#include "kiln/algorithms/detail/fourier/complex.hpp"
#include "kiln/detail/loop_hints.hpp"

namespace kiln::detail::fourier {

/// Each of these has code of its own. The primes share one loop, which keeps programs small.
inline constexpr std::array small_radices{2, 3, 4, 5, 6, 8, 9, 10, 12, 15, 16};
inline constexpr std::array prime_radices{7, 11, 13, 17, 19, 23, 29, 31};
inline constexpr int largest_radix = prime_radices.back();

/// The root's power `k` times `value`, which at some angles takes fewer operations.
template <int order, class T>
[[gnu::always_inline]] inline Complex<T> turned(Complex<T> value, int k) {
  if (k == 0) return value;
  if (4 * k == order) return value.times_minus_i();
  return value * exact_roots<T, order>[k];
}

/// For an odd radix of at most `most`. Results `k` and `radix - k` differ only in the sign of their
/// sines, so they share their sums.
template <int most, class T>
[[gnu::always_inline]] inline void odd_butterfly(int radix, const Complex<T>* roots,
                                                 Complex<T>* values) {
  const int half = radix / 2;
  const Complex<T> first = values[0];
  Complex<T> sums[most / 2];
  Complex<T> differences[most / 2];
  for (int j = 1; j <= half; ++j) {
    sums[j - 1] = values[j] + values[radix - j];
    differences[j - 1] = values[j] - values[radix - j];
    values[0] = values[0] + sums[j - 1];
  }
  for (int k = 1; k <= half; ++k) {
    Complex<T> even = first.plus_product(sums[0], roots[k].real);
    Complex<T> odd = differences[0] * roots[k].imaginary;
    for (int j = 2; j <= half; ++j) {
      const Complex<T> root = roots[j * k % radix];
      even = even.plus_product(sums[j - 1], root.real);
      odd = odd.plus_product(differences[j - 1], root.imaginary);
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
  KILN_DETAIL_UNROLLED
  for (int x = 0; x < columns; ++x) {
    Complex<T> column[rows];
    KILN_DETAIL_UNROLLED
    for (int y = 0; y < rows; ++y)
      column[y] = values[(y * columns + (is_coprime ? x * rows : x)) % radix];
    butterfly<rows>(column);
    KILN_DETAIL_UNROLLED
    for (int y = 0; y < rows; ++y) table[y][x] = turned<radix>(column[y], is_coprime ? 0 : x * y);
  }
  KILN_DETAIL_UNROLLED
  for (int y = 0; y < rows; ++y) butterfly<columns>(table[y]);
  KILN_DETAIL_UNROLLED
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
    odd_butterfly<radix>(radix, exact_roots<T, radix>.data(), values);
  }
}

/// The roots of each prime radix, in the row of half that number.
template <class T>
inline constexpr auto prime_roots = [] {
  std::array<std::array<Complex<T>, largest_radix>, largest_radix / 2 + 1> rows{};
  for (const int prime : prime_radices) {
    for (int k = 0; k < prime; ++k) rows[prime / 2][k] = exact_root<T>(k, prime);
  }
  return rows;
}();

/// A launch makes the radix a constant, which leaves one butterfly in the kernel, with no loop.
template <class T, std::size_t choice = 0>
[[gnu::always_inline]] inline void butterfly_of(int radix, Complex<T>* values) {
  if constexpr (choice < small_radices.size()) {
    if (radix == small_radices[choice]) return butterfly<small_radices[choice]>(values);
    butterfly_of<T, choice + 1>(radix, values);
  } else {
    odd_butterfly<largest_radix>(radix, prime_roots<T>[radix / 2].data(), values);
  }
}

}  // namespace kiln::detail::fourier
