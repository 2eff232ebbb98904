#include "passes/workarounds/opaque_constants.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

bool is_awkward(const Function& function, const Instruction& user, std::size_t position) {
  const std::optional<Constant> constant = function.constant(user.operands[position]);
  if (!constant || bit_width(constant->type) != 32) return false;
  const auto bits = static_cast<std::uint32_t>(constant->bits);
  if (constant->type == Type::f32 && bits != 0 && !std::isnormal(std::bit_cast<float>(bits))) {
    return true;
  }
  // What is left of constants alone has no defined result, and the compiler would evaluate it.
  const auto is_constant = [&](Value value) { return function.constant(value).has_value(); };
  if (is_pure(user.op) && std::ranges::all_of(user.operands, is_constant)) return position == 0;
  if (position != 1) return false;
  switch (user.op) {
    case Op::sdiv:
    case Op::udiv:
    case Op::srem:
    case Op::urem:
    case Op::fdiv: return bits == 0;
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return bits >= bit_width(function.type(user.result()));
    default: return false;
  }
}

bool has_awkward_operand(const Module& /*module*/, const Function& function,
                         const Instruction& user) {
  for (std::size_t position = 0; position < user.operands.size(); ++position) {
    if (is_awkward(function, user, position)) return true;
  }
  return false;
}

class HideConstants final : public Rewriter {
 public:
  HideConstants(const Function& function, Builder& builder, VariableId arguments,
                std::uint32_t zero_offset)
      : Rewriter(function, builder) {
    const Value start = build.address(arguments, Space::arguments);
    const Value word = build.op(Op::word, {start, build.i32(zero_offset / byte_size(Type::i32))});
    zero_ = build.load(Type::i32, word, {.space = Space::arguments});
  }

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::opaque_zero) return bind(instruction.result(), zero_);
    Instruction changed = mapped(instruction);
    for (std::size_t position = 0; position < instruction.operands.size(); ++position) {
      if (!is_awkward(source, instruction, position)) continue;
      changed.operands[position] = hidden(instruction.operands[position]);
    }
    emit(instruction, std::move(changed));
  }

  Value hidden(Value constant) {
    const std::uint64_t known = source.values[constant].bits;
    const Value bits = build.op(Op::bit_or, {zero_, build.constant(Type::i32, known)});
    return source.type(constant) == Type::f32 ? build.convert(Op::bitcast, Type::f32, bits) : bits;
  }

  Value zero_;
};

}  // namespace

const Property no_awkward_constants{"no awkward constants", has_awkward_operand};

void hide_awkward_constants(Module& module, std::uint32_t zero_offset) {
  const VariableId arguments = module.find_variable(Space::arguments);
  for (Function& function : module.functions) {
    const auto needs_zero = [&](const Instruction& instruction) {
      return instruction.op == Op::opaque_zero ||
             has_awkward_operand(module, function, instruction);
    };
    if (function.contains(needs_zero))
      rewrite_function<HideConstants>(function, arguments, zero_offset);
  }
}

}  // namespace kiln::passes
