#include "ir/builder.hpp"

#include <algorithm>

#include "support/internal_error.hpp"

namespace kiln::ir {
namespace {

std::size_t region_count(const Instruction& instruction) {
  if (instruction.op == Op::if_else) return 2;
  std::size_t count = 1;
  for (const Case& entry : instruction.cases) {
    count = std::max(count, std::size_t{entry.region} + 2);
  }
  return count;
}

}  // namespace

const Instruction& Builder::append(Instruction instruction, const Types& result_types) {
  const InstructionId id{function_.instructions.size()};
  instruction.id = id;
  if (is_construct(instruction.op))
    instruction.regions = RareList<Region>(region_count(instruction));
  instruction.results = {{function_.values.size()},
                         static_cast<std::uint32_t>(result_types.size())};
  for (const Type result_type : result_types) {
    function_.values.add({.type = result_type, .definition = id});
  }
  if (instruction.op == Op::loop) {
    for (const Value initial : instruction.operands) function_.values.add({type(initial)});
  }
  region_->push_back(id);
  return function_.instructions[function_.instructions.add(std::move(instruction))];
}

Values Builder::zeros(const Types& types) {
  Values values;
  for (const Type each : types) values.push_back(constant(each, 0));
  return values;
}

Value Builder::op(Op op, Values operands, Attributes attributes) {
  const std::string_view signature = info(op).signature;
  const auto result_type = [&] {
    switch (signature.front()) {
      case 'B': return Type::boolean;
      case 'W': return Type::i32;
      case 'D': return Type::i64;
      case 'S': return Type::f32;
      case 'P': return Type::ptr;
      default: break;
    }
    const std::size_t tied = signature.find(signature.front(), 2);
    ensure(signature.front() >= 'a' && tied != std::string_view::npos,
           "the operands decide the result's type");
    return type(operands[tied - 2]);
  }();
  unsigned lanes = 1;
  for (const Value operand : operands) lanes = std::max(lanes, lanes_of(type(operand)));
  return append({.op = op, .operands = std::move(operands), .attributes = attributes},
                {with_lanes(result_type, lanes)})
      .result();
}

Value Builder::convert(Op op, Type to, Value from) { return append({op, {from}}, {to}).result(); }

Value Builder::position(Op op, unsigned axis, Type type) {
  return append({.op = op, .immediate = axis}, {type}).result();
}

Value Builder::address(VariableId variable, Space space) {
  return append({Op::address, {}, variable.index, {.space = space}}, {Type::ptr}).result();
}

Value Builder::offset(Value pointer, std::int64_t bytes) {
  return bytes == 0 ? pointer : op(Op::offset, {pointer, i64(bytes)});
}

Value Builder::load(Type type, Value pointer, Attributes attributes) {
  if (attributes.alignment == 0) {
    attributes.alignment = attributes.width != 0 ? attributes.width : byte_size(type);
  }
  return append({.op = Op::load, .operands = {pointer}, .attributes = attributes}, {type}).result();
}

void Builder::store(Value pointer, Value value, Attributes attributes) {
  if (attributes.alignment == 0) {
    attributes.alignment = attributes.width != 0 ? attributes.width : byte_size(type(value));
  }
  append({.op = Op::store, .operands = {pointer, value}, .attributes = attributes});
}

Values Builder::call(FunctionId callee, Values arguments, const Types& result_types) {
  return append({Op::call, std::move(arguments), callee.index}, result_types).results;
}

void Builder::exit(const Instruction& construct, Values results) {
  append({Op::exit, std::move(results), construct.id.index});
}

void Builder::repeat(const Instruction& loop, Values parameters) {
  append({Op::repeat, std::move(parameters), loop.id.index});
}

void Builder::ret(Values results) { append({Op::ret, std::move(results)}); }

}  // namespace kiln::ir
