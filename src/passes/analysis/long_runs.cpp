#include "passes/analysis/long_runs.hpp"

#include <algorithm>
#include <set>

#include "passes/analysis/memory_location.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

bool has_type(const Function& function, const Instruction& instruction, Type type) {
  return std::ranges::count(function.types(instruction.operands), type) != 0 ||
         std::ranges::count(function.types(instruction.results), type) != 0;
}

class Cutter {
 public:
  Cutter(const Module& module, const Function& function) : module_(module), function_(function) {}

  std::vector<Run> runs{1};

  void add(const Instruction& instruction) {
    const bool is_read = instruction.op == Op::load && is_plain_access(instruction);
    const bool waits = takes_any(instruction, computed_) || takes_any(instruction, deferred_);
    const bool computes = only_computes(module_, function_, instruction);
    const bool is_long = emulated_size(module_, function_, instruction) != 0;
    if (computes && (is_long || waits) && !takes_any(instruction, deferred_)) {
      return put(instruction, runs.back().steps, computed_);
    }
    if (computes && is_long) {
      start_run();
      return put(instruction, runs.back().steps, computed_);
    }
    const bool is_free =
        is_pure(instruction.op) || (is_read && (instruction.attributes.read_only || !has_effects_));
    if (is_free && !waits) return runs.back().before.push_back(instruction.id);
    put(instruction, runs.back().after, deferred_);
    has_effects_ |= !is_pure(instruction.op) && !is_read;
    // What follows a construct may not run, and a construct's own operands are hard to see.
    if (is_construct(instruction.op)) start_run();
  }

 private:
  static bool takes_any(const Instruction& instruction, const std::set<Value>& values) {
    return std::ranges::any_of(instruction.operands,
                               [&](Value value) { return values.contains(value); });
  }

  static void put(const Instruction& instruction, Region& list, std::set<Value>& values) {
    list.push_back(instruction.id);
    for (const Value result : instruction.results) values.insert(result);
  }

  void start_run() {
    runs.emplace_back();
    computed_.clear();
    deferred_.clear();
    has_effects_ = false;
  }

  const Module& module_;
  const Function& function_;
  std::set<Value> computed_;  ///< By the steps of the last run.
  std::set<Value> deferred_;  ///< By what comes after those.
  bool has_effects_ = false;  ///< Whether any of that may write.
};

}  // namespace

std::uint64_t emulated_size(const Module& module, const Function& function,
                            const Instruction& instruction) {
  if (!has_type(function, instruction, Type::f64)) return 0;
  switch (instruction.op) {
    case Op::fadd:
    case Op::fsub:
    case Op::fmul: return 150;
    case Op::fdiv:
    case Op::sqrt:
    case Op::fma:
    case Op::mad: return 300;
    case Op::call: return module.functions[instruction.callee()].is_declaration() ? 2000 : 0;
    default: return 0;
  }
}

bool only_computes(const Module& module, const Function& function, const Instruction& instruction) {
  const bool is_builtin =
      instruction.op == Op::call && module.functions[instruction.callee()].is_declaration();
  return (is_pure(instruction.op) || is_builtin) && instruction.results.size() == 1 &&
         !instruction.operands.empty() && instruction.operands.size() <= 3 &&
         !has_type(function, instruction, Type::ptr);
}

std::vector<Run> cut_into_runs(const Module& module, const Function& function,
                               const Region& region) {
  Cutter cutter(module, function);
  for (const InstructionId id : region) cutter.add(function.instructions[id]);
  return std::move(cutter.runs);
}

}  // namespace kiln::passes
