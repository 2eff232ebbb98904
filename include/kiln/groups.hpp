// The shape of a launch whose threads cooperate.
#pragma once

#include <cstdint>

#include "kiln/detail/view_parts.hpp"
#include "kiln/kernel/index.hpp"

namespace kiln {
namespace detail {

/// An integer of any type. Unlike a plain one, it takes signed and unsigned values within braces.
class AnyInteger {
 public:
  constexpr AnyInteger(IntegerLike auto value) : value_(static_cast<std::int64_t>(value)) {}
  constexpr operator std::int64_t() const { return value_; }

 private:
  std::int64_t value_;
};

/// An integer, an Index2D or an Index3D. The axes that it lacks are 1.
struct AnyExtent {
  std::int64_t x;
  std::int64_t y = 1;
  std::int64_t z = 1;
  int rank;

  constexpr AnyExtent(IntegerLike auto count) : x(static_cast<std::int64_t>(count)), rank(1) {}
  constexpr AnyExtent(AnyInteger columns, AnyInteger rows) : x(columns), y(rows), rank(2) {}
  constexpr AnyExtent(AnyInteger columns, AnyInteger rows, AnyInteger planes)
      : x(columns), y(rows), z(planes), rank(3) {}
  constexpr AnyExtent(Index2D extent) : AnyExtent(extent.x, extent.y) {}
  constexpr AnyExtent(Index3D extent) : AnyExtent(extent.x, extent.y, extent.z) {}
};

}  // namespace detail

/// Takes the place of a launch's extent. The kernel then has no index parameter: it asks
/// kiln::group and kiln::grid where it is. It is compiled apart for each `size` and `shared_bytes`.
struct Groups {
  detail::AnyExtent count = 1;          ///< How many groups: an integer, an Index2D or an Index3D.
  detail::AnyExtent size = 1;           ///< The threads of each, likewise.
  detail::AnyInteger shared_bytes = 0;  ///< What kiln::dynamic_shared gives each group.
};

}  // namespace kiln
