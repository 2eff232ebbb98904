// One side of a product, as the matrix units read it.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include "kiln/detail/matrix/unrolled.hpp"
#include "kiln/kernel/half.hpp"
#include "kiln/kernel/strided_views.hpp"

namespace kiln::detail::matrix {

template <class T>
concept NarrowFloat = std::same_as<T, Half> || std::same_as<T, BFloat16>;
template <class T>
concept Byte = std::same_as<T, std::int8_t> || std::same_as<T, std::uint8_t>;

/// What can be multiplied, and what its products are summed in.
template <class T>
concept Factor = NarrowFloat<T> || Byte<T> || std::same_as<T, float> || std::same_as<T, double>;
template <class T>
using SumOfProducts =
    std::conditional_t<NarrowFloat<T>, float, std::conditional_t<Byte<T>, int, T>>;

template <class Sum>
Sum widened(Factor auto number) {
  return static_cast<Sum>(number);
}

/// A sum of integers wraps, as it does in a tensor core.
template <class Sum>
[[gnu::always_inline]] inline Sum plus_product(Sum sum, Sum left, Sum right) {
  if constexpr (std::integral<Sum>) {
    return static_cast<Sum>(static_cast<std::make_unsigned_t<Sum>>(sum) + left * right);
  } else {
    return sum + left * right;
  }
}

inline Index2D swapped(Index2D index) { return {index.y, index.x}; }

/// A matrix from a corner on, with zeros all around it. Nothing here is checked.
template <class T>
struct Window {
  View2D<T> matrix;
  Index2D corner;

  Window transposed() const { return {matrix.transposed(), swapped(corner)}; }

  bool has(Index2D place) const {
    const auto is_below = [](int first, int step, int end) {
      return static_cast<unsigned>(first) + static_cast<unsigned>(step) <
             static_cast<unsigned>(end);
    };
    return is_below(corner.x, place.x, matrix.extent().x) &&
           is_below(corner.y, place.y, matrix.extent().y);
  }

  /// Whether it has all the elements of a rectangle at its corner.
  bool covers(Index2D extent) const { return has({0, 0}) && has({extent.x - 1, extent.y - 1}); }

  T* address(Index2D place) const {
    const Index2D stride = matrix.stride();
    return first_element<T>(ViewAccess::origin(matrix)) +
           (std::int64_t{corner.y} * stride.y + std::int64_t{corner.x} * stride.x) +
           (std::int64_t{place.y} * stride.y + std::int64_t{place.x} * stride.x);
  }

  std::remove_const_t<T> operator[](Index2D place) const {
    return has(place) ? *address(place) : std::remove_const_t<T>{};
  }

  Window moved(Index2D step) const { return {matrix, corner + step}; }

  /// With nothing of the matrix past a rectangle at its corner.
  Window cut_after(Index2D extent) const {
    const auto end = [](int first, int size, int limit) {
      return std::clamp<std::int64_t>(std::int64_t{first} + size, 0, limit);
    };
    return {matrix.subview({0, 0}, {end(corner.x, extent.x, matrix.extent().x),
                                    end(corner.y, extent.y, matrix.extent().y)}),
            corner};
  }

  /// Whether memory runs along x. It is a constant, and says so if memory runs along neither axis.
  /// Ask it of a window that no such answer has chosen, since all are given at once.
  bool runs_along_x() const {
    return kiln_is_known(matrix.stride().x == 1) || !kiln_is_known(matrix.stride().y == 1);
  }

  /// Whether each row is contiguous, and starts at a multiple of that many bytes.
  bool has_aligned_rows(int bytes) const {
    const auto start =
        static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(address({0, 0})));
    const auto pitch = static_cast<std::uint32_t>(matrix.stride().y) * std::uint32_t{sizeof(T)};
    return matrix.stride().x == 1 && ((start | pitch) & static_cast<std::uint32_t>(bytes - 1)) == 0;
  }
};

/// Its x is the depth that a product sums over. Its y is its breadth: the product's rows for the
/// left side, and its columns for the right.
template <class T>
using Operand = Window<const T>;

/// What a group makes at a time: a tile of one of a batch of products, over a part of its depth.
struct Share {
  Index2D corner;
  int batch, part;
  int first_depth, depth;
};

/// How a product goes through its depth.
struct Steps {
  std::int32_t depth = 0;   ///< Of a slice in shared memory. Tensor cores always take 128 bytes.
  std::int32_t stages = 0;  ///< For tensor cores: how many slices shared memory has room for.
  /// For vectors: how many of a thread's rows and columns are in registers at a time.
  std::int32_t block_rows = 0;
  std::int32_t block_columns = 0;
};

}  // namespace kiln::detail::matrix
