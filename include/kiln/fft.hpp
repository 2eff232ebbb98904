// Fourier transforms of any length, with NumPy's conventions. See docs/fft.md.
#pragma once

#include "kiln/algorithms/detail/fourier/run.hpp"
#include "kiln/algorithms/fft_axes.hpp"
#include "kiln/algorithms/workspace.hpp"

namespace kiln {

/// `out[k]` is the sum of `in[j] * exp(-2 pi i j k / n)`, along each of `axes`. The elements are
/// std::complex of float or double. If those of `in` are real, `out` has only `n / 2 + 1` along the
/// first of the axes.
void fft(const Workspace& on, const detail::OnDevice auto& in, detail::OnDevice auto&& out,
         FftAxes axes = FftAxes::all) {
  detail::fourier::transform<detail::fourier::Direction::forward>(on, detail::view_of(in),
                                                                  detail::view_of(out), axes);
}

/// Undoes fft, and so divides by `n`. If the elements of `out` are real, `in` has only `n / 2 + 1`
/// along the first of the axes.
void inverse_fft(const Workspace& on, const detail::OnDevice auto& in, detail::OnDevice auto&& out,
                 FftAxes axes = FftAxes::all) {
  detail::fourier::transform<detail::fourier::Direction::inverse>(on, detail::view_of(in),
                                                                  detail::view_of(out), axes);
}

}  // namespace kiln
