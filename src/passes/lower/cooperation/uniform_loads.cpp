#include "passes/lower/cooperation/uniform_loads.hpp"

#include "passes/analysis/split_pointer.hpp"
#include "passes/analysis/uniformity.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

/// The values that flow into the condition of a branch that all threads take together.
Table<ValueInfo, bool> find_deciding_values(const Function& entry, const Uniformity& uniformity) {
  Table<ValueInfo, Values> sources(entry.values);
  Values pending;
  const auto pass = [&](const Values& from, const Values& to) {
    for (std::size_t index = 0; index < from.size(); ++index) {
      sources[to[index]].push_back(from[index]);
    }
  };
  entry.walk([&](const Instruction& instruction) {
    const Values& operands = instruction.operands;
    switch (instruction.op) {
      case Op::loop: return pass(operands, instruction.parameters());
      case Op::exit: return pass(operands, entry.instructions[instruction.target()].results);
      case Op::repeat: return pass(operands, entry.instructions[instruction.target()].parameters());
      case Op::if_else:
      case Op::switch_on:
        if (uniformity.is_uniform(operands[0]) && uniformity.reach(instruction.id) == Reach::all) {
          pending.push_back(operands[0]);
        }
        return;
      default:
        for (const Value result : instruction.results) sources[result] = operands;
    }
  });
  Table<ValueInfo, bool> decides(entry.values);
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    if (std::exchange(decides[value], true)) continue;
    pending.insert(pending.end(), sources[value].begin(), sources[value].end());
  }
  return decides;
}

class MarkLoads final : public Rewriter {
 public:
  MarkLoads(const Function& entry, Builder& builder, const Module& module)
      : Rewriter(entry, builder),
        module_(module),
        decides_(find_deciding_values(entry, Uniformity(module))) {}

 private:
  void rewrite(const Instruction& instruction) override {
    const Instruction& copied = copy(instruction);
    if (instruction.op != Op::load) return;
    const VariableId root = evident_root(source, instruction.operands[0]);
    if (!root || module_.variables[root].space != Space::shared) return;
    for (std::size_t index = 0; index < copied.results.size(); ++index) {
      const Value result = instruction.results[index];
      if (decides_[result]) bind(result, marked(copied.results[index]));
    }
  }

  Value marked(Value value) {
    const Type type = build.type(value);
    if (type == Type::i32) return build.op(Op::group_uniform, {value});
    if (type != Type::i64) {
      const Value bits = build.convert(Op::bitcast, integer_like(type), value);
      return build.convert(Op::bitcast, type, marked(bits));
    }
    const auto half = [&](Value bits) {
      return build.op(Op::zext, {marked(build.op(Op::low_word, {bits}))});
    };
    const Value low = half(value);
    const Value high = half(build.op(Op::lshr, {value, build.i32(32)}));
    return build.op(Op::bit_or, {low, build.op(Op::shl, {high, build.i32(32)})});
  }

  const Module& module_;
  Table<ValueInfo, bool> decides_;
};

}  // namespace

void mark_uniform_loads(Module& module) {
  rewrite_function<MarkLoads>(module.functions[module.entry], module);
}

}  // namespace kiln::passes
