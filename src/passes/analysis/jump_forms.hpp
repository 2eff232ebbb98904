// How jumps are written in a language like C.
//
// `break` leaves the nearest loop or switch, which is called a breakable here. A switch with no
// cases is a wrapper: code that runs once, and is there to be broken out of.
#pragma once

#include <cstdint>

#include "ir/function.hpp"

namespace kiln::passes {

/// Where a terminator leads: an `exit` or `repeat` with its construct, or `ret`.
struct Destination {
  ir::Op op = ir::Op::unreachable;
  ir::InstructionId construct{};

  static Destination of(const ir::Instruction& terminator) {
    return {terminator.op, is_jump(terminator.op) ? terminator.target() : ir::InstructionId{}};
  }
  bool operator==(const Destination&) const = default;
};

enum class JumpForm : std::uint8_t {
  falls,  ///< Nothing need be written: the destination comes next anyway.
  breaks,
  continues,  ///< Never from within a switch, where Direct3D's compiler refuses it.
  returns,
  far,  ///< It takes a `goto`.
};

inline bool is_breakable(const ir::Instruction& construct) {
  return construct.op == ir::Op::loop || construct.op == ir::Op::switch_on;
}

class JumpForms {
 public:
  explicit JumpForms(const ir::Function& function);

  /// Of an `exit`, `repeat` or `ret`.
  JumpForm form(const ir::Instruction& jump) const;

  /// The construct that holds an instruction, and the nearest breakable around it, if there are
  /// any.
  ir::InstructionId parent(ir::InstructionId id) const { return places_[id].parent; }
  ir::InstructionId breakable_around(ir::InstructionId id) const { return places_[id].breakable; }

  /// The instruction that comes next in a construct's region.
  const ir::Instruction& follower(ir::InstructionId construct) const {
    return function_.instructions[places_[construct].follower];
  }

  /// Where control comes when it runs off the end of a construct. That is an exit from it, unless
  /// `unreachable` follows, for which nothing is written: then it runs on to the end of the parent.
  Destination after(ir::InstructionId construct) const;

  /// The same for the end of one of its regions, from which a loop repeats.
  Destination at_end_of(ir::InstructionId construct) const;

 private:
  struct Place {
    ir::InstructionId parent;
    ir::InstructionId breakable;
    ir::InstructionId follower;
  };
  void survey(const ir::Region& region, ir::InstructionId parent, ir::InstructionId breakable);

  const ir::Function& function_;
  Table<ir::Instruction, Place> places_;
};

}  // namespace kiln::passes
