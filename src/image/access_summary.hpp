// What kilnc can tell of a kernel's accesses from its arguments and a thread's index alone. With it
// the host runs a few threads in outline before a launch, and sees where they would read and write.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "image/formula.hpp"
#include "ir/module.hpp"

namespace kiln {

/// Something that a thread does, if `condition` holds.
struct Action {
  enum class Kind : std::uint8_t { read, write, atomic_update, failed_check };

  Kind kind = Kind::read;
  Formula::Number condition = 0;
  /// If not, loaded data affects whether it happens or where. An access whose position is unknown
  /// is taken to be of its view's first byte.
  bool is_certain = false;

  /// Of an access: its view's place in the layout, and the bytes that it covers in the buffer.
  std::uint32_t view = 0;
  Formula::Number position = 0;
  std::uint32_t bytes = 0;

  /// Of a check: the numbers for its message, which are an index and its limit.
  std::array<Formula::Number, 2> operands{};
  /// No access goes with the check, so it may be the `&view[size]` that ends a range.
  bool may_take_address = false;

  ir::Site site{};
};

/// An index on one axis at which a condition changes or a remainder wraps around.
struct TurningPoint {
  std::uint32_t axis = 0;
  Formula::Number index = 0;
};

struct AccessSummary {
  static constexpr std::size_t most_formulas = 512;

  std::vector<Formula> formulas{};
  std::uint32_t shared_formulas = 0;  ///< How many, at the start, are the same for all threads.
  std::vector<Action> actions{};      ///< In the order in which a thread comes to them.
  std::vector<TurningPoint> turning_points{};
  /// Some position jumps about with the index, as `i ^ j` does, so any thread may be furthest out.
  bool is_erratic = false;
};

std::string encode(AccessSummary summary);
/// No bytes give a summary with no actions.
AccessSummary decode_summary(std::string_view bytes);

}  // namespace kiln
