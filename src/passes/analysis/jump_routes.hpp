#pragma once

#include <cstdint>
#include <vector>

#include "ir/function.hpp"

namespace kiln::passes {

/// How a function's jumps get where they go in a language that has only `break` and `continue`.
///
/// A loop or a switch can be broken out of, and so can a block or `if_else` that is wrapped in a
/// switch of one case or a loop of one iteration. A jump that must pass one of those raises a flag
/// of its destination's and breaks, and a test of the flag follows each that it passes. `continue`
/// and `return` count as unable to pass a wrapper: WGSL would then take threads as parted after it.
class JumpRoutes {
 public:
  /// Where a terminator leads: an `exit` or `repeat` with its construct, or `ret`.
  struct Destination {
    ir::Op op;
    ir::InstructionId construct;

    bool operator==(const Destination&) const = default;
  };

  /// What to do at a jump, or after a construct that it has left.
  enum class Step : std::uint8_t {
    fall,    ///< Nothing: the destination comes next anyway.
    arrive,  ///< `break`, `continue` or `return`.
    relay,   ///< `break`, with the destination's flag raised.
  };

  struct Relay {
    Destination destination;
    Step step;
  };

  explicit JumpRoutes(const ir::Function& function);

  static Destination destination_of(const ir::Instruction& terminator);

  Step step(ir::InstructionId terminator) const { return facts_[terminator].step; }
  bool is_wrapped(ir::InstructionId construct) const { return facts_[construct].is_wrapped; }
  const std::vector<Relay>& relays_after(ir::InstructionId construct) const {
    return facts_[construct].relays;
  }
  bool has_flag(Destination destination) const;

 private:
  class Finder;

  struct Facts {
    Step step = Step::fall;
    bool is_wrapped = false;
    bool has_exit_flag = false;
    bool has_repeat_flag = false;
    std::vector<Relay> relays;
  };

  Table<ir::Instruction, Facts> facts_;
  bool has_return_flag_ = false;
};

}  // namespace kiln::passes
