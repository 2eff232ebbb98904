// Finds the atomics that many threads apply to a few places, without looking at the results.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "ir/module.hpp"

namespace kiln::passes {

/// One number or a short array, to which the kernel does nothing but apply one operation.
struct Counters {
  ir::Value start;  ///< A pointer that never varies.
  std::uint32_t count;
  bool is_array;  ///< Then each update has the start with some offsets, which may lead outside.
  std::vector<ir::InstructionId> updates;
};

struct CounterRules {
  /// Gives the bytes from the start of the view at that offset in the arguments to the end of its
  /// buffer, if they are known and few. Without it, no array is found.
  std::function<std::optional<std::uint64_t>(std::uint32_t)> room_of{};
  bool with_float_sums = false;
};

std::vector<Counters> find_counters(const ir::Module& module, const CounterRules& rules);

/// Whether no run of the entry adds floats to the same place twice. If one did, its two numbers
/// would have an order, which adding them up apart would lose.
bool adds_floats_once(const ir::Module& module);

}  // namespace kiln::passes
