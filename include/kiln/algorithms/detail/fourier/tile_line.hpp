// One line of a tile, as a thread finds it in the input, in shared memory and in the output.
#pragma once

#include <bit>
#include <cstdint>

#include "kiln/algorithms/detail/fourier/elements.hpp"
#include "kiln/kernel/grid.hpp"
#include "kiln/kernel/group.hpp"

namespace kiln::detail::fourier {

/// A stage of butterflies works in place, so that each is alone with its elements. It leaves the
/// spectrum with the digits of its indices reversed, where each digit counts up to one radix.
template <class T>
class TileLine {
 public:
  [[gnu::always_inline]] TileLine(const TileStep& step, View<T> shared, Lines::Access access)
      : step_(step), shared_(shared) {
    const unsigned own = group::index().x;
    const unsigned threads = step.threads_in_line;
    const unsigned lines = group::size().x / threads;
    const bool is_across = access == Lines::Access::across && threads > 1;
    slot_ = static_cast<int>(is_across ? own % lines : own / threads);
    thread_ = static_cast<int>(is_across ? own / lines : own % threads);
    const Index3D tile = grid::index();
    at_ = {tile.x * static_cast<int>(lines) + slot_, tile.y, tile.z % step.third_extent,
           tile.z / step.third_extent};
    in_ = start_in(step.in);
    out_ = start_in(step.out);
  }

  /// Calls `visit` for this thread's share of the numbers below `count`, if the line exists.
  [[gnu::always_inline]] void share_out(int count, auto visit) const {
    if (!step_.has_whole_tiles && at_[0] >= step_.line_count) return;
    const int threads = step_.threads_in_line;
    for (int first = 0; first < count; first += threads) {
      if (count % threads == 0 || first + thread_ < count) visit(first + thread_);
    }
  }

  /// Which of the `after` lines this is, that a long one was split into.
  int rest() const {
    const auto& is_rest = step_.is_rest;
    return at_[0] * is_rest[0] + at_[1] * is_rest[1] + at_[2] * is_rest[2] + at_[3] * is_rest[3];
  }

  /// Elements `first + k` of the input and the output. The parts of the sum stay apart, so that a
  /// constant `k` is a constant distance.
  [[gnu::always_inline]] Complex<T> read(int first, int k = 0) const {
    const std::int64_t pitch = step_.in.element;
    const Complex<T>& element = complex_view<T>(step_.in.bytes)[in_ + first * pitch + k * pitch];
    return std::bit_cast<Complex<T>>(std::bit_cast<Whole>(element));
  }
  [[gnu::always_inline]] void write(int first, int k, Complex<T> value) const {
    const std::int64_t pitch = step_.out.element;
    complex_view<T>(step_.out.bytes)[out_ + first * pitch + k * pitch] = value;
  }

  [[gnu::always_inline]] Complex<T> kept(int place) const {
    return {number(place, 0), number(place, 1)};
  }
  [[gnu::always_inline]] void keep(int place, Complex<T> value) const {
    number(place, 0) = value.real;
    number(place, 1) = value.imaginary;
  }

  /// The place of element `k` before the first stage.
  int place_of_input(unsigned k) const {
    const unsigned run = step_.length / step_.radices.value()[0];
    return static_cast<int>(k + k / run * (step_.layout.first_step - run));
  }

  /// After so many stages, the first place of the elements whose frequency is `k` so far.
  [[gnu::always_inline]] int place_of_frequency(unsigned k, int stages) const {
    unsigned place = 0;
    unsigned after = step_.length;
    for (int stage = 0; stage < stages; ++stage) {
      const unsigned radix = step_.radices.value()[stage];
      after /= radix;
      place += (stage + 1 < stages ? k % radix : k) * (stage > 0 ? after : step_.layout.first_step.value());
      k /= radix;
    }
    return static_cast<int>(place);
  }
  [[gnu::always_inline]] int place_of_frequency(unsigned k) const {
    return place_of_frequency(k, step_.radices->size());
  }

  /// These copy real numbers, not pairs, so that a vector of lines takes plain transpositions.
  [[gnu::always_inline]] void copy_in() const {
    const View<T> in = step_.in.bytes.template cast<T>();
    share_out(2 * step_.count,
              [&](int k) { number(place_of_input(k >> 1), k & 1) = in[2 * in_ + k]; });
  }
  [[gnu::always_inline]] void copy_out(bool is_spectrum) const {
    const View<T> out = step_.out.bytes.template cast<T>();
    share_out(2 * step_.count, [&](int k) {
      out[2 * out_ + k] =
          number(is_spectrum ? place_of_frequency(k >> 1) : place_of_input(k >> 1), k & 1);
    });
  }

 private:
  using Whole = Complex<T>;

  std::int64_t start_in(const Lines& lines) const {
    return at_[0] * std::int64_t{lines.line} +
           (at_[1] * lines.outer[0] + at_[2] * lines.outer[1] + at_[3] * lines.outer[2]);
  }

  [[gnu::always_inline]] T& number(int place, int part) const {
    const TileLayout& layout = step_.layout;
    return shared_[slot_ * layout.line + place * layout.place + part * layout.imaginary];
  }

  const TileStep& step_;
  View<T> shared_;
  int slot_;    ///< Which line of the tile it is.
  int thread_;  ///< Which of the line's threads this is.
  std::array<int, 4> at_;
  std::int64_t in_, out_;
};

}  // namespace kiln::detail::fourier
