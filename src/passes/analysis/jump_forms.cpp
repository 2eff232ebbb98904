#include "passes/analysis/jump_forms.hpp"

namespace kiln::passes {

using namespace ir;

JumpForms::JumpForms(const Function& function)
    : function_(function), places_(function.instructions) {
  survey(function.body, {}, {});
}

void JumpForms::survey(const Region& region, InstructionId parent, InstructionId breakable) {
  for (std::size_t index = 0; index < region.size(); ++index) {
    const Instruction& instruction = function_.instructions[region[index]];
    places_[instruction.id] = {parent, breakable, {}};
    if (!is_construct(instruction.op)) continue;
    places_[instruction.id].follower = region[index + 1];
    for (const Region& inner : instruction.regions) {
      survey(inner, instruction.id, is_breakable(instruction) ? instruction.id : breakable);
    }
  }
}

JumpForm JumpForms::form(const Instruction& jump) const {
  if (jump.op == Op::ret) return JumpForm::returns;
  const Destination destination = Destination::of(jump);
  const InstructionId own = parent(jump.id);
  const bool is_in_loop_itself = function_.instructions[own].op == Op::loop;
  if (destination == at_end_of(own) || (jump.target() == own && !is_in_loop_itself)) {
    return JumpForm::falls;
  }
  const InstructionId nearest = breakable_around(jump.id);
  if (!nearest) return JumpForm::far;
  if (jump.target() == nearest) return jump.op == Op::exit ? JumpForm::breaks : JumpForm::continues;
  return destination == after(nearest) ? JumpForm::breaks : JumpForm::far;
}

Destination JumpForms::after(InstructionId construct) const {
  const bool runs_on = follower(construct).op == Op::unreachable && parent(construct);
  return runs_on ? at_end_of(parent(construct)) : Destination{Op::exit, construct};
}

Destination JumpForms::at_end_of(InstructionId construct) const {
  const bool is_loop = function_.instructions[construct].op == Op::loop;
  return is_loop ? Destination{Op::repeat, construct} : after(construct);
}

}  // namespace kiln::passes
