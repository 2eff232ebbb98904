#include "ir/function.hpp"

#include <bit>

#include "support/bits.hpp"

namespace kiln::ir {

std::int64_t Constant::as_signed() const {
  return type == Type::i32 ? static_cast<std::int32_t>(bits) : static_cast<std::int64_t>(bits);
}

double Constant::as_double() const {
  return type == Type::f32 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                           : std::bit_cast<double>(bits);
}

Constant Constant::of_float(Type type, double value) {
  return {type, type == Type::f32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                  : std::bit_cast<std::uint64_t>(value)};
}

Value Function::add_parameter(Type type) {
  parameters.push_back(values.add({type}));
  return parameters.back();
}

Value Function::intern(Constant constant) {
  constant.bits &= low_bits(bit_width(constant.type));
  Value& value = constants_[constant];
  if (!value)
    value = values.add({.type = constant.type, .is_constant = true, .bits = constant.bits});
  return value;
}

Types Function::types(const Values& list) const {
  Types result;
  result.reserve(list.size());
  for (const Value value : list) result.push_back(type(value));
  return result;
}

const Instruction* Function::definition(Value value) const {
  const InstructionId id = values[value].definition;
  return id ? &instructions[id] : nullptr;
}

const Instruction* Function::definition(Value value, Op op) const {
  const Instruction* found = definition(value);
  return found && found->op == op ? found : nullptr;
}

Type Function::accessed_type(const Instruction& access) const {
  return type(access.results.empty() ? access.operands.back() : access.result());
}

std::uint32_t Function::accessed_bytes(const Instruction& access) const {
  if (access.attributes.width != 0) return access.attributes.width;
  const std::size_t items =
      access.op == Op::store ? access.operands.size() - 1 : access.results.size();
  return static_cast<std::uint32_t>(items) * byte_size(accessed_type(access));
}

std::size_t Function::size(const Region& region) const {
  std::size_t count = 0;
  walk(region, [&](const Instruction&) { ++count; });
  return count;
}

bool Function::contains(Op op) const {
  return contains([&](const Instruction& instruction) { return instruction.op == op; });
}

}  // namespace kiln::ir
