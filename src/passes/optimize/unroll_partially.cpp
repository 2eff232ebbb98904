#include "passes/optimize/unroll_partially.hpp"

#include <utility>
#include <vector>

#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

constexpr int iterations_in_one = 4;
constexpr std::size_t most_instructions = 32;

bool is_worth_it(const Function& function, const Instruction& loop) {
  if (loop.attributes.unroll == Unroll::never ||
      function.size(loop.regions[0]) > most_instructions) {
    return false;
  }
  int repeats = 0;
  bool only_computes = true;
  function.walk(loop.regions[0], [&](const Instruction& instruction) {
    if (instruction.op == Op::repeat && instruction.target() == loop.id) ++repeats;
    only_computes &=
        is_pure(instruction.op) || is_jump(instruction.op) || instruction.op == Op::if_else;
  });
  return only_computes && repeats == 1;
}

/// The loop's one `repeat` gives way to another copy of its region.
class PartialUnroller final : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::loop && is_worth_it(source, instruction)) {
      loop_ = &instruction;
      copy(instruction);
      loop_ = nullptr;
      copied_.clear();
    } else if (loop_ == nullptr) {
      copy(instruction);
    } else if (instruction.op == Op::repeat && instruction.target() == loop_->id &&
               iteration_ < iterations_in_one) {
      add_iteration(instruction);
    } else {
      copied_.push_back(&instruction);
      copy(instruction);
    }
  }

  /// What follows the `repeat` in the source still belongs to this iteration, so its names come
  /// back.
  void add_iteration(const Instruction& repeat) {
    const std::vector<const Instruction*> earlier = std::exchange(copied_, {});
    std::vector<InstructionId> copies;
    copies.reserve(earlier.size());
    for (const Instruction* instruction : earlier) copies.push_back(map(instruction->id).id);
    const Values parameters = map(loop_->parameters());

    bind(loop_->parameters(), map(repeat.operands));
    ++iteration_;
    rewrite_region(loop_->regions[0]);
    --iteration_;

    bind(loop_->parameters(), parameters);
    for (std::size_t index = 0; index < earlier.size(); ++index) {
      const Instruction& made = build.function().instructions[copies[index]];
      bind(*earlier[index], made);
      bind(earlier[index]->results, made.results);
    }
    copied_ = earlier;
  }

  const Instruction* loop_ = nullptr;
  int iteration_ = 1;
  std::vector<const Instruction*> copied_;  ///< In this iteration.
};

}  // namespace

void unroll_partially(Module& module) {
  for (Function& function : module.functions) {
    if (function.contains(Op::loop)) rewrite_function<PartialUnroller>(function);
  }
}

}  // namespace kiln::passes
