#include "passes/lower/float_fences.hpp"

#include <algorithm>
#include <cmath>

#include "passes/checkpoint.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

bool is_sum(Op op) { return op == Op::fadd || op == Op::fsub; }
bool rounds(Op op) { return is_sum(op) || op == Op::fmul || op == Op::mad; }
bool is_comparison(Op op) { return op >= Op::feq && op <= Op::fle; }

bool is_factor(const Instruction& user, std::size_t index) {
  return user.op == Op::fmul || (user.op == Op::mad && index < 2);
}

class FenceAllRoundings final : public Rewriter {
 public:
  FenceAllRoundings(const Function& function, Builder& builder)
      : Rewriter(function, builder), bare_(function.values) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (!rounds(instruction.op) || source.type(instruction.result()) != Type::f32) {
      return void(copy(instruction));
    }
    Instruction changed = mapped(instruction);
    if (is_horner_step(instruction)) changed.operands[0] = bare_[instruction.operands[0]];
    bare_[instruction.result()] = build.append(changed, {Type::f32}).result();
    bind(instruction.result(), fenced(build, bare_[instruction.result()]));
  }

  /// No algebra shortens a polynomial in this form.
  bool is_horner_step(const Instruction& step) const {
    return step.op == Op::mad && source.definition(step.operands[0], Op::mad) &&
           !source.constant(step.operands[1]) && source.constant(step.operands[2]);
  }

  Table<ValueInfo, Value> bare_;
};

class FenceTemptingAlgebra final : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  struct Term {
    Value value;
    bool is_negated;
  };
  using Terms = std::vector<Term>;

  void rewrite(const Instruction& instruction) override {
    const Op op = instruction.op;
    if (!(rounds(op) || is_comparison(op)) || source.type(instruction.operands[0]) != Type::f32) {
      return void(copy(instruction));
    }
    const bool cancels = has_cancelling_terms(instruction);
    Instruction changed = mapped(instruction);
    for (std::size_t index = 0; index < changed.operands.size(); ++index) {
      const Value operand = instruction.operands[index];
      if ((cancels && source.definition(operand)) || offers_constant(instruction, index) ||
          (rounds(op) && is_awkward_constant(operand))) {
        changed.operands[index] = fenced(build, changed.operands[index]);
      }
    }
    const Value result = emit(instruction, std::move(changed)).result();
    // It may cancel again with the next round of a loop.
    if (cancels && rounds(op)) bind(instruction.result(), fenced(build, result));
  }

  /// The value, and what it is a sum of.
  void collect(Terms& terms, Term term, int depth = 3) const {
    terms.push_back(term);
    const Instruction* from = source.definition(term.value);
    if (from == nullptr || depth == 0) return;
    if (is_sum(from->op)) collect(terms, {from->operands[0], term.is_negated}, depth - 1);
    if (is_sum(from->op) || from->op == Op::mad || from->op == Op::fneg) {
      const bool flips = from->op == Op::fsub || from->op == Op::fneg;
      collect(terms, {from->operands.back(), term.is_negated != flips}, depth - 1);
    }
  }

  /// A comparison counts as a difference.
  bool has_cancelling_terms(const Instruction& user) const {
    if (user.op == Op::fmul || user.op == Op::mad) return false;
    if (is_comparison(user.op) && user.operands[0] == user.operands[1]) return false;
    Terms left;
    Terms right;
    collect(left, {user.operands[0], false});
    collect(right, {user.operands[1], user.op != Op::fadd});
    return std::ranges::find_first_of(left, right, [&](Term a, Term b) {
             return a.value == b.value ? a.is_negated != b.is_negated
                                       : source.constant(a.value) && source.constant(b.value);
           }) != left.end();
  }

  /// Whether the operand has a constant in it that could be moved into the user.
  bool offers_constant(const Instruction& user, std::size_t index) const {
    const Instruction* from = source.definition(user.operands[index]);
    if (from == nullptr || !rounds(user.op) || !(is_sum(from->op) || from->op == Op::fmul)) {
      return false;
    }
    const auto constant =
        source.constant(from->operands[source.constant(from->operands[0]) ? 0 : 1]);
    if (!constant) return false;
    if (!is_factor(user, index)) return is_sum(from->op);
    if (source.constant(user.operands[1 - index])) return true;
    return from->op == Op::fmul && std::abs(constant->as_double()) != 2;  // Doubling is exact.
  }

  bool is_awkward_constant(Value value) const {
    const auto constant = source.constant(value);
    return constant && !std::isnormal(constant->as_double());
  }
};

}  // namespace

Value fenced(Builder& build, Value value) {
  // Unlike with an exclusive or, two fences in a row do not undo each other.
  const Value bits = build.convert(Op::bitcast, Type::i32, value);
  const Value mixed = build.op(Op::bit_or, {bits, build.op(Op::opaque_zero, {})});
  return build.convert(Op::bitcast, Type::f32, mixed);
}

void fence_all_roundings(Function& function) { rewrite_function<FenceAllRoundings>(function); }

void fence_tempting_algebra(Module& module) {
  for (Function& function : module.functions) rewrite_function<FenceTemptingAlgebra>(function);
  checkpoint(module, "fence_tempting_algebra");
}

}  // namespace kiln::passes
