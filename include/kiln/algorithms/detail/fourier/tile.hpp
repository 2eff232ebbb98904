// The kernel of a TileStep. It is written once for all lengths. A launch makes the radices
// constants, so its loops unroll, and a butterfly's values stay in registers.
#pragma once

#include <algorithm>
#include <optional>

#include "kiln/algorithms/detail/fourier/butterflies.hpp"
#include "kiln/algorithms/detail/fourier/tile_line.hpp"

namespace kiln::detail::fourier {

template <class T>
class Tile {
 public:
  [[gnu::always_inline]] Tile(const TileStep& step, View<T> shared)
      : step_(step),
        reader_(step, shared, step.in.access),
        writer_(step, shared, step.out.access),
        copies_in_(step.in.is_copied()),
        copies_out_(step.out.is_copied()) {}

  [[gnu::always_inline]] void run() const {
    if (copies_in_) reader_.copy_in();
    if (is(Kind::tangled)) tangle();
    descend();
    if (is(Kind::convolved)) ascend();
    if (is(Kind::untangled)) untangle();
    if (copies_out_) writer_.copy_out(!is(Kind::convolved));
  }

 private:
  using Kind = TileStep::Kind;
  using Number = Complex<T>;

  struct Stage {
    int index, before, radix, after;

    bool is_first() const { return before == 1; }
    bool is_last() const { return after == 1; }
  };

  /// Its input `r` is element `rest + r * after` of what is left to do for the frequency `low`. Its
  /// result `r` has the frequency `low + r * before`.
  struct Butterfly {
    int low, rest;
    int place, step;  ///< Of its first element, and from each to the next.
  };

  bool is(Kind kind) const { return step_.kind == kind; }

  [[gnu::always_inline]] void wait_for_line() const {
    if (step_.threads_in_line > 1) group::barrier();
  }

  /// The stages from the elements to their spectrum.
  [[gnu::always_inline]] void descend() const {
    const Radices radices = step_.radices;
    Stage stage{0, 1, 1, step_.length};
    for (; stage.index < radices.size(); ++stage.index) {
      stage.before *= stage.radix;
      stage.radix = radices[stage.index];
      stage.after /= stage.radix;
      if (!stage.is_first()) wait_for_line();
      const TileLine<T> line = stage.is_first() ? reader_ : writer_;
      line.share_out(stage.before * stage.after, [&](int number) __attribute__((always_inline)) {
        const Butterfly own = butterfly_in(line, stage, number);
        Number values[largest_radix];
        for (int r = 0; r < stage.radix; ++r) {
          values[r] = stage.is_first() ? input(line, own, r, stage.after)
                                       : line.kept(own.place + r * own.step);
        }
        butterfly_of(stage.radix, values);
        if (!stage.is_last()) {
          twiddle(stage, own, values);
        } else if (is(Kind::twiddled)) {
          turn(values, stage.radix, step_.outer_circle, line.rest() * stage.before,
               line.rest() * own.low);
        }
        for (int r = 0; r < stage.radix; ++r) {
          if (stage.is_last()) {
            output(line, own, r, stage.before, values[r]);
          } else {
            line.keep(own.place + r * own.step, values[r]);
          }
        }
      });
    }
  }

  /// The same stages backwards make a second transform, which starts from reversed digits.
  [[gnu::always_inline]] void ascend() const {
    const Radices radices = step_.radices;
    Stage stage{radices.size() - 1, step_.length, 1, 1};
    for (; stage.index >= 0; --stage.index) {
      stage.after *= stage.radix;
      stage.radix = radices[stage.index];
      stage.before /= stage.radix;
      wait_for_line();
      writer_.share_out(stage.before * stage.after, [&](int number) __attribute__((always_inline)) {
        const Butterfly own = butterfly_in(writer_, stage, number);
        Number values[largest_radix];
        for (int r = 0; r < stage.radix; ++r) values[r] = writer_.kept(own.place + r * own.step);
        if (!stage.is_last()) twiddle(stage, own, values);
        butterfly_of(stage.radix, values);
        for (int r = 0; r < stage.radix; ++r) {
          if (stage.is_first()) {
            output_of_convolution(own, r, stage.after, values[r]);
          } else {
            writer_.keep(own.place + r * own.step, values[r]);
          }
        }
      });
    }
  }

  /// Neighbours differ in `rest` in the first stage and in `low` after it. So they read and write
  /// neighbouring elements of a line, and use different banks of shared memory.
  [[gnu::always_inline]] Butterfly butterfly_in(const TileLine<T>& line, const Stage& stage,
                                                unsigned number) const {
    const unsigned before = stage.before;
    const int low = static_cast<int>(stage.is_last() ? number : number % before);
    const int rest = static_cast<int>(stage.is_last() ? 0 : number / before);
    return {low, rest, line.place_of_frequency(low, stage.index) + rest,
            stage.is_first() ? step_.layout.first_step.value() : stage.after};
  }

  [[gnu::always_inline]] void twiddle(const Stage& stage, const Butterfly& own,
                                      Number* values) const {
    if (!step_.has_tables) return turn(values, stage.radix, step_.circle, own.rest * stage.before);
    const View<Number> table = complex_view<T>(step_.twiddles).subview(own.rest);
    for (int r = 1; r < stage.radix; ++r) values[r] = values[r] * table[r * stage.after];
  }

  /// Multiplies value `r` by root `first + r * step`. That is a product of two roots, of which 16
  /// values need only seven. Longer chains of products would lose accuracy.
  [[gnu::always_inline]] static void turn(Number* values, int radix, const Circle& circle, int step,
                                          std::optional<int> first = {}) {
    constexpr int run = 4;
    Number fine[run];
    for (int r = 0; r < std::min(radix, run); ++r) {
      fine[r] = circle.root<T>(first.value_or(0) + r * step);
      if (r > 0 || first) values[r] = values[r] * fine[r];
    }
    for (int start = run; start < radix; start += run) {
      const Number coarse = circle.root<T>(start * step);
      for (int r = 0; r < std::min(radix - start, run); ++r)
        values[start + r] = values[start + r] * (r > 0 || first ? coarse * fine[r] : coarse);
    }
  }

  /// Input `r` of a butterfly of the first stage.
  [[gnu::always_inline]] Number input(const TileLine<T>& line, const Butterfly& own, int r,
                                      int after) const {
    const auto element = [&](int first, int k) __attribute__((always_inline)) {
      return step_.scaling.in(copies_in_ || is(Kind::tangled) ? line.kept(own.place + r * own.step)
                                                              : line.read(first, k));
    };
    if (!is(Kind::convolved)) return element(own.rest, r * after);
    if (is_always_padding(r * after)) return {};
    // With no branch, all the loads are in flight together.
    const int k = own.rest + r * after;
    const int inside = std::min(k, step_.count - 1);
    const Number value = element(inside, 0) * complex_view<T>(step_.weights)[inside];
    return k == inside ? value : Number{};
  }

  /// Result `r` of a butterfly of the last stage.
  [[gnu::always_inline]] void output(const TileLine<T>& line, const Butterfly& own, int r,
                                     int before, Number value) const {
    const int place = own.place + r * own.step;
    if (is(Kind::convolved)) {
      line.keep(place, (value * complex_view<T>(step_.filter)[own.low + r * before]).conjugate());
    } else if (is(Kind::untangled)) {
      line.keep(place, value);
    } else {
      put(line, place, own.low, r * before, step_.scaling.out(value));
    }
  }

  [[gnu::always_inline]] void output_of_convolution(const Butterfly& own, int r, int after,
                                                    Number value) const {
    const int k = own.rest + r * after;
    if (is_always_padding(r * after) || k >= step_.count) return;
    put(writer_, own.place + r * own.step, own.rest, r * after,
        step_.scaling.out(value.conjugate() * complex_view<T>(step_.weights)[k]));
  }

  /// A convolution's line fills at most half of the length.
  bool is_always_padding(int k) const { return 2 * k > step_.length; }

  /// Stores result `first + k`, or leaves it in its place to be copied out.
  [[gnu::always_inline]] void put(const TileLine<T>& line, int place, int first, int k,
                                  Number value) const {
    copies_out_ ? line.keep(place, value) : line.write(first, k, value);
  }

  [[gnu::always_inline]] Number real_root(int k) const {
    return step_.has_tables ? complex_view<T>(step_.weights)[k] : step_.outer_circle.root<T>(k);
  }

  /// Each thread takes elements `k` and `half - k` together. The first has the spectrum's extra
  /// element as its opposite, and the middle one is its own.
  [[gnu::always_inline]] void tangle() const {
    const int half = step_.length;
    reader_.share_out(half / 2 + 1, [&](int k) __attribute__((always_inline)) {
      const int low = reader_.place_of_input(k);
      const int high = reader_.place_of_input(half - k);
      if (copies_in_ && k == 0) reader_.keep(high, reader_.read(half));
      const Opposites<T> spectrum = copies_in_
                                        ? Opposites<T>{reader_.kept(low), reader_.kept(high)}
                                        : Opposites<T>{reader_.read(k), reader_.read(half - k)};
      const Opposites<T> pairs = spectrum.tangled(real_root(k), k == 0);
      reader_.keep(high, pairs.high);
      reader_.keep(low, pairs.low);
    });
    wait_for_line();
  }

  [[gnu::always_inline]] void untangle() const {
    const int half = step_.length;
    wait_for_line();
    writer_.share_out(half / 2 + 1, [&](int k) __attribute__((always_inline)) {
      const int low = writer_.place_of_frequency(k);
      const int high = writer_.place_of_frequency(k == 0 ? 0 : half - k);
      const Opposites<T> spectrum =
          Opposites<T>{writer_.kept(low), writer_.kept(high)}.untangled(real_root(k));
      if (copies_out_ && k > 0) {
        writer_.keep(high, spectrum.high);
      } else {
        writer_.write(half - k, 0, spectrum.high);
      }
      put(writer_, low, k, 0, spectrum.low);
    });
  }

  const TileStep& step_;
  /// The thread's line in the first stage and in the others. They differ if neighbouring threads
  /// must read across lines and write along them.
  TileLine<T> reader_, writer_;
  bool copies_in_, copies_out_;
};

template <class T>
KILN_DETAIL_COOPERATES void transform_tile(const TileStep& step) {
  Tile<T>(step, dynamic_shared<T>()).run();
}

}  // namespace kiln::detail::fourier
