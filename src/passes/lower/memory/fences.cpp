#include "passes/lower/memory/fences.hpp"

#include <algorithm>

#include "passes/analysis/variable_uses.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

constexpr std::uint32_t word_bytes = 4;

class WaitForResults final : public Rewriter {
 public:
  WaitForResults(const Function& function, Builder& builder, const Module& module,
                 const Table<Variable, bool>& is_contended, VariableId witness, VariableId results)
      : Rewriter(function, builder),
        module_(module),
        is_contended_(is_contended),
        witness_(witness),
        results_(results) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::fence) return wait();
    if (instruction.op == Op::barrier) wait();
    if (!is_access(instruction.op) || !is_contended_[accessed_variable(source, instruction)]) {
      Instruction changed = mapped(instruction);
      changed.attributes.order = Order::relaxed;
      return void(emit(instruction, std::move(changed)));
    }
    const Order order = instruction.attributes.order;
    if (order != Order::relaxed && order != Order::acquire) wait();
    const Value result = build.append(as_relaxed_atomic(instruction), {Type::i32}).result();
    build.store(first_word(results_), build.op(Op::bit_or, {results_so_far(), result}), local);
    if (!instruction.results.empty()) bind(instruction.result(), result);
    if (order != Order::relaxed && order != Order::release) wait();
  }

  Instruction as_relaxed_atomic(const Instruction& access) {
    Instruction atomic = mapped(access);
    atomic.attributes = {.alignment = word_bytes, .space = access.attributes.space};
    if (access.op == Op::load) atomic.operands.push_back(build.i32(0));
    if (access.op == Op::load || access.op == Op::store) {
      atomic.op = Op::atomic;
      atomic.immediate =
          static_cast<std::uint32_t>(access.op == Op::load ? AtomicOp::read : AtomicOp::exchange);
    }
    return atomic;
  }

  /// The branch is never taken, but a compiler must keep it, and no atomic may move across it.
  void wait() {
    if (!witness_) return;
    const Value zero = build.op(Op::bit_and, {results_so_far(), build.op(Op::opaque_zero, {})});
    build.if_then(build.op(Op::ne, {zero, build.i32(0)}), [&] {
      build.append({Op::atomic,
                    {first_word(witness_), zero},
                    static_cast<std::uint32_t>(AtomicOp::bit_xor),
                    {.alignment = word_bytes, .space = module_.variables[witness_].space}},
                   {Type::i32});
    });
  }

  Value results_so_far() { return build.load(Type::i32, first_word(results_), local); }

  Value first_word(VariableId variable) {
    const Value start = build.address(variable, module_.variables[variable].space);
    return build.op(Op::word, {start, build.i32(0)});
  }

  static constexpr Attributes local{.space = Space::local};

  const Module& module_;
  const Table<Variable, bool>& is_contended_;
  VariableId witness_;  ///< Any contended variable.
  VariableId results_;
};

}  // namespace

bool orders_memory(const Module& module) {
  bool found = false;
  for (const Function& function : module.functions) {
    function.walk([&](const Instruction& instruction) {
      found |= instruction.op == Op::fence || instruction.attributes.order != Order::relaxed;
    });
  }
  return found;
}

void lower_fences(Module& module) {
  if (!orders_memory(module)) return;
  const VariableId results =
      module.variables.add({"results", Space::local, word_bytes, word_bytes});
  const Table<Variable, VariableUse> uses = find_variable_uses(module);
  Table<Variable, bool> is_contended(module.variables);
  VariableId witness;
  for (const VariableId id : module.variables.handles()) {
    is_contended[id] = uses[id].is_written && module.variables[id].space != Space::local;
    if (is_contended[id]) witness = id;
  }
  for (Function& function : module.functions) {
    rewrite_function<WaitForResults>(function, module, is_contended, witness, results);
  }
}

}  // namespace kiln::passes
