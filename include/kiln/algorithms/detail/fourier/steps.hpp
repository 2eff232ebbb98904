// The launches that a transform is made of, as their kernels' arguments. They serve floats and
// doubles alike, so their views are of bytes.
//
// A *line* is the elements along the axis that is transformed. A line of length `n * m` is split as
// Cooley and Tukey did: `m` transforms of length `n`, a *twiddle* (a root of unity) for each
// result, and `n` transforms of length `m`. That repeats, so each piece of the work has a length,
// the product of the lengths `before` it, and that of the lengths `after` it.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <variant>

#include "kiln/algorithms/detail/fourier/complex.hpp"
#include "kiln/groups.hpp"
#include "kiln/kernel/specialized.hpp"
#include "kiln/kernel/view.hpp"

namespace kiln::detail::fourier {

using Bytes = View<std::byte>;

/// The lengths of a tile's stages, in one integer so that the compiler can unroll a loop over them.
class Radices {
 public:
  static constexpr int most_stages = 8;

  constexpr void append(int radix) { bits_ |= as_unsigned(radix) << (8 * size()); }
  constexpr int operator[](int stage) const { return static_cast<int>(bits_ >> (8 * stage) & 255); }
  constexpr int size() const { return (std::bit_width(bits_) + 7) / 8; }
  bool operator==(const Radices&) const = default;

 private:
  std::uint64_t bits_ = 0;
};

/// Kernels only transform forwards. The inverse is the conjugate of the transform of the
/// conjugate, over the length, so it takes a factor for each part of a number on its way in or out.
struct Scaling {
  Constant sign_in = 1;  ///< Of the imaginary part.
  Constant real_out = 1, imaginary_out = 1;

  static Scaling inverse(std::int64_t length) {
    const double share = 1 / static_cast<double>(length);
    return {-1, share, -share};
  }

  template <class T>
  Complex<T> in(Complex<T> value) const {
    return {value.real, value.imaginary * sign_in.as<T>()};
  }
  template <class T>
  Complex<T> out(Complex<T> value) const {
    return {value.real * real_out.as<T>(), value.imaginary * imaginary_out.as<T>()};
  }
};

/// Fills a table with roots of unity. Element `k` is as its kind says.
struct TableStep {
  enum class Kind : std::uint8_t {
    circle,  ///< Root `k`.
    stages,  ///< For `k = r * after + rest`, the twiddle of result `r` of a stage's butterfly.
    chirp,   ///< Root `k * k`, on a circle of twice the line's length.
    filter,  ///< The chirp's conjugate, from both ends of the table, with zeros between.
  };

  Specialized<Kind> kind;
  Bytes table;
  std::int32_t size;
  Circle circle;
  Radices radices{};
};

/// A step in memory, in elements. Kernels are compiled apart for a step of one.
class Pitch {
 public:
  Pitch(std::int64_t elements = 0) : elements_(elements), is_one_(elements == 1) {}
  operator std::int64_t() const { return is_one_ ? 1 : elements_; }

 private:
  std::int64_t elements_;
  Specialized<bool> is_one_;
};

/// A volume of numbers, for a step that has a thread for each of its results.
struct Volume {
  Bytes bytes;
  Pitch x;
  std::int64_t y, z;

  std::int64_t distance(Index3D at) const { return at.x * std::int64_t{x} + at.y * y + at.z * z; }
};

/// Makes each element of a line from one or two of another line, whose length is `in_length`.
struct MapStep {
  enum class Kind : std::uint8_t {
    copy,
    from_real,
    to_real,
    mirror,    ///< Completes the half of a spectrum that a real line has.
    untangle,  ///< See real_pairs.hpp. The table is the circle of the real line's length.
    tangle,
    weigh,  ///< Multiplies by the table, and pads with zeros.
  };

  Specialized<Kind> kind;
  Index3D extent;  ///< Of the results.
  Specialized<int> axis;
  std::int32_t in_length;
  Volume in, out;
  Bytes table{};
  Scaling scaling{};
};

/// Transforms of a short length within each line, in which each result is a plain sum.
struct SumStep {
  Index3D extent;
  std::int32_t axis, before, radix, after;
  Volume in, out;
  Bytes table;  ///< The circle of the whole line's length.
  Scaling scaling;
};

/// Where a TileStep reads or writes. Its lines have four coordinates, and a tile has neighbours
/// along the first.
struct Lines {
  enum class Access : std::uint8_t {
    along,   ///< Neighbouring threads take neighbouring elements of a line.
    across,  ///< They take the same element of neighbouring lines.
    /// These two are for a CPU, which copies its tile in and out by loops that suit its vectors.
    copied_along,   ///< The elements of a line lie side by side.
    copied_across,  ///< The lines do, and the tile is whole.
  };

  bool is_copied() const { return access == Access::copied_along || is_copied_across(); }
  bool is_copied_across() const { return access == Access::copied_across; }

  Bytes bytes;
  Specialized<Access> access;
  Pitch element, line;
  std::array<std::int64_t, 3> outer;  ///< The strides of the other coordinates.
};

/// Where a tile keeps its elements in shared memory. Its lines form *bundles*, which have a line
/// for each lane of a CPU's vector, or just one on a GPU. A *place* has one element of each line of
/// a bundle: all the real parts, and then all the imaginary ones.
struct TileLayout {
  Specialized<int> lanes;
  Specialized<int> places;      ///< Of a bundle.
  Specialized<int> first_step;  ///< In places, between the elements of a first stage's butterfly.
};

/// Each group takes a tile of lines through all their stages, in shared memory.
struct TileStep {
  enum class Kind : std::uint8_t {
    plain,
    twiddled,   ///< More steps follow, so each result takes a twiddle on the `outer_circle`.
    untangled,  ///< The input is real, in pairs. The `outer_circle` is of the real length.
    tangled,    ///< The same for the output.
    convolved,  ///< Bluestein's transform of `count` elements, padded to the `length`.
  };

  Specialized<Kind> kind;
  Specialized<int> length;
  Specialized<Radices> radices;
  Specialized<int> threads_in_line;
  Specialized<bool> has_whole_tiles, has_tables;
  TileLayout layout;

  Lines in, out;
  std::int32_t count;  ///< Of a line's elements in memory, less the extra one of a spectrum.
  std::int32_t first_line, end_of_lines;  ///< Along the first coordinate.
  Specialized<bool> has_fourth;           ///< If so, the grid's z holds it and the third.
  std::int32_t third_extent;
  /// Which coordinate counts up to `after`, as a 1 among zeros. The twiddles depend on it.
  std::array<std::int32_t, 4> is_rest{};
  Scaling scaling{};

  Circle circle, outer_circle;
  Bytes twiddles{};  ///< Of the stages.
  Bytes weights{};   ///< The outer circle for real lines, or the chirp.
  Bytes filter{};    ///< The spectrum that a convolution multiplies by.
};

struct TileLaunch {
  Groups groups;
  TileStep step;
};

using Step = std::variant<TableStep, MapStep, SumStep, TileLaunch>;

}  // namespace kiln::detail::fourier
