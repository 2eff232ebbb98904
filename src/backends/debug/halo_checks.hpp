#pragma once

#include <cstddef>
#include <span>

#include "image/kernel_image.hpp"

namespace kiln::debug {

/// While it lives, kiln_check_halo on this thread heeds the HeldBytes among a launch's arguments.
class HaloChecks {
 public:
  HaloChecks(const ArgumentLayout& layout, std::span<const std::byte> arguments);
  HaloChecks(const HaloChecks&) = delete;
  HaloChecks& operator=(const HaloChecks&) = delete;
  ~HaloChecks();

  /// Whether that byte is held for one of the launch's views with that handle, if there are any.
  bool allows(std::uint64_t handle, std::int64_t offset) const;

 private:
  const ArgumentLayout& layout_;
  std::span<const std::byte> arguments_;
};

}  // namespace kiln::debug
