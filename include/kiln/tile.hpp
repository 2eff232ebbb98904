// Pieces of matrices that belong to a whole group, and their products. The device's tensor cores
// multiply them where it has any.
//
// All of a group's threads must make each call, with the same arguments. Each may be a barrier.
// A matrix counts as zero outside its extent, so tiles may reach past its edges.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include "kiln/detail/matrix/early_copy.hpp"
#include "kiln/detail/matrix/product.hpp"
#include "kiln/detail/matrix/store.hpp"
#include "kiln/kernel/warp.hpp"

namespace kiln {

template <class T, int Rows, int Columns>
class Tile;

/// A window of `Rows` by `Columns` on a matrix, to multiply by. Where the device can, it is copied
/// to shared memory in the background, and a product waits for that. The matrix must not change
/// while the panel exists.
template <detail::matrix::Factor T, int Rows, int Columns>
class Panel {
  static_assert(Rows > 0 && Columns > 0 && Rows % 16 == 0 && Columns % 16 == 0,
                "a panel's rows and columns are multiples of 16");

 public:
  /// `corner` is the window's first column and row in the matrix.
  explicit Panel(View2D<const T> matrix, Index2D corner = {0, 0}) : window_{matrix, corner} {}

  /// Moves the window. Call it as soon as the old place is done with, so that the copy has time.
  void move_to(Index2D corner) {
    window_.corner = corner;
    copy_.replace(window_);
  }

 private:
  template <class, int, int>
  friend class Tile;

  detail::matrix::Operand<T> operand() const { return window_.cut_after({Columns, Rows}); }

  detail::matrix::Operand<T> window_;
  detail::matrix::EarlyCopy<T> copy_{window_, {Columns, Rows}};
};

/// A matrix whose elements are spread over the registers of a group's threads. The group has whole
/// warps, `Rows` is a multiple of 16 for each of them, and a thread holds at most 256 elements.
/// `Columns` is a multiple of 32, or 1 for a value for each row.
template <class T, int Rows, int Columns>
class Tile {
  static_assert(std::is_arithmetic_v<T> || detail::matrix::NarrowFloat<T>, "a tile holds numbers");
  static_assert(Rows > 0 && Rows <= 256 && Rows % 16 == 0,
                "a tile's rows are a multiple of 16, up to 256");
  static_assert(Columns == 1 || (Columns > 0 && Columns <= 256 && Columns % 32 == 0),
                "a tile's columns are 1, or a multiple of 32 up to 256");

 public:
  using value_type = T;
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;

  /// Every element is `value`.
  explicit Tile(T value = T{}) {
    const std::int64_t threads = group::size().size();
    kiln_require(threads % 32 == 0 && Rows % (threads / 2) == 0,
                 "a tile of {0} rows cannot be shared among {1} threads. Each warp of 32 takes a "
                 "multiple of 16 rows",
                 Rows, threads);
    kiln_require(Rows * Columns <= detail::matrix::most_held * threads,
                 "a tile of {0} elements is too large for {1} threads, which hold 256 each",
                 Rows * Columns, threads);
    fill(value);
  }

  // Only the elements that this thread has are copied.
  Tile(const Tile& other) { *this = other; }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it would copy each element to itself.
  Tile& operator=(const Tile& other) {
    held().layout.repeat(held().size(), [&](int index) { values_[index] = other.values_[index]; });
    return *this;
  }
  ~Tile() = default;

  void fill(T value) { held().fill(value); }

  /// Takes the elements of a matrix, from the column and row of `corner` on.
  template <class From>
  void load(const View2D<From>& matrix, Index2D corner = {0, 0}) {
    const detail::matrix::Window<From> from{matrix, corner};
    held().each([&](int row, int column) {
      held().at(row, column) = static_cast<T>(from[held().place(row, column)]);
    });
  }

  /// Gives them back, where the matrix has room. Other threads see them after a barrier.
  template <class To>
  void store(const View2D<To>& matrix, Index2D corner = {0, 0}) const {
    detail::matrix::store(held(), detail::matrix::Window<To>{matrix, corner});
  }

  /// Adds this tile's part of the product of two matrices, which is from the column and row of
  /// `corner` on. It goes through their whole depth, and fetches ahead.
  template <class Left, class Right>
  void multiply_add(const View2D<Left>& left, const View2D<Right>& right, Index2D corner = {0, 0}) {
    using In = std::remove_const_t<Left>;
    static_assert(std::same_as<In, std::remove_const_t<Right>>,
                  "the two sides of a product have one type");
    kiln_require(left.extent().x == right.extent().y,
                 "the left matrix has {0} columns, and the right one has {1} rows", left.extent().x,
                 right.extent().y);
    add_product<In>({left, {0, corner.y}}, {right.transposed(), {0, corner.x}}, left.extent().x);
  }

  /// Adds the product of two panels.
  template <class In, int Depth>
  void multiply_add(const Panel<In, Rows, Depth>& left, const Panel<In, Depth, Columns>& right) {
    if constexpr (takes_copies<In>) {
      if (right.copy_.exists()) return add_product_of_copies(left.copy_.wait(), right.copy_.wait());
    }
    add_product<In>(left.operand(), right.operand().transposed(), Depth);
  }

  /// Adds the product of a tile and a panel.
  template <class In, int Depth>
  void multiply_add(const Tile<In, Rows, Depth>& left, const Panel<In, Depth, Columns>& right) {
    if constexpr (takes_copies<In>) {
      const detail::matrix::HeldOperand<In> in_registers{left.held()};
      if (right.copy_.exists()) return add_product_of_copies(in_registers, right.copy_.wait());
    }
    add_product<In>(detail::matrix::spill(left.held()), right.operand().transposed(), Depth);
  }

  /// The fold of each row by `op`, which must be associative and commutative.
  template <class Op>
  [[nodiscard]] Tile<T, Rows, 1> reduce_rows(Op op) const {
    kiln_require(warp::size() >= 32, "reducing rows needs warps of 32 threads, not {0}",
                 warp::size(), 0);
    Tile<T, Rows, 1> folds;
    held().reduce_rows(op, folds.held());
    return folds;
  }

 private:
  template <class, int, int>
  friend class Tile;
  template <class Function, class... Ts, int SameRows, int... Widths>
  friend auto map_tiles(Function function, const Tile<Ts, SameRows, Widths>&... tiles);

  static constexpr int capacity =
      std::min(Columns == 1 ? Rows : Rows * Columns / 32, detail::matrix::most_held);

  template <class In>
  static constexpr bool takes_copies = detail::matrix::NarrowFloat<In> && std::same_as<T, float>;

  detail::matrix::Held<T> held() {
    return {detail::matrix::TileLayout(detail::matrix::unit_of_device()), {Columns, Rows}, values_};
  }
  detail::matrix::Held<const T> held() const {
    return {detail::matrix::TileLayout(detail::matrix::unit_of_device()), {Columns, Rows}, values_};
  }

  template <class In>
  void add_product(const detail::matrix::Operand<In>& left,
                   const detail::matrix::Operand<In>& right, int depth) {
    namespace matrix = detail::matrix;
    static_assert(matrix::Factor<In>,
                  "tiles multiply float, double, Half, BFloat16 and 8-bit integers");
    static_assert(matrix::suits_tensor_cores<T, In> || std::same_as<T, double>,
                  "products are summed in a tile of float, of int for integers, or of double");
    static_assert(Columns > 1, "a product needs a tile of at least 32 columns");
    constexpr bool is_exact = matrix::suits_tensor_cores<T, In> && !std::same_as<In, float>;
    matrix::add_product<is_exact>(held(), left, right, depth, matrix::usual_steps(held()));
  }

  template <class Left, class In>
  void add_product_of_copies(const Left& left, const detail::matrix::Swizzled<In>& right) {
    const detail::matrix::SliceProduct<T, In, Left> product{held(), left, right.transposed()};
    detail::ptx::go_on_together(product.sums.layout.threads());
    product.start();
    product.finish();
  }

  T values_[capacity];
};

/// A tile of what `function` makes of the elements at each place in the tiles. If it takes one more
/// argument, that is the place as an Index2D. A tile of one column counts for all columns. Several
/// threads call the function for an element of such a tile, so it should have no effects.
template <class Function, class... Ts, int Rows, int... Widths>
[[nodiscard]] auto map_tiles(Function function, const Tile<Ts, Rows, Widths>&... tiles) {
  constexpr int columns = std::max({Widths...});
  static_assert(((Widths == columns || Widths == 1) && ...), "the tiles' columns differ");
  const auto call = [&](Index2D place, const Ts&... values) {
    if constexpr (std::invocable<Function&, const Ts&...>) {
      return function(values...);
    } else {
      return function(values..., place);
    }
  };
  Tile<decltype(call({}, Ts{}...)), Rows, columns> result;
  const auto held = result.held();
  held.each([&](int row, int column) {
    held.at(row, column) = call(held.place(row, column), tiles.held().at(row, column)...);
  });
  return result;
}

}  // namespace kiln
