// What goes into a back end's compiler, and what comes out. Each has a function
//
//     Code compile(passes::Runner& runner, const Kernel& kernel, const Target& target);
//
// which lowers the runner's module for the device that `target` describes, and prints it. None
// needs a driver or a device. Each throws UnsupportedFeature for a kernel that the device could not
// run. The module has been specialised, and its arguments have room for the LaunchHeader.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "image/divisors.hpp"
#include "image/kernel_image.hpp"
#include "ir/module.hpp"
#include "kiln/device.hpp"
#include "passes/group_shape.hpp"
#include "targets/common/wishes.hpp"

namespace kiln::targets {

using passes::GroupShape;

/// When to give each thread several indices of a launch over an extent.
enum class Coarsening : std::uint8_t { never, where_it_pays, always };

/// A buffer with the stack and heap of each thread that runs at once.
struct Scratch {
  static constexpr std::uint32_t group_threads = 128;  ///< In a launch over an extent, at most.

  std::uint32_t view;  ///< Its offset in the arguments.
  std::uint32_t bytes_for_thread;
  std::uint32_t most_threads;  ///< But there is always room for one group.
};

/// One variant of a kernel, apart from its IR.
struct Kernel {
  std::string name;
  std::uint32_t header_offset = 0;  ///< Of the LaunchHeader, in the arguments.
  int rank = 1;                     ///< How many axes the launch has.
  GroupShape group{1, 1, 1};        ///< For a launch over an extent, this is only a proposal.
  bool over_groups = false;
  Coarsening coarsening = Coarsening::never;

  // As in AcceleratorOptions.
  bool fast_math = false;
  bool reproducible_math = false;
  DoubleMode doubles = DoubleMode::exact;

  ByteRange divisor_room{};  ///< In the arguments.
  std::vector<SteadyValue> steady{};
  bool is_watched = true;  ///< Whether the run time may grant its wishes.
  std::optional<Scratch> scratch{};
  bool has_host_addresses = false;  ///< Among its pointers, which then need all their bits.
};

/// How a launch is cut into groups.
struct Tiling {
  GroupShape group{1, 1, 1};  ///< The threads of each.
  GroupShape step{1, 1, 1};   ///< How much of the extent each covers.
  std::uint32_t rows =
      1;  ///< That each thread takes. Then the extent below counts threads along y.
  /// The extent to launch over in place of the user's, in a variant that knows that.
  std::optional<Extent> extent{};
  /// Of one grid, for a kernel with a Scratch. Over an extent, that one grid covers it all in
  /// turns.
  std::optional<std::uint32_t> most_groups{};
};

/// The part of a compiled kernel that is alike on all back ends.
struct Code {
  std::string name;
  std::string source{};
  std::vector<ir::Site> sites{};  ///< Where it can trap or print.
  Tiling tiling{};
  DivisorPlan divisors{};
  std::vector<Wish> wishes{};
};

/// `Plan` is what one back end's driver must know to load and launch it.
template <class Plan>
struct CodeWith : Code {
  Plan plan;

  void archive(auto& pass) { pass(static_cast<Code&>(*this), plan); }
};

inline std::vector<ir::Site> sites_of(const ir::Module& module) {
  return {module.sites.begin(), module.sites.end()};
}

}  // namespace kiln::targets
