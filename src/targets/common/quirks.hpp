#pragma once

namespace kiln::targets {

/// What a driver does that its API does not allow, or that the code for it could otherwise rely on
/// not to happen. The run time finds these by trying: see runtime/devices/quirks.hpp.
struct Quirks {
  /// It is one of Mesa's software drivers. See passes/workarounds/loop_budget.hpp.
  bool cuts_loops = false;
  bool alters_fma = false;      ///< It splits an `fma`, or does algebra with one.
  bool scatters_lanes = false;  ///< A subgroup is not a run of consecutive threads.
  bool alters_doubles = false;  ///< Its `fma` of doubles is not IEEE 754's.
  bool alters_halves = false;   ///< Its conversions of binary16, or its arithmetic, are not.

  bool operator==(const Quirks&) const = default;
};

}  // namespace kiln::targets
