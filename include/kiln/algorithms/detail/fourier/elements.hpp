// The kernels in which a thread makes one result, at its own index, as WebGL needs.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kiln/algorithms/detail/fourier/real_pairs.hpp"
#include "kiln/algorithms/detail/fourier/steps.hpp"

namespace kiln::detail::fourier {

template <class T>
[[gnu::always_inline]] inline View<Complex<T>> complex_view(const Bytes& bytes) {
  return bytes.cast<Complex<T>>();
}

inline std::int32_t stage_exponent(std::int32_t k, const TableStep& step) {
  std::int32_t before = 1;
  std::int32_t after = step.size / step.radices[0];
  for (int stage = 1; k < after && after > 1; ++stage) {
    before *= step.radices[stage - 1];
    after /= step.radices[stage];
  }
  return k / after * (k % after) * before;
}

template <class T>
void fill_table(Index1D k, const TableStep& step) {
  using enum TableStep::Kind;
  Complex<T>& entry = complex_view<T>(step.table)[k];
  if (step.kind == circle || step.kind == stages) {
    entry = step.circle.root<T>(step.kind == stages ? stage_exponent(k, step) : k);
    return;
  }
  const std::uint64_t j = step.kind == filter ? std::min(k, step.size - k) : k;
  const Complex<T> root =
      step.circle.root<T>(static_cast<std::int32_t>(j * j % step.circle.points()));
  entry = step.kind == chirp             ? root
          : 2 * j < step.circle.points() ? root.conjugate()
                                         : Complex<T>{};
}

/// The line of the input that goes through a result's index.
class LineThrough {
 public:
  LineThrough(Index3D at, int axis, const Volume& volume)
      : position_(axis == 0   ? at.x
                  : axis == 1 ? at.y
                              : at.z),
        step_(volume.distance({axis == 0, axis == 1, axis == 2})),
        start_(volume.distance(at) - position_ * step_) {}

  std::int32_t position() const { return position_; }
  std::int64_t distance(std::int32_t position) const { return start_ + position * step_; }

 private:
  std::int32_t position_;
  std::int64_t step_, start_;
};

template <class T>
Complex<T> mapped(Index3D at, const MapStep& step) {
  using enum MapStep::Kind;
  const LineThrough line(at, step.axis, step.in);
  const std::int32_t k = line.position();
  const std::int32_t length = LineThrough(step.extent, step.axis, step.in).position();
  const auto in = [&](std::int32_t j) { return complex_view<T>(step.in.bytes)[line.distance(j)]; };
  const auto table = [&] { return complex_view<T>(step.table)[k]; };
  switch (step.kind.value()) {
    case from_real: return {step.in.bytes.cast<T>()[line.distance(k)], 0};
    case mirror: {
      const Complex<T> value = in(std::min(k, length - k));
      if (k == 0 || k == length - k) return {value.real, 0};
      return k < length - k ? value : value.conjugate();
    }
    case untangle: {
      const std::int32_t half = step.in_length;
      const Opposites<T> opposites{in(k == half ? 0 : k), in(k == 0 ? 0 : half - k)};
      return opposites.untangled(table()).low;
    }
    case tangle: return Opposites<T>{in(k), in(length - k)}.tangled(table(), k == 0).low;
    case weigh:
      return k < step.in_length ? step.scaling.out(step.scaling.in(in(k)) * table()) : Complex<T>{};
    default: return in(k);
  }
}

template <class T>
void map_element(Index3D at, const MapStep& step) {
  const Complex<T> value = mapped<T>(at, step);
  if (step.kind == MapStep::Kind::to_real) {
    step.out.bytes.cast<T>()[step.out.distance(at)] = value.real;
  } else {
    complex_view<T>(step.out.bytes)[step.out.distance(at)] = value;
  }
}

/// One root stands for both the term's own and the twiddle of the result.
template <class T>
void sum_element(Index3D at, const SumStep& step) {
  const LineThrough line(at, step.axis, step.in);
  const auto position = static_cast<std::uint32_t>(line.position());
  const std::uint32_t before = step.before;
  const std::uint32_t radix = step.radix;
  const std::uint32_t low = position % before;
  const std::uint32_t result = position / before % radix;
  const std::uint32_t rest = position / before / radix;
  const std::uint32_t spacing = before * step.after;
  const std::uint32_t length = spacing * radix;

  Complex<T> sum{};
  std::uint32_t exponent = result * rest * before;
  for (std::uint32_t from = low + rest * before; from < length; from += spacing) {
    const Complex<T> term =
        complex_view<T>(step.in.bytes)[line.distance(static_cast<std::int32_t>(from))];
    sum = sum + step.scaling.in(term)*complex_view<T>(step.table)[exponent];
    exponent += result * spacing;
    if (exponent >= length) exponent -= length;
  }
  complex_view<T>(step.out.bytes)[step.out.distance(at)] = step.scaling.out(sum);
}

}  // namespace kiln::detail::fourier
