#include "passes/vectorize/tiles.hpp"

#include <utility>

#include "passes/vectorize/lane_divergence.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// Swaps the two blocks off the diagonal of the whole square, then of each quarter, and so on.
Values transposed(LaneBuilder& out, Values rows) {
  const Value numbers = out.fold({Op::lane_numbers, out.vector_type(Type::i32)});
  for (unsigned half = out.lanes / 2; half > 0; half /= 2) {
    const Value bit = out.broadcast(out.build.i32(half));
    const Value across = out.fold(Op::bit_xor, numbers, bit);
    const Value is_right = out.compare(Op::eq, out.fold(Op::bit_and, numbers, bit), bit);
    for (unsigned row = 0; row < out.lanes; ++row) {
      if ((row & half) != 0) continue;
      const Value upper = rows[row];
      const Value lower = rows[row + half];
      rows[row] = out.select(is_right, out.fold(Op::permute, lower, across), upper);
      rows[row + half] = out.select(is_right, lower, out.fold(Op::permute, upper, across));
    }
  }
  return rows;
}

/// An offset that the lanes share is added as a scalar. What is then left to take out of a vector
/// is the same in each iteration of a walk, and can be hoisted.
Value row_of(LaneBuilder& out, Value pointers, unsigned lane) {
  const Function& function = out.build.function();
  const Instruction* sum = function.definition(pointers, Op::offset);
  const Instruction* shared = sum ? function.definition(sum->operands[1], Op::broadcast) : nullptr;
  const Value row = out.fold(
      {Op::extract, Type::ptr, {shared ? sum->operands[0] : pointers, out.build.i32(lane)}});
  return shared ? out.fold(Op::offset, row, shared->operands[0]) : row;
}

/// Emits `access` with the lane's row for its pointer, to run if that lane is active.
Values access_row(LaneBuilder& out, const Lanes& pointer, Value mask, unsigned lane,
                  Instruction access, const Types& types) {
  Builder& build = out.build;
  access.operands[0] =
      pointer.vector ? row_of(out, pointer.vector, lane)
                     : build.offset(pointer.base, std::int64_t{pointer.progression.stride} * lane);
  if (mask == out.mask_of(true)) return build.append(std::move(access), types).results;

  const Value bit = out.fold(Op::bit_and, out.mask_bits(mask), build.i32(1 << lane));
  const Instruction& branch =
      build.append({Op::if_else, {out.compare(Op::ne, bit, build.i32(0))}}, types);
  out.in_region(branch, 0, [&] { build.exit(branch, build.append(access, types).results); });
  out.in_region(branch, 1, [&] { build.exit(branch, build.zeros(types)); });
  return branch.results;
}

}  // namespace

bool is_tile(const Instruction& access, Progression pointer, unsigned lanes) {
  return items_of(access) == lanes && !is_serial(access) && !pointer.is_uniform();
}

Values load_tile(LaneBuilder& out, const Lanes& pointer, Value mask, Type item,
                 Attributes attributes) {
  const Instruction load{Op::load_lanes, {{}, out.mask_of(true)}, 0, attributes};
  Values rows;
  for (unsigned lane = 0; lane < out.lanes; ++lane) {
    rows.push_back(access_row(out, pointer, mask, lane, load, {out.vector_type(item)})[0]);
  }
  return transposed(out, std::move(rows));
}

void store_tile(LaneBuilder& out, const Lanes& pointer, Value mask, Values items,
                Attributes attributes) {
  const Values rows = transposed(out, std::move(items));
  for (unsigned lane = 0; lane < out.lanes; ++lane) {
    access_row(out, pointer, mask, lane,
               {Op::store_lanes, {{}, out.mask_of(true), rows[lane]}, 0, attributes}, {});
  }
}

}  // namespace kiln::passes
