// The indices that a kernel runs for. The same types give the extent of a launch, view or buffer.
#pragma once

#include <cstdint>

namespace kiln {

using Index1D = std::int32_t;

/// For launches of 2^31 threads or more. It costs a little more on a GPU.
using LongIndex1D = std::int64_t;

/// Neighbouring threads differ in `x`, which counts columns. `y` counts rows.
struct Index2D {
  std::int32_t x = 0;
  std::int32_t y = 0;

  constexpr Index2D() = default;
  constexpr Index2D(std::int32_t column, std::int32_t row) : x(column), y(row) {}

  /// How many indices an extent holds.
  constexpr std::int64_t size() const { return std::int64_t{x} * y; }

  friend constexpr bool operator==(Index2D, Index2D) = default;
  friend constexpr Index2D operator+(Index2D a, Index2D b) { return {a.x + b.x, a.y + b.y}; }
  friend constexpr Index2D operator-(Index2D a, Index2D b) { return {a.x - b.x, a.y - b.y}; }
};

/// As Index2D, with `z` to count planes.
struct Index3D {
  std::int32_t x = 0;
  std::int32_t y = 0;
  std::int32_t z = 0;

  constexpr Index3D() = default;
  constexpr Index3D(std::int32_t column, std::int32_t row, std::int32_t plane)
      : x(column), y(row), z(plane) {}

  /// How many indices an extent holds.
  constexpr std::int64_t size() const { return std::int64_t{x} * y * z; }

  friend constexpr bool operator==(Index3D, Index3D) = default;
  friend constexpr Index3D operator+(Index3D a, Index3D b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend constexpr Index3D operator-(Index3D a, Index3D b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
};

/// The order of a dense array's elements in memory.
enum class Layout : std::uint8_t {
  row_major,     ///< `x` changes fastest.
  column_major,  ///< The last axis changes fastest.
};

}  // namespace kiln
