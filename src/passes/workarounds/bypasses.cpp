#include "passes/workarounds/bypasses.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;
using Instructions = std::span<const InstructionId>;

/// How many times the paths through some code may double.
class Forks {
 public:
  Forks(const Function& function, const Table<Function, int>& of_callees, int most)
      : function_(function), of_callees_(of_callees), most_(most), of_(function.instructions) {
    measure(function.body);
  }

  /// It stops counting just past the most.
  int in(Instructions run) const {
    int total = 0;
    for (const InstructionId id : run) total = std::min(total + of_[id], most_ + 1);
    return total;
  }

  bool are_few_in(Instructions run) const { return in(run) <= most_; }

  /// As much of the start of `run` as has few, or else as far as its first fork.
  Instructions first_stretch(Instructions run) const {
    std::size_t length = 0;
    for (int total = 0; length < run.size(); ++length) {
      if (total > 0 && of_[run[length]] > 0 && total + of_[run[length]] > most_) break;
      total += of_[run[length]];
    }
    return run.first(length);
  }

 private:
  int measure(const Region& region) {
    for (const InstructionId id : region) {
      const Instruction& instruction = function_.instructions[id];
      if (instruction.op == Op::call) of_[id] = of_callees_[instruction.callee()];
      for (const Region& inner : instruction.regions) of_[id] = std::max(of_[id], measure(inner));
      if (is_construct(instruction.op)) of_[id] += std::bit_width(instruction.regions.size() - 1);
    }
    return in(region);
  }

  const Function& function_;
  const Table<Function, int>& of_callees_;
  int most_;
  Table<Instruction, int> of_;
};

/// A shader cannot keep one of these in a variable, so each user makes its own.
bool names_memory(const Instruction* instruction) {
  return instruction != nullptr && (instruction->op == Op::address || instruction->op == Op::word);
}

class Bypasser final : public Rewriter {
 public:
  Bypasser(const Function& function, Builder& builder, const Forks& forks)
      : Rewriter(function, builder),
        forks_(forks),
        ends_(function.instructions),
        last_uses_(function.values) {
    number(function.body);
  }

  void run() {
    bind(source.parameters, build.function().parameters);
    lay_out(source.body);
  }

 private:
  void number(const Region& region) {
    for (const InstructionId id : region) {
      ++count_;
      note_uses(source.instructions[id].operands);
      for (const Region& inner : source.instructions[id].regions) number(inner);
      ends_[id] = count_;
    }
  }

  void note_uses(const Values& operands) {
    for (const Value operand : operands) {
      last_uses_[operand] = count_;
      const Instruction* definition = source.definition(operand);
      if (names_memory(definition)) note_uses(definition->operands);
    }
  }

  void lay_out(Instructions region) {
    if (forks_.are_few_in(region)) return emit(region);
    for (Instructions rest = region.first(region.size() - 1); !rest.empty();) {
      const Instructions stretch = forks_.first_stretch(rest);
      bypass(stretch);
      rest = rest.subspan(stretch.size());
    }
    emit(region.last(1));
  }

  void bypass(Instructions stretch) {
    Values outliving;
    for (const InstructionId id : stretch) {
      if (names_memory(&source.instructions[id])) continue;
      for (const Value result : source.instructions[id].results) {
        if (last_uses_[result] > ends_[stretch.back()]) outliving.push_back(result);
      }
    }
    const Types types = source.types(outliving);
    const Value always = build.op(Op::eq, {build.op(Op::opaque_zero, {}), build.i32(0)});
    const Instruction& branch = build.append({Op::if_else, {always}}, types);
    build.in_region(branch, 0, [&] {
      emit(stretch);
      build.exit(branch, map(outliving));
    });
    build.in_region(branch, 1, [&] { build.exit(branch, build.zeros(types)); });
    bind(outliving, branch.results);
  }

  void emit(Instructions run) {
    for (const InstructionId id : run) {
      const Instruction& instruction = source.instructions[id];
      if (names_memory(&instruction)) continue;
      name_memory(instruction.operands);
      const Instruction& copied =
          build.append(mapped(instruction), source.types(instruction.results));
      bind(instruction, copied);
      bind(instruction.results, copied.results);
      bind(instruction.parameters(), copied.parameters());
      for (std::size_t index = 0; index < instruction.regions.size(); ++index) {
        build.in_region(copied, index, [&] { lay_out(instruction.regions[index]); });
      }
    }
  }

  void name_memory(const Values& operands) {
    for (const Value operand : operands) {
      const Instruction* definition = source.definition(operand);
      if (!names_memory(definition)) continue;
      name_memory(definition->operands);
      copy(*definition);
    }
  }

  const Forks& forks_;
  int count_ = 0;                    ///< Of instructions, in the order of the text.
  Table<Instruction, int> ends_;     ///< The count at the last instruction in each.
  Table<ValueInfo, int> last_uses_;  ///< The count at the last that uses each.
};

}  // namespace

bool add_bypasses(Module& module, int most_forks) {
  Table<Function, int> of_functions(module.functions);
  bool has_added = false;
  for (const FunctionId id : module.callees_first(module.entry)) {
    Function& function = module.functions[id];
    const Forks forks(function, of_functions, most_forks);
    of_functions[id] = forks.in(function.body);
    if (forks.are_few_in(function.body)) continue;
    Function result = declaration_like(function);
    Builder build(result);
    Bypasser(function, build, forks).run();
    function = std::move(result);
    has_added = true;
  }
  return has_added;
}

}  // namespace kiln::passes
