#include "passes/optimize/inline_calls.hpp"

#include <algorithm>

#include "passes/analysis/split_pointer.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

// In instructions, after the function's own calls have been inlined.
constexpr std::size_t tiny_size = 12;
constexpr std::size_t small_size = 300;
constexpr std::size_t small_size_despite_noinline = 100;
/// A local that a call takes must otherwise live in memory, and its constants stay hidden.
constexpr std::size_t small_size_given_local = 4000;
constexpr std::size_t most_calls_given_local = 4;
constexpr std::size_t least_growth_allowed = 6000;

/// Of regions. It leaves most of `deepest_nesting` to the caller.
constexpr int deepest_inlined = 200;

using Choices = Table<Function, bool>;

/// Decides for each function, callees first, whether all calls to it are inlined.
class Chooser {
 public:
  explicit Chooser(const Module& module)
      : module_(module), facts_(module.functions), choices_(module.functions) {
    for (const Function& function : module.functions) {
      function.walk([&](const Instruction& instruction) {
        ++growth_left_;
        if (instruction.op == Op::call) note_call(function, instruction);
      });
    }
  }

  Choices run() {
    for (const FunctionId id : module_.callees_first()) {
      measure(module_.functions[id], module_.functions[id].body, 1, facts_[id]);
      choices_[id] = choose(module_.functions[id], facts_[id]);
    }
    return std::move(choices_);
  }

 private:
  struct Facts {
    std::size_t calls = 0;
    std::size_t size = 0;
    int depth = 0;
    bool is_given_local = false;
  };

  void note_call(const Function& caller, const Instruction& call) {
    Facts& facts = facts_[call.callee()];
    ++facts.calls;
    for (const Value operand : call.operands) {
      const VariableId root = evident_root(caller, operand);
      facts.is_given_local |= root && module_.variables[root].space == Space::local;
    }
  }

  void measure(const Function& function, const Region& region, int depth, Facts& facts) const {
    facts.size += region.size();
    facts.depth = std::max(facts.depth, depth);
    for (const InstructionId id : region) {
      const Instruction& instruction = function.instructions[id];
      for (const Region& inner : instruction.regions) measure(function, inner, depth + 1, facts);
      if (instruction.op != Op::call || !choices_[instruction.callee()]) continue;
      facts.size += facts_[instruction.callee()].size;
      facts.depth = std::max(facts.depth, depth + facts_[instruction.callee()].depth);
    }
  }

  bool choose(const Function& function, const Facts& facts) {
    if (function.is_declaration() || facts.calls == 0 || facts.depth > deepest_inlined)
      return false;
    const bool takes_pointer =
        std::ranges::count(function.types(function.parameters), Type::ptr) != 0;
    if (function.noinline && !(takes_pointer && facts.size <= small_size_despite_noinline))
      return false;
    if (facts.calls == 1 || facts.size <= tiny_size) return true;
    const std::size_t growth = (facts.calls - 1) * facts.size;
    const bool frees_local = facts.is_given_local && facts.calls <= most_calls_given_local;
    if (facts.size > (frees_local ? small_size_given_local : small_size) || growth > growth_left_)
      return false;
    growth_left_ -= growth;
    return true;
  }

  const Module& module_;
  Table<Function, Facts> facts_;
  Choices choices_;
  std::size_t growth_left_ = least_growth_allowed;
};

class Inliner : public Rewriter {
 public:
  /// `call_block`, if there is one, stands for a call to `function`.
  Inliner(const Function& function, Builder& builder, const Module& module, const Choices& choices,
          const Instruction* call_block)
      : Rewriter(function, builder), module_(module), choices_(choices), call_block_(call_block) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::ret && call_block_ != nullptr) {
      build.exit(*call_block_, map(instruction.operands));
    } else if (instruction.op == Op::call && choices_[instruction.callee()]) {
      const Function& callee = module_.functions[instruction.callee()];
      bind(instruction.results, build.block(callee.result_types, [&](const Instruction& block) {
        Inliner(callee, build, module_, choices_, &block).rewrite_body(map(instruction.operands));
      }));
    } else {
      copy(instruction);
    }
  }

  const Module& module_;
  const Choices& choices_;
  const Instruction* call_block_;
};

}  // namespace

bool inline_calls(Module& module) {
  const Choices choices = Chooser(module).run();
  const HandleRange functions = module.functions.handles();
  if (std::ranges::none_of(functions, [&](FunctionId id) { return choices[id]; })) return false;
  for (const FunctionId id : functions) {
    if (!choices[id]) rewrite_function<Inliner>(module.functions[id], module, choices, nullptr);
  }
  return true;
}

}  // namespace kiln::passes
