#include "passes/workarounds/pinned_floats.hpp"

#include <algorithm>
#include <array>

#include "passes/analysis/divergence.hpp"
#include "passes/analysis/memory_location.hpp"
#include "passes/rewriter.hpp"
#include "passes/workarounds/reassociation.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

bool is_approximation(Op op) {
  constexpr std::array ops{Op::rcp_approx,  Op::sqrt_approx, Op::rsqrt_approx, Op::exp2_approx,
                           Op::log2_approx, Op::sin_approx,  Op::cos_approx};
  return std::ranges::count(ops, op) != 0;
}

/// The fact is whether a value stays unknown to every compiler.
struct UnknownRules {
  using Fact = bool;
  static constexpr bool varying = false;
  static constexpr bool trusts_equal_values = true;
  static bool is_uniform(bool /*is_unknown*/) { return true; }
  static bool join(bool a, bool b) { return a && b; }

  bool derive(const Instruction& instruction, const Divergence<UnknownRules>& is_unknown) const {
    if (instruction.op == Op::load) return reads_unknown(instruction);
    if (!is_pure(instruction.op)) return false;
    const Values& in = instruction.operands;
    if (in.empty()) return instruction.op == Op::launch_index || instruction.op == Op::opaque_zero;
    const auto is_barrier = [&](Value value) {
      return function.definition(value, Op::opaque_zero) != nullptr;
    };
    if (instruction.op == Op::bit_or && std::ranges::any_of(in, is_barrier)) return true;
    // An integer may become a zero, which decides a product. No float does so.
    const bool one_will_do = is_float(function.type(in.front()));
    const auto stays_as_it_is = [&](Value value) {
      return is_unknown[value] || function.constant(value);
    };
    return std::ranges::any_of(in, [&](Value value) { return is_unknown[value]; }) &&
           (one_will_do || std::ranges::all_of(in, stays_as_it_is));
  }

  /// Any other load may turn out to read what the kernel has stored, or a table.
  bool reads_unknown(const Instruction& load) const {
    if (reads_fixed_place(module, function, load)) return is_float(function.type(load.result()));
    Value pointer = load.operands[0];
    while (const Instruction* step = function.definition(pointer, Op::offset)) {
      pointer = step->operands[0];
    }
    return load.attributes.read_only && function.definition(pointer, Op::within);
  }

  const Module& module;
  const Function& function;
};

class Pinner final : public Rewriter {
 public:
  Pinner(const Function& function, Builder& builder, const Module& module, bool fuses)
      : Rewriter(function, builder), is_unknown_(function), fuses_(fuses) {
    is_unknown_.solve({module, function});
  }

 private:
  void rewrite(const Instruction& instruction) override {
    Instruction changed = mapped(instruction);
    Values& in = changed.operands;
    if (changed.op == Op::mad && fuses_) {
      changed.op = Op::fma;
    } else if (changed.op == Op::mad) {
      changed = {Op::fadd, {build.op(Op::fmul, {in[0], in[1]}), in[2]}};
    } else if (is_approximation(changed.op) && !is_unknown_[instruction.operands[0]]) {
      in[0] = opaque(build, in[0]);
    }
    emit(instruction, std::move(changed));
  }

  Divergence<UnknownRules> is_unknown_;
  bool fuses_;
};

}  // namespace

bool pin_floats(Module& module, bool fuses) {
  const auto is_loose = [](const Function& /*function*/, const Instruction& instruction) {
    return instruction.op == Op::mad || is_approximation(instruction.op);
  };
  return rewrite_functions_with<Pinner>(module, is_loose, module, fuses);
}

}  // namespace kiln::passes
