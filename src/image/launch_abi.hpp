// The bytes that pass between the run time and a running kernel, on every compiled back end.
#pragma once

#include <array>
#include <cstdint>

#include "support/bits.hpp"

namespace kiln {

/// Follows the user's arguments in a launch's bytes.
struct LaunchHeader {
  std::array<std::int64_t, 3> extent;  ///< One past the last index on each axis.
  std::array<std::int64_t, 3> origin;  ///< The first. A back end that splits a launch sets it.
  std::uint64_t fault_record;          ///< The bits of a pointer, if the kernel can trap.
  std::uint32_t kernel;                ///< Copied to the fault record.
  std::uint32_t unused;
};

constexpr std::uint32_t header_offset(std::uint32_t size_of_arguments) {
  return round_up<std::uint32_t>(size_of_arguments, alignof(LaunchHeader));
}

/// Zero until a thread traps. The first to swap its site in fills the rest.
struct FaultRecord {
  std::uint32_t site_plus_one;
  std::uint32_t kernel;
  std::array<std::int64_t, 3> thread;
  std::array<std::int64_t, 2> operands;
};

}  // namespace kiln
