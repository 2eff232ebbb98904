// One line of a tile, as a thread finds it in the input, in shared memory and in the output.
#pragma once

#include <array>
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
    slot_ = is_across ? own % lines : own / threads;
    thread_ = static_cast<int>(is_across ? own / lines : own % threads);
    const Index3D tile = grid::index();
    first_in_tile_ = step.first_line + tile.x * static_cast<int>(lines);
    const int fourth = step.has_fourth ? tile.z / step.third_extent : 0;
    const bool is_shuffled = step.in.is_copied_across() || step.out.is_copied_across();
    at_ = {first_in_tile_ + (is_shuffled ? line_when_copied_across() : static_cast<int>(slot_)),
           tile.y, tile.z - fourth * step.third_extent, fourth};
    in_ = at_[0] * std::int64_t{step.in.line} + outer_start_in(step.in);
    out_ = at_[0] * std::int64_t{step.out.line} + outer_start_in(step.out);
  }

  /// Calls `visit` for this thread's share of the numbers below `count`, if the line exists.
  [[gnu::always_inline]] void share_out(int count, auto visit) const {
    if (!step_.has_whole_tiles && at_[0] >= step_.end_of_lines) return;
    const int threads = step_.threads_in_line;
    for (int first = 0; first < count; first += threads) {
      if (count % threads == 0 || first + thread_ < count) visit(first + thread_);
    }
  }

  /// Its number among the `after` lines that a long one was split into.
  int rest() const {
    const auto& is_rest = step_.is_rest;
    return at_[0] * is_rest[0] + at_[1] * is_rest[1] + at_[2] * is_rest[2] + at_[3] * is_rest[3];
  }

  /// Elements `first + k` of the input and the output. The parts of the sum stay apart, so that a
  /// constant `k` is a constant distance.
  [[gnu::always_inline]] Complex<T> read(int first, int k = 0) const {
    const std::int64_t pitch = step_.in.element;
    return complex_view<T>(step_.in.bytes)[in_ + first * pitch + k * pitch];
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
      place += (stage + 1 < stages ? k % radix : k) *
               (stage > 0 ? after : step_.layout.first_step.value());
      k /= radix;
    }
    return static_cast<int>(place);
  }
  [[gnu::always_inline]] int place_of_frequency(unsigned k) const {
    return place_of_frequency(k, step_.radices->size());
  }

  // The copies move real numbers. A vector can then load and store whole runs of them, where it
  // would take the parts of complex ones lane by lane.

  [[gnu::always_inline]] void copy_in() const {
    const View<T> in = step_.in.bytes.template cast<T>();
    if (!step_.in.is_copied_across()) {
      return share_out(2 * step_.count,
                       [&](int k) { number(place_of_input(k >> 1), k & 1) = in[2 * in_ + k]; });
    }
    for_each_run(step_.in, [&](int k, int bundle, std::int64_t low, std::int64_t high) {
      const Complex<T> if_even{in[low], in[low + 1]};
      const Complex<T> if_odd{in[high - 1], in[high]};
      const int place = place_of_input(k);
      shared_[index_of(bundle, place, 0)] = is_odd() ? if_odd.real : if_even.real;
      shared_[index_of(bundle, place, 1)] = is_odd() ? if_odd.imaginary : if_even.imaginary;
    });
    group::barrier();
  }

  [[gnu::always_inline]] void copy_out(bool is_spectrum) const {
    const View<T> out = step_.out.bytes.template cast<T>();
    const auto place_of = [&](int k) __attribute__((always_inline)) {
      return is_spectrum ? place_of_frequency(k) : place_of_input(k);
    };
    if (!step_.out.is_copied_across()) {
      return share_out(2 * step_.count,
                       [&](int k) { out[2 * out_ + k] = number(place_of(k >> 1), k & 1); });
    }
    group::barrier();
    for_each_run(step_.out, [&](int k, int bundle, std::int64_t low, std::int64_t high) {
      const int real = index_of(bundle, place_of(k), 0);
      const int imaginary = real + step_.layout.lanes;
      const std::array<T, 2> if_even{shared_[real], shared_[real + 1]};
      const std::array<T, 2> if_odd{shared_[imaginary - 1], shared_[imaginary]};
      out[low] = is_odd() ? if_odd[0] : if_even[0];
      out[high] = is_odd() ? if_odd[1] : if_even[1];
    });
  }

 private:
  int lane() const { return static_cast<int>(slot_ % step_.layout.lanes); }
  int own_bundle() const { return static_cast<int>(slot_ / step_.layout.lanes); }
  bool is_odd() const { return (slot_ & 1) != 0; }

  /// Element `k` of a bundle's lines is a run of real numbers in memory, and a lane copies its own
  /// from each half of the run. So an even lane meets a real part in the low half, an odd lane an
  /// imaginary part in the high half, and each takes that line for its own.
  int line_when_copied_across() const {
    const int lanes = step_.layout.lanes;
    return own_bundle() * lanes + (lane() + (is_odd() ? lanes : 0)) / 2;
  }

  /// One vector copies the runs of all bundles for a `k`, since they are neighbours in memory.
  [[gnu::always_inline]] void for_each_run(const Lines& lines, auto visit) const {
    const int lanes = step_.layout.lanes;
    const int bundles = group::size().x / lanes;
    const std::int64_t start = first_in_tile_ + outer_start_in(lines);
    for (int k = own_bundle(); k < step_.count; k += bundles) {
      for (int bundle = 0; bundle < bundles; ++bundle) {
        const std::int64_t low =
            2 * (start + k * std::int64_t{lines.element} + bundle * lanes) + lane();
        visit(k, bundle, low, low + lanes);
      }
    }
  }

  std::int64_t outer_start_in(const Lines& lines) const {
    return at_[1] * lines.outer[0] + at_[2] * lines.outer[1] + at_[3] * lines.outer[2];
  }

  int index_of(int bundle, int place, int part) const {
    return (2 * (bundle * step_.layout.places + place) + part) * step_.layout.lanes + lane();
  }
  [[gnu::always_inline]] T& number(int place, int part) const {
    return shared_[index_of(own_bundle(), place, part)];
  }

  const TileStep& step_;
  View<T> shared_;
  unsigned slot_;  ///< Where the tile keeps the line.
  int thread_;     ///< Which of the line's threads this is.
  int first_in_tile_;
  std::array<int, 4> at_;
  std::int64_t in_, out_;
};

}  // namespace kiln::detail::fourier
