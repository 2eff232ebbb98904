#include "passes/analysis/memory_effects.hpp"

#include <algorithm>
#include <limits>

namespace kiln::passes {

using namespace ir;

namespace {

bool may_reach(const std::set<const PointerRoots::Roots*>& targets,
               const MemoryLocation& location) {
  return std::ranges::any_of(
      targets, [&](const auto* target) { return may_share_root(*target, *location.roots); });
}

void add(Effects& whole, const Effects& part) {
  whole.orders_accesses |= part.orders_accesses;
  whole.reads.insert(part.reads.begin(), part.reads.end());
  whole.writes.insert(part.writes.begin(), part.writes.end());
}

}  // namespace

bool Effects::may_read(const MemoryLocation& location) const {
  return orders_accesses || may_reach(reads, location);
}

bool Effects::may_write(const MemoryLocation& location) const {
  return orders_accesses || may_reach(writes, location);
}

class MemoryEffects::Surveyor {
 public:
  Surveyor(FunctionId id, MemoryEffects& result)
      : function_(result.module_.functions[id]), id_(id), result_(result) {}

  void run() {
    Effects& call = result_.calls_[id_];
    survey(function_.body, call);
    call.orders_accesses |= function_.is_declaration() || function_.contains(Op::trap);
  }

 private:
  /// Constructs are numbered from the outside in. This stands for what is around them all.
  static constexpr std::int64_t the_function = -1;
  static constexpr std::int64_t nowhere = std::numeric_limits<std::int64_t>::max();

  /// Returns the outermost construct that a jump in the region names.
  std::int64_t survey(const Region& region, Effects& effects) {
    std::int64_t outermost = nowhere;
    for (const InstructionId id : region) {
      const Instruction& instruction = function_.instructions[id];
      const Op op = instruction.op;
      if (is_construct(op)) {
        outermost = std::min(outermost, survey_construct(instruction, effects));
      } else if (is_jump(op)) {
        outermost = std::min<std::int64_t>(outermost, instruction.target().index);
      } else if (op == Op::ret || op == Op::trap) {
        outermost = the_function;
      } else if (op == Op::call) {
        add(effects, result_.calls_[instruction.callee()]);
      } else if (is_plain_access(instruction)) {
        auto& targets = op == Op::load ? effects.reads : effects.writes;
        targets.insert(&result_.roots.of(id_, instruction.operands[0]));
      } else {
        effects.orders_accesses |= orders_accesses(instruction);
      }
    }
    return outermost;
  }

  std::int64_t survey_construct(const Instruction& construct, Effects& around) {
    Effects& inside = result_.constructs_[id_][construct.id];
    std::int64_t outermost = nowhere;
    for (const Region& region : construct.regions) {
      outermost = std::min(outermost, survey(region, inside));
    }
    inside.may_leave = outermost < construct.id.index;
    add(around, inside);
    return outermost;
  }

  const Function& function_;
  FunctionId id_;
  MemoryEffects& result_;
};

MemoryEffects::MemoryEffects(const Module& module)
    : roots(module), module_(module), calls_(module.functions), constructs_(module.functions) {
  for (const FunctionId id : module.callees_first()) Surveyor(id, *this).run();
}

MemoryLocation FunctionMemory::locate(const Instruction& access) const {
  return passes::locate(whole.module_, whole.roots, id, access);
}

const Effects& FunctionMemory::effects_of(const Instruction& construct_or_call) const {
  return construct_or_call.op == Op::call ? whole.calls_[construct_or_call.callee()]
                                          : whole.constructs_[id].at(construct_or_call.id);
}

}  // namespace kiln::passes
