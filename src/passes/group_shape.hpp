#pragma once

#include <array>
#include <cstdint>

#include "ir/builder.hpp"

namespace kiln::passes {

/// The threads on each axis.
using GroupShape = std::array<std::uint32_t, 3>;
using ThreadIndex = std::array<ir::Value, 3>;

inline std::uint32_t threads_in(const GroupShape& shape) { return shape[0] * shape[1] * shape[2]; }

/// A thread's place in its group as one i32, with x changing fastest.
inline ir::Value linear_index(ir::Builder& build, const GroupShape& shape,
                              const ThreadIndex& index) {
  ir::Value linear = index[0];
  for (unsigned axis = 1, stride = shape[0]; axis < 3; stride *= shape[axis++]) {
    if (shape[axis] == 1) continue;
    const ir::Value step = build.op(ir::Op::mul, {index[axis], build.i32(stride)});
    linear = build.op(ir::Op::add, {linear, step});
  }
  return linear;
}

/// The address of one of the items that fill a variable.
inline ir::Value item_address(ir::Builder& build, ir::VariableId variable, ir::Value index,
                              std::uint64_t item_bytes) {
  const ir::Value wide = build.convert(ir::Op::zext, ir::Type::i64, index);
  const ir::Value bytes = build.op(ir::Op::mul, {wide, build.constant(ir::Type::i64, item_bytes)});
  return build.op(ir::Op::offset, {build.address(variable), bytes});
}

}  // namespace kiln::passes
