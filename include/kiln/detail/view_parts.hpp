// What the views are made of. All that leads to a check is always_inline: see kiln_check.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "kiln/detail/intrinsics.hpp"
#include "kiln/kernel/index.hpp"

namespace kiln::detail {

/// The line of the call that has it as a default argument.
struct SourceLine {
  const char* file;
  int line;

  [[gnu::always_inline]] SourceLine(const char* path = __builtin_FILE(),
                                    int number = __builtin_LINE())
      : file(path), line(number) {}

  [[gnu::always_inline]] void check(bool holds, const char* message, std::int64_t first,
                                    std::int64_t second) const {
    kiln_check(holds, message, first, second, file, line);
  }
};

/// Integers, and what stands for one, such as an enumerator or a Specialized<int>.
template <class T>
concept IntegerLike = std::convertible_to<T, std::int64_t> && requires(T value) { value % 2; };

/// An integer that remembers where the user wrote it, since operator[] takes no second argument.
struct Position {
  std::int64_t value;
  SourceLine where;

  [[gnu::always_inline]] Position(IntegerLike auto number, SourceLine line = {})
      : value(static_cast<std::int64_t>(number)), where(line) {}
};

struct Position2D {
  Position x, y;

  [[gnu::always_inline]] Position2D(IntegerLike auto column, IntegerLike auto row,
                                    SourceLine line = {})
      : x(column, line), y(row, line) {}
  [[gnu::always_inline]] Position2D(Index2D index, SourceLine line = {})
      : Position2D(index.x, index.y, line) {}
};

struct Position3D {
  Position x, y, z;

  [[gnu::always_inline]] Position3D(IntegerLike auto column, IntegerLike auto row,
                                    IntegerLike auto plane, SourceLine line = {})
      : x(column, line), y(row, line), z(plane, line) {}
  [[gnu::always_inline]] Position3D(Index3D index, SourceLine line = {})
      : Position3D(index.x, index.y, index.z, line) {}
};

inline constexpr const char* index_is_outside = "index {0} is outside a view of {1} elements";
inline constexpr const char* x_is_outside = "x = {0} is outside a view of {1} columns";
inline constexpr const char* y_is_outside = "y = {0} is outside a view of {1} rows";
inline constexpr const char* z_is_outside = "z = {0} is outside a view of {1} planes";

constexpr std::uint64_t as_unsigned(std::int64_t value) {
  return static_cast<std::uint64_t>(value);
}

[[gnu::always_inline]] inline std::int64_t checked_index(Position index, std::int64_t extent,
                                                         const char* message) {
  index.where.check(as_unsigned(index.value) < as_unsigned(extent), message, index.value, extent);
  return index.value;
}

[[gnu::always_inline]] inline void check_start(Position start, std::int64_t extent) {
  start.where.check(as_unsigned(start.value) <= as_unsigned(extent),
                    "a subview cannot start at {0} in an extent of {1}", start.value, extent);
}

[[gnu::always_inline]] inline void check_subview(Position start, std::int64_t count,
                                                 std::int64_t extent) {
  check_start(start, extent);
  start.where.check(count >= 0, "a subview cannot have {0} elements", count, 0);
  const std::uint64_t end = as_unsigned(start.value) + as_unsigned(count);
  start.where.check(end <= as_unsigned(extent), "a subview cannot end at {0} in an extent of {1}",
                    static_cast<std::int64_t>(end), extent);
}

[[gnu::always_inline]] inline Stride checked_stride(std::int64_t elements, SourceLine where) {
  where.check(elements <= INT32_MAX, "a stride of {0} elements is more than the largest, {1}",
              elements, INT32_MAX);
  return {static_cast<std::int32_t>(elements)};
}

/// One dimension of a view that need not be contiguous.
template <class Extent>
struct Axis {
  Extent extent = 0;
  Stride stride;

  /// How many elements in memory lie between the first index and this one.
  [[gnu::always_inline]] std::int64_t distance(std::int64_t index) const {
    return index * std::int64_t{stride.elements};
  }

  [[gnu::always_inline]] std::int64_t distance(Position index, const char* message) const {
    return distance(checked_index(index, extent, message));
  }

  [[gnu::always_inline]] Axis part(Position start, Position count) const {
    check_subview(start, count.value, extent);
    return {static_cast<Extent>(count.value), stride};
  }

  [[gnu::always_inline]] Axis every(Position step) const {
    step.where.check(step.value > 0 && step.value <= INT32_MAX,
                     "a step of {0} is not between 1 and {1}", step.value, INT32_MAX);
    const auto divisor = static_cast<Extent>(step.value);
    return {extent / divisor + (extent % divisor != 0 ? 1 : 0),
            checked_stride(distance(step.value), step.where)};
  }
};

using ShortAxis = Axis<std::int32_t>;
using LongAxis = Axis<std::int64_t>;

template <class T>
[[gnu::always_inline]] inline T* first_element(const ViewOrigin& origin) {
  return reinterpret_cast<T*>(static_cast<char*>(kiln_view_address(origin.handle)) + origin.offset);
}

template <class T>
[[gnu::always_inline]] inline T& element_at(const ViewOrigin& origin, std::int64_t distance,
                                            SourceLine where) {
  kiln_check_halo(origin.handle, origin.offset + distance * std::int64_t{sizeof(T)}, where.file,
                  where.line);
  return first_element<T>(origin)[distance];
}

template <class T>
[[gnu::always_inline]] inline ViewOrigin advanced(const ViewOrigin& origin, std::int64_t elements) {
  return {origin.handle, origin.offset + elements * std::int64_t{sizeof(T)}};
}

/// Elements that a view of `To` may refer to: the same type, and no less const.
template <class From, class To>
concept ViewableAs = std::same_as<From, To> || std::same_as<const From, To>;

/// Lets the views make each other, and the host classes take them apart.
struct ViewAccess {
  template <class View, class... Parts>
  [[gnu::always_inline]] static View make(const ViewOrigin& origin, const Parts&... parts) {
    return View(origin, parts...);
  }

  template <class View>
  [[gnu::always_inline]] static const ViewOrigin& origin(const View& view) {
    return view.origin_;
  }
};

}  // namespace kiln::detail
