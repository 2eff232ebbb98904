#include "passes/analysis/uniform_work.hpp"

#include <algorithm>

#include "passes/analysis/memory_location.hpp"

namespace kiln::passes {

using namespace ir;

bool is_pure_builtin(const Function& function) {
  return function.is_builtin &&
         std::ranges::count(function.types(function.parameters), Type::ptr) == 0;
}

class UniformWork::Finder {
 public:
  Finder(const Module& module, const Function& entry, UniformWork& result)
      : module_(module), entry_(entry), result_(result), is_uniform_(entry.values) {}

  void visit(const Region& region) {
    for (const InstructionId id : region) {
      const Instruction& instruction = entry_.instructions[id];
      if (is_terminator(instruction.op) || !fits_in(instruction, instruction)) {
        result_.size_of_rest_ += size_of(instruction);
        for (const Region& inner : instruction.regions) visit(inner);
        continue;
      }
      result_.parts_.push_back(id);
      result_.is_part_[id] = true;
      for (const Value value : instruction.results) is_uniform_[value] = true;
      entry_.walk({id}, [&](const Instruction& inner) { result_.size_ += size_of(inner); });
    }
  }

 private:
  /// Loads of arguments, and their addresses, cost nothing. A call under a branch is mostly for a
  /// rare case, so what a callee calls is left out.
  std::uint64_t size_of(const Instruction& instruction) const {
    if (instruction.op == Op::call) {
      const Function& callee = module_.functions[instruction.callee()];
      return callee.noinline ? 1 : callee.size(callee.body);
    }
    const bool is_free = instruction.op == Op::offset || instruction.op == Op::within ||
                         instruction.op == Op::bitcast || is_terminator(instruction.op) ||
                         reads_fixed_place(module_, entry_, instruction);
    return is_free ? 0 : 1;
  }

  bool fits_in(const Instruction& part, const Instruction& instruction) const {
    const auto is_at_hand = [&](Value value) {
      const Instruction* definition = entry_.definition(value);
      return entry_.constant(value) || is_uniform_[value] ||
             (definition && part.id < definition->id);
    };
    const auto all_fit = [&](const Region& region) {
      return std::ranges::all_of(
          region, [&](InstructionId id) { return fits_in(part, entry_.instructions[id]); });
    };
    return is_harmless(part, instruction) &&
           std::ranges::all_of(instruction.operands, is_at_hand) &&
           std::ranges::all_of(instruction.regions, all_fit);
  }

  /// A loop might not end for arguments with which the kernel would never have come to it.
  bool is_harmless(const Instruction& part, const Instruction& instruction) const {
    switch (instruction.op) {
      case Op::block:
      case Op::if_else:
      case Op::switch_on:
      case Op::opaque_zero: return true;
      case Op::exit: return part.id <= instruction.target();
      case Op::address: return module_.variables[instruction.variable()].space != Space::local;
      case Op::load: return reads_fixed_place(module_, entry_, instruction);
      case Op::call: return is_pure_builtin(module_.functions[instruction.callee()]);
      default: return is_pure(instruction.op) && !instruction.operands.empty();
    }
  }

  const Module& module_;
  const Function& entry_;
  UniformWork& result_;
  Table<ValueInfo, bool> is_uniform_;
};

UniformWork::UniformWork(const Module& module, const Function& entry)
    : is_part_(entry.instructions) {
  Finder(module, entry, *this).visit(entry.body);
}

}  // namespace kiln::passes
