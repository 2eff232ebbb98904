// std::complex multiply, divide, conjugate and norm in float and double on small whole numbers.
#pragma once

#include <cmath>
#include <complex>
#include <cstdint>

namespace std_complex_small_integers {

template <class T>
inline std::complex<T> lattice_point(std::uint32_t bits) {
  return {static_cast<T>(static_cast<std::int32_t>(bits & 7u) - 4),
          static_cast<T>(static_cast<std::int32_t>((bits >> 3) & 7u) - 3)};
}

template <class T>
inline std::uint32_t nearest(T value) {
  return static_cast<std::uint32_t>(static_cast<std::int32_t>(std::floor(value + T(0.5))));
}

template <class T>
inline std::uint64_t evaluate(std::uint32_t word, std::uint32_t at) {
  const std::complex<T> z = lattice_point<T>(at);
  std::complex<T> value;
  for (std::uint32_t n = 0; n < 4; ++n) value = value * z + lattice_point<T>(word >> (6u * n));

  const std::complex<T> divisor(T(5), z.imag());
  const std::complex<T> quotient = (std::conj(value) * divisor) / divisor;
  std::uint64_t total = nearest(std::norm(z));
  total = total * 10007u + nearest(value.real());
  total = total * 10007u + nearest(value.imag());
  return total * 10007u + nearest(quotient.real() + T(3) * quotient.imag());
}

inline std::uint64_t run(std::uint32_t i, const std::uint32_t* data) {
  return evaluate<float>(data[i], i) * 31u + evaluate<double>(data[(i + 1u) & 1023u], i >> 4);
}

}  // namespace std_complex_small_integers
