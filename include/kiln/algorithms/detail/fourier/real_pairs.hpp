// A real line of even length is transformed as a complex one of half the length, whose elements are
// its pairs. That gives the spectra of its even and odd elements tangled together.
#pragma once

#include "kiln/algorithms/detail/fourier/complex.hpp"

namespace kiln::detail::fourier {

/// Elements `k` and `half - k` of a spectrum, where `half` is the length of the complex line.
template <class T>
struct Opposites {
  Complex<T> low, high;

  /// From the complex line's spectrum to the real one's. `root` is root `k` of the real length.
  Opposites untangled(Complex<T> root) const { return mixed(root.times_minus_i()); }

  /// The way back. Where `k` is zero both elements are real, whatever their imaginary parts say.
  Opposites tangled(Complex<T> root, bool is_first) const {
    const Opposites spectrum = is_first ? Opposites{{low.real, 0}, {high.real, 0}} : *this;
    return spectrum.mixed(root.times_minus_i().conjugate());
  }

 private:
  Opposites mixed(Complex<T> factor) const {
    const Complex<T> even = (low + high.conjugate()) * T{0.5};
    const Complex<T> odd = (low - high.conjugate()) * (factor * T{0.5});
    return {even + odd, (even - odd).conjugate()};
  }
};

}  // namespace kiln::detail::fourier
