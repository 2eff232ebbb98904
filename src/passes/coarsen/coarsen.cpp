#include "passes/coarsen/coarsen.hpp"

#include <algorithm>
#include <utility>

#include "passes/coarsen/cost.hpp"
#include "passes/coarsen/interior.hpp"
#include "passes/coarsen/jam.hpp"
#include "passes/coarsen/pitches.hpp"
#include "passes/coarsen/rows.hpp"
#include "passes/coarsen/tidy.hpp"
#include "passes/lower/grid/launch_index.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// Enough loads in flight to keep a GPU's memory busy.
constexpr std::uint32_t count_when_spaced = 4;

/// A thread at the edge of a row takes the slow path, and its whole warp waits while it does. So in
/// a kernel that has such edges, a warp covers a shorter piece of more rows.
constexpr std::uint32_t most_with_sides = 4;

/// Makes the new entry. Positions count from the grid's origin, and are unsigned, since the last
/// group may reach past 2^31. Each object does so once.
class EntryBuilder {
 public:
  EntryBuilder(Module& module, const Interior& interior, const CoarseningOptions& options,
               std::uint32_t width, Coarseness coarseness)
      : plain_(module.functions[module.entry]),
        interior_(interior),
        result_(declaration_like(plain_)),
        build(result_),
        header_(module, options.header_offset),
        type_(index_type(plain_, 0)),
        width_(width),
        count_(coarseness.along_x),
        rows_(coarseness.rows),
        thread_(build.position(Op::thread_index, 0)),
        group_start_(times(build.position(Op::group_index, 0), width_ * count_)),
        end_(header_.extent(build, 0, Type::i32)) {
    if (type_ == Type::i64) end_ = build.op(Op::sub, {end_, header_.origin(build, 0, Type::i32)});
    first_y_ = build.position(Op::launch_index, 1, index_type(plain_, 1));
    if (rows_ == 1) return;
    first_y_ = times(first_y_, rows_);
    extent_ = options.extent.value_or(extent_);
    height_ = build.i32(extent_[1]);
    moves_tiles_back_ = plain_.contains(Op::loop);
  }

  Function for_spaced(const AffineAccesses& accesses) {
    const Value first = add(group_start_, thread_);
    try_in_step(accesses, interior_.suits_launch(build, header_), first, width_);
    return finish_one_by_one(first, build.i32(width_));
  }

  /// In a launch that does not suit, all threads space their indices instead, so that a warp's
  /// accesses still lie together.
  Function for_neighbours(const AffineAccesses& accesses, const AlignedRows& rows,
                          const AffineAccesses& aligned) {
    const Value has_interior = interior_.suits_launch(build, header_);
    const Value suits = both(has_interior, rows.suits_launch(build));
    const Value first = add(group_start_, times(thread_, count_));
    try_in_step(aligned, suits, first, 1);
    const Value first_spaced = add(group_start_, thread_);
    if (rows.assumes_anything()) {
      try_in_step(accesses, both(has_interior, build.logical_not(suits)), first_spaced, width_);
    }
    return finish_one_by_one(build.select(suits, first, first_spaced),
                             build.select(suits, build.i32(1), build.i32(width_)));
  }

 private:
  void try_in_step(const AffineAccesses& accesses, Value suits, Value first,
                   std::uint32_t spacing) {
    Tile tile{x_at(first), rows_ > 1 ? first_y_ : Value{}, count_, spacing, rows_};
    Value last = add(first, build.i32((count_ - 1) * spacing));
    if (moves_tiles_back_) {
      suits = both(suits,
                   both(build.op(Op::ult, {first, end_}), build.op(Op::ult, {first_y_, height_})));
      move_back(tile);
      last = add(tile.first_x, build.i32((count_ - 1) * spacing));
    }
    const Value first_y = rows_ > 1 ? tile.first_y : first_y_;
    const Value last_y = rows_ > 1 ? add(first_y, build.i32(rows_ - 1)) : first_y;
    Value is_whole = both(suits, build.op(Op::ult, {last, end_}));
    if (rows_ > 1) is_whole = both(is_whole, build.op(Op::ult, {last_y, height_}));
    const Value is_inside =
        interior_.contains(build, {tile.first_x, first_y}, {x_at(last), last_y});
    build.if_then(both(is_whole, is_inside), [&] { emit_in_step(accesses, build, tile); });
  }

  /// A tile that reaches past the extent would take its indices one by one, and with a long loop
  /// the whole launch would wait for it. So it moves back inside.
  void move_back(Tile& tile) {
    const std::int64_t reach = std::int64_t{count_} * tile.spacing;
    if (tile.spacing > 1 && extent_[0] % reach != 0 && extent_[0] > reach) {
      const Value excess =
          build.op(Op::smax, {add(tile.first_x, build.i32(reach - extent_[0])), build.i32(0)});
      tile.first_own_x = tile.first_x;
      tile.first_x = build.op(
          Op::sub,
          {tile.first_x, build.op(Op::bit_and, {excess, build.i32(-std::int64_t{tile.spacing})})});
    }
    if (extent_[1] % rows_ != 0 && extent_[1] > rows_) {
      tile.first_own_y = tile.first_y;
      tile.first_y = build.op(Op::umin, {tile.first_y, build.i32(extent_[1] - rows_)});
    }
  }

  Function finish_one_by_one(Value first, Value spacing) {
    const auto emit_row = [&](Value y) {
      const Value stop = build.op(Op::umin, {add(first, times(spacing, count_)), end_});
      count_up(first, stop, spacing,
               [&](Value position) { emit_alone(plain_, build, x_at(position), y); });
    };
    if (rows_ == 1) {
      emit_row({});
    } else {
      const Value stop = build.op(Op::umin, {add(first_y_, build.i32(rows_)), height_});
      count_up(first_y_, stop, build.i32(1), emit_row);
    }
    build.ret();
    return std::move(result_);
  }

  void count_up(Value first, Value stop, Value step, auto emit_for) {
    const Instruction& loop = build.append({Op::loop, {first}, 0, {.unroll = Unroll::never}});
    build.in_region(loop, 0, [&] {
      const Value number = loop.parameters()[0];
      build.if_then(build.op(Op::ule, {stop, number}), [&] { build.exit(loop); });
      emit_for(number);
      build.repeat(loop, {add(number, step)});
    });
  }

  /// Only a launch with long indices is split along x, and then between groups.
  Value x_at(Value position) {
    if (type_ == Type::i32) return position;
    const Value origin =
        build.op(Op::bit_and, {header_.origin(build, 0, type_), build.i64(-std::int64_t{count_})});
    return add(build.op(Op::zext, {position}), origin);
  }

  Value both(Value a, Value b) { return build.op(Op::bit_and, {a, b}); }
  Value add(Value a, Value b) { return build.op(Op::add, {a, b}); }
  Value times(Value a, std::uint32_t b) { return build.op(Op::mul, {a, build.i32(b)}); }

  const Function& plain_;
  const Interior& interior_;
  Function result_;
  Builder build;
  HeaderReader header_;
  Type type_;
  std::uint32_t width_;
  std::uint32_t count_;
  std::uint32_t rows_;
  Value thread_;
  Value group_start_;
  Value end_;
  Value first_y_;
  Value height_;
  std::array<std::int64_t, 3> extent_{};
  bool moves_tiles_back_ = false;
};

/// Replaces the entry, and returns the indices in each of a thread's rows.
std::uint32_t rebuild_entry(Module& module, const Interior& interior,
                            const AffineAccesses& accesses,
                            const std::array<std::uint32_t, 3>& group, std::uint32_t rows,
                            const CoarseningOptions& options) {
  Function& entry = module.functions[module.entry];
  const auto builder = [&](std::uint32_t count) {
    return EntryBuilder(module, interior, options, group[0], {count, rows});
  };
  std::uint32_t count = neighbours_to_take(accesses, options.widest_access);
  if ((interior.has_sides() && group[1] > 1) || rows > 1) count = std::min(count, most_with_sides);
  const bool splits_a_tile = rows > 1 && options.extent && (*options.extent)[0] % count != 0;
  if (count > 1 && !splits_a_tile) {
    const AlignedRows pitches(accesses, count, options.widest_access);
    const AffineAccesses aligned(module, pitches.kernel);
    if (neighbours_merge(aligned, count, options.widest_access) ||
        (options.stores_words && neighbours_fill_words(aligned, count))) {
      entry = builder(count).for_neighbours(accesses, pitches, aligned);
      return count;
    }
  }
  entry = builder(count_when_spaced).for_spaced(accesses);
  return count_when_spaced;
}

}  // namespace

Coarseness coarsen(Module& module, std::array<std::uint32_t, 3>& group,
                   const CoarseningOptions& options) {
  if (!can_coarsen(module)) return {};
  const Function plain = module.functions[module.entry];
  Interior interior(module, plain);
  tidy(module, interior.kernel);
  const AffineAccesses accesses(module, interior.kernel);
  const std::uint32_t rows =
      options.extent ? rows_to_take(module, accesses, (*options.extent)[1], options.ignores_cost)
                     : 1;
  const bool gains = rows > 1 || options.ignores_cost || gains_from_coarsening(accesses) ||
                     (options.stores_words && gains_from_whole_words(accesses));
  if (!gains) return {};

  if ((interior.has_sides() || rows > 1) && group[1] > 1 && group[0] == options.subgroup_size) {
    group = {group[0] / 2, 2 * group[1], group[2]};
  }
  return {rebuild_entry(module, interior, accesses, group, rows, options), rows};
}

}  // namespace kiln::passes
