// The error bounds that docs/maths.md publishes.
#pragma once

#include <cstdint>
#include <string_view>

#include "kiln/device.hpp"

namespace kiln::testing {

enum class Column : std::uint8_t { single, dual, fast };

template <class Float>
constexpr Column column_of = sizeof(Float) == 4 ? Column::single : Column::dual;

/// Where the bounds that grow with the argument end.
inline constexpr double largest_t = 1e6;

struct Bound {
  double ulps = 0;
  double ulps_per_t = 0;
  bool absolute = false;
  bool approximate = false;  ///< Fast maths has a form of its own.
  bool flushes = false;      ///< A subnormal argument or result may count as zero.
};

/// From the row that is labelled `row`, or that starts with `family` and lists it. Throws if there
/// is none.
Bound documented_bound(std::string_view row, Column column, Backend backend,
                       std::string_view family = "");

}  // namespace kiln::testing
