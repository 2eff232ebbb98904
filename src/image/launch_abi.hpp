// The bytes that pass between the run time and a running kernel, on every compiled back end.
#pragma once

#include <array>
#include <cstdint>

#include "support/bits.hpp"

namespace kiln {

/// Follows the user's arguments in a launch's bytes. In a launch of groups, an index is a group's.
struct LaunchHeader {
  std::array<std::int64_t, 3> extent;  ///< One past the last index on each axis.
  std::array<std::int64_t, 3> origin;  ///< The first. A back end that splits a launch sets it.
  std::uint64_t fault_record;          ///< The bits of a pointer, if the kernel can trap or print.
  std::uint32_t kernel;                ///< Copied to fault and print records.
  std::uint32_t dynamic_shared_bytes;  ///< For a variant that serves several sizes.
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

/// For a kernel that prints, a PrintCounts follows the FaultRecord. After that is room for this
/// many 64-bit words of records: each a PrintRecord and then its operands.
inline constexpr std::uint32_t print_buffer_words = (1U << 18) - 1;

struct PrintCounts {
  std::uint32_t reserved_words;  ///< Of records. The last to be reserved may not have fitted.
  std::uint32_t lost_records;
};

/// Zero marks the end.
struct PrintRecord {
  std::uint32_t site_plus_one;
  std::uint32_t kernel;
};

}  // namespace kiln
