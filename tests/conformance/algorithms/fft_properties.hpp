// Checks a Fourier transform against one in long double, whatever its shape and layout.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <kiln/fft.hpp>
#include <kiln/random.hpp>
#include <limits>
#include <optional>
#include <ostream>
#include <vector>

#include "conformance/algorithms/inputs.hpp"

namespace kiln::testing {

using Wide = std::complex<long double>;
using WideArray = std::vector<Wide>;

/// By the definition, but for a split at the least prime factor. Terms of zero cost nothing.
inline WideArray wide_transform(const WideArray& line, const WideArray& roots) {
  const std::size_t length = line.size();
  if (length == 1) return line;
  std::size_t factor = 2;
  while (length % factor != 0) ++factor;
  WideArray spectrum(length);
  WideArray part(length / factor);
  for (std::size_t first = 0; first < factor; ++first) {
    for (std::size_t j = 0; j < part.size(); ++j) part[j] = line[first + j * factor];
    if (std::ranges::count(part, Wide{}) == std::ssize(part)) continue;
    const WideArray transformed = wide_transform(part, roots);
    for (std::uint64_t k = 0; k < length; ++k)
      spectrum[k] +=
          transformed[k % part.size()] * roots[k * first % length * (roots.size() / length)];
  }
  return spectrum;
}

inline std::array<int, 3> as_array(Index3D index) { return {index.x, index.y, index.z}; }

/// Transforms a volume, whose elements are row by row, along one axis.
inline void transform_along(WideArray& volume, Index3D extent, int axis) {
  const int length = as_array(extent)[axis];
  const int step = as_array({1, extent.x, extent.x * extent.y})[axis];
  const long double pi = std::acos(-1.0L);  // That of libc++ has only a double's digits.
  WideArray roots(length);
  for (int k = 0; k < length; ++k) roots[k] = std::polar(1.0L, -2 * pi * k / length);
  WideArray line(length);
  for (int start = 0; start < extent.size(); ++start) {
    if (start / step % length != 0) continue;
    for (int k = 0; k < length; ++k) line[k] = volume[start + k * step];
    line = wide_transform(line, roots);
    for (int k = 0; k < length; ++k) volume[start + k * step] = line[k];
  }
}

enum class Placement : std::uint8_t { by_rows, by_columns, with_gaps, in_place };

struct FftCase {
  Index3D extent;  ///< Of the signal.
  FftAxes axes = FftAxes::x;
  Placement signal = Placement::by_rows;
  Placement spectrum = Placement::by_rows;  ///< Only this may be in place, and only if complex.
  int spacing = 1;                          ///< Only one element in so many is not zero.

  bool has_axis(int axis) const {
    return axes == FftAxes::all || (static_cast<int>(axes) >> axis & 1) != 0;
  }

  friend std::ostream& operator<<(std::ostream& out, const FftCase& shape) {
    return out << shape.extent.x << " x " << shape.extent.y << " x " << shape.extent.z << ", axes "
               << static_cast<int>(shape.axes) << ", placements " << static_cast<int>(shape.signal)
               << " and " << static_cast<int>(shape.spectrum);
  }
};

/// A volume in a buffer whose other elements nothing may change.
template <class T>
class Placed {
 public:
  Placed(Queue& queue, Index3D extent, Placement placement) : queue_(queue) {
    const bool has_gaps = placement == Placement::with_gaps;
    const Index3D whole = has_gaps ? Index3D{2 * extent.x + 1, extent.y + 1, extent.z} : extent;
    const int guard = has_gaps ? odd_offset : aligned_offset;
    buffer_ = queue.upload(std::vector<T>(whole.size() + 2 * guard, filler));
    view_ = buffer_.view()
                .subview(guard, whole.size())
                .as_3d(whole, placement == Placement::by_columns ? Layout::column_major
                                                                 : Layout::row_major)
                .strided({has_gaps ? 2 : 1, 1, 1})
                .subview({0, 0, 0}, extent);
  }

  View3D<T> view() const { return view_; }

  /// Its elements must have been written.
  bool has_its_guards() const {
    return std::ranges::count(buffer_.download(), filler) == buffer_.size() - view_.size();
  }

  std::vector<T> elements() const { return queue_.download(view_); }

 private:
  static constexpr T filler{12'345.6F};

  Queue& queue_;
  Buffer<T> buffer_;
  View3D<T> view_;
};

/// The bound that docs/fft.md gives, for `count` elements in each transform.
template <class T>
long double allowed_error(std::int64_t count) {
  const double bound = 1 + std::log2(static_cast<double>(count)) / 6;
  for (int factor = 2; factor <= 31; ++factor) {
    while (count % factor == 0) count /= factor;
  }
  return std::numeric_limits<T>::epsilon() * bound * (count > 1 ? 2 : 1);
}

template <class Element>
long double relative_error(const std::vector<Element>& actual, const WideArray& expected) {
  long double error = 0;
  long double size = 0;
  for (std::size_t at = 0; at < expected.size(); ++at) {
    error += std::norm(Wide(actual[at]) - expected[at]);
    size += std::norm(expected[at]);
  }
  return error == 0 ? 0 : std::sqrt(error / size);
}

template <class Element>
std::vector<Element> narrowed(const WideArray& values) {
  std::vector<Element> elements;
  for (const Wide value : values) {
    if constexpr (std::floating_point<Element>) {
      elements.push_back(static_cast<Element>(value.real()));
    } else {
      elements.emplace_back(value);
    }
  }
  return elements;
}

/// Numbers from -1 to 1 that an `Element` holds exactly.
template <class Element>
WideArray random_signal(std::int64_t size, int spacing = 1) {
  using T = decltype(std::real(Element{}));
  Random random(7, size);
  const auto number = [&] { return 2 * random.uniform<T>() - 1; };
  WideArray signal(size);
  for (std::int64_t at = size - 1; at >= 0; at -= spacing)
    signal[at] = {number(), std::floating_point<Element> ? 0 : number()};
  return signal;
}

/// The elements of a volume that lie within a smaller extent.
inline WideArray cropped(const WideArray& volume, Index3D whole, Index3D part) {
  WideArray kept;
  for (int at = 0; at < whole.size(); ++at) {
    if (at % whole.x < part.x && at / whole.x % whole.y < part.y && at / whole.x / whole.y < part.z)
      kept.push_back(volume[at]);
  }
  return kept;
}

/// Checks the transform of a random signal of `Element`, and the inverse of its true spectrum.
template <class Element>
void expect_fft(const Workspace& on, const FftCase& shape,
                const std::optional<detail::fourier::Tuning>& tuning = {}) {
  using T = decltype(std::real(Element{}));
  using detail::fourier::Direction;
  SCOPED_TRACE(::testing::Message() << shape << ", elements of " << sizeof(Element) << " bytes");
  const WideArray signal = random_signal<Element>(shape.extent.size(), shape.spacing);
  WideArray spectrum = signal;
  std::array<int, 3> kept = as_array(shape.extent);
  std::int64_t count = 1;
  for (bool is_halved = std::floating_point<Element>; const int axis : {0, 1, 2}) {
    if (!shape.has_axis(axis)) continue;
    transform_along(spectrum, shape.extent, axis);
    count *= kept[axis];
    if (std::exchange(is_halved, false)) kept[axis] = kept[axis] / 2 + 1;
  }
  spectrum = cropped(spectrum, shape.extent, {kept[0], kept[1], kept[2]});

  Queue& queue = on.queue();
  const Placed<Element> in_time(queue, shape.extent, shape.signal);
  const Placed<std::complex<T>> apart(queue, {kept[0], kept[1], kept[2]}, shape.spectrum);
  const Placed<std::complex<T>>* in_frequency = &apart;
  if constexpr (!std::floating_point<Element>) {
    if (shape.spectrum == Placement::in_place) in_frequency = &in_time;
  }
  const auto check = [&]<Direction direction>(const auto& in, const WideArray& given,
                                              const auto& out, const WideArray& expected) {
    const auto elements = narrowed<detail::ElementOf<decltype(in.view())>>(given);
    queue.copy(elements, in.view());
    detail::fourier::transform<direction>(on, in.view(), out.view(), shape.axes, tuning);
    EXPECT_LE(relative_error(out.elements(), expected), allowed_error<T>(count));
    EXPECT_TRUE(out.has_its_guards());
    if (in_frequency == &apart) EXPECT_TRUE(same_bytes(in.elements(), elements));
  };
  check.template operator()<Direction::forward>(in_time, signal, *in_frequency, spectrum);
  if (in_frequency == &apart) queue.copy(std::vector<Element>(signal.size()), in_time.view());
  check.template operator()<Direction::inverse>(*in_frequency, spectrum, in_time, signal);
}

}  // namespace kiln::testing
