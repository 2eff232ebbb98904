#include "targets/cuda/tied_registers.hpp"

#include <algorithm>
#include <vector>

namespace kiln::cuda {
namespace {

using namespace ir;

/// With fewer, ptxas has registers to spare and finds the same by itself.
constexpr std::size_t least_tied_parameters = 32;

class Ties {
 public:
  explicit Ties(const Function& function)
      : function_(function),
        lives_(function.values),
        exits_(function.instructions),
        ties_(function.values) {}

  Table<ValueInfo, Value> find() {
    const auto matters = [](const Instruction& each) {
      return each.op == Op::ptx || each.parameters().size() >= least_tied_parameters;
    };
    if (!function_.contains(matters)) return std::move(ties_);
    walk(function_.body, {}, &Ties::survey);
    time_ = 0;
    walk(function_.body, {}, &Ties::tie);
    for (const Value value : tied_) ties_[value] = owner_of(value);
    return std::move(ties_);
  }

 private:
  /// Times count instructions, and a construct comes after what it holds.
  struct Life {
    const Instruction* setter = nullptr;
    InstructionId loop;  ///< The innermost in which it is set.
    std::size_t start = 0, end = 0;
    bool is_lent = false;  ///< Whether another value has its register.
  };
  using Visit = void (Ties::*)(const Instruction&, InstructionId, std::size_t);

  /// `visit` also gets the innermost loop around the instruction, and the time before its regions.
  void walk(const Region& region, InstructionId loop, Visit visit) {
    for (const InstructionId id : region) {
      const Instruction& instruction = function_.instructions[id];
      const std::size_t entry = time_;
      for (const Region& inner : instruction.regions)
        walk(inner, instruction.op == Op::loop ? id : loop, visit);
      ++time_;
      (this->*visit)(instruction, loop, entry);
    }
  }

  void survey(const Instruction& instruction, InstructionId loop, std::size_t /*entry*/) {
    for (const Value operand : instruction.operands) lives_[operand].end = time_;
    for (const Value result : instruction.results)
      lives_[result] = {&instruction, loop, time_, time_};
    for (const Value parameter : instruction.parameters()) lives_[parameter].loop = instruction.id;
    if (instruction.op == Op::exit) exits_[instruction.target()].push_back(&instruction);
  }

  void tie(const Instruction& instruction, InstructionId loop, std::size_t entry) {
    if (instruction.op == Op::ptx) {
      tie_results(instruction, instruction.operands, [&](const Life& operand) {
        return operand.end == time_ && operand.loop == loop;
      });
    } else if (instruction.op == Op::repeat) {
      tie_next_values(instruction);
    } else if (exits_[instruction.id].size() == 1) {
      tie_results(instruction, exits_[instruction.id].front()->operands,
                  [&](const Life& operand) { return operand.start > entry; });
    }
  }

  void tie_results(const Instruction& instruction, const Values& operands, auto is_free) {
    for (std::size_t index = 0; index < instruction.results.size(); ++index) {
      const Value operand = operands[index];
      if (!function_.constant(operand) && is_free(lives_[operand]) &&
          std::ranges::count(operands, operand) == 1) {
        lend(operand, instruction.results[index]);
      }
    }
  }

  void tie_next_values(const Instruction& repeat) {
    if (repeat.operands.size() < least_tied_parameters) return;
    const ValueRange parameters = function_.instructions[repeat.target()].parameters();
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      const Life& old = lives_[parameters[index]];
      const Value next = owner_of(repeat.operands[index]);
      const Life& life = lives_[next];
      // Arithmetic on floats is one instruction, so it may write what it reads.
      if (life.setter != nullptr && is_pure(life.setter->op) && is_float(function_.type(next)) &&
          life.loop == old.loop && old.end <= life.start && !old.is_lent) {
        lend(parameters[index], next);
      }
    }
  }

  void lend(Value from, Value to) {
    lives_[from].is_lent = true;
    ties_[to] = from;
    tied_.push_back(to);
  }

  Value owner_of(Value value) const {
    while (ties_[value]) value = ties_[value];
    return value;
  }

  const Function& function_;
  Table<ValueInfo, Life> lives_;
  Table<Instruction, std::vector<const Instruction*>> exits_;
  Table<ValueInfo, Value> ties_;
  Values tied_;
  std::size_t time_ = 0;
};

}  // namespace

Table<ValueInfo, Value> find_tied_registers(const Function& function) {
  return Ties(function).find();
}

}  // namespace kiln::cuda
