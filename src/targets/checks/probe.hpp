// The kernel that looks for a device's quirks. Each of its threads stores one word of findings.
#pragma once

#include <array>
#include <cstdint>

#include "image/launch_abi.hpp"
#include "ir/module.hpp"
#include "targets/common/order.hpp"
#include "targets/common/quirks.hpp"

namespace kiln::targets::probe {

inline constexpr std::uint32_t iterations = 66'000;

/// The numbers come from the arguments, which keeps them from every compiler.
struct Arguments {
  std::uint64_t findings = 0;  ///< Their address.
  std::uint32_t iteration_count = iterations;
  std::array<float, 7> numbers{1 + 0x1p-12F, 1 + 0x1p-11F, 0.125F, 3e38F, 3e38F, 1e8F, 0.25F};
  std::uint64_t zero = 0;  ///< Mixed into constants, to the same end.
  LaunchHeader header{};
};

inline constexpr const char* name = "examination";

/// The order lacks only its target.
Order order_for(Quirks possible);
ir::Module module_for(Quirks possible);

/// From all the threads' findings together, which fit in a byte.
Quirks quirks_of(std::uint32_t findings);

}  // namespace kiln::targets::probe
