#include "passes/vectorize/lane_builder.hpp"

namespace kiln::passes {

using namespace ir;

Value LaneBuilder::compare(Op op, Value a, Value b) {
  return fold({op, with_lanes(Type::boolean, lanes_of(build.type(a))), {a, b}});
}

Value LaneBuilder::broadcast(Value scalar) {
  return convert(Op::broadcast, vector_type(build.type(scalar)), scalar);
}

Value LaneBuilder::vector_of(const Lanes& value) {
  if (value.vector) return value.vector;
  const Value bases = broadcast(value.base);
  if (value.progression.stride == 0) return bases;

  const Type type = build.type(value.base);
  Value steps = fold({Op::lane_numbers, vector_type(Type::i32)});
  if (value.progression.stride != 1)
    steps = fold(Op::mul, steps, broadcast(build.i32(value.progression.stride)));
  if (type != Type::i32) steps = convert(Op::sext, vector_type(Type::i64), steps);
  return fold(type == Type::ptr ? Op::offset : Op::add, bases, steps);
}

Value LaneBuilder::lane_of(const Lanes& value, Value lane) {
  if (value.progression.is_uniform()) return value.base;
  const Value vector = vector_of(value);
  return fold({Op::extract, element_of(build.type(vector)), {vector, lane}});
}

Type LaneBuilder::packed_type(Type scalar, Progression progression) const {
  if (progression.is_varying()) return vector_type(scalar);
  return progression.extends ? Type::i64 : scalar;
}

Value LaneBuilder::pack(const Lanes& value, Progression progression) {
  if (progression.is_varying()) return vector_of(value);
  return progression.extends ? value.wide_base : value.base;
}

Lanes LaneBuilder::unpack(Value packed, Progression progression) {
  if (progression.is_varying()) return {.progression = progression, .vector = packed};
  if (!progression.extends) return {progression, packed};
  return {progression, convert(Op::low_word, Type::i32, packed), packed};
}

}  // namespace kiln::passes
