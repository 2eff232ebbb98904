#include "passes/vectorize/effects.hpp"

#include <utility>

#include "passes/vectorize/lane_divergence.hpp"
#include "passes/vectorize/tiles.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"
#include "support/internal_error.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

Lanes varying(Value vector) { return {.progression = Progression::varying(), .vector = vector}; }

class Effects {
 public:
  Effects(LaneBuilder& builder, const Instruction& instruction, Type type,
          std::span<const Lanes> operands, Value mask)
      : out(builder),
        build(builder.build),
        instruction_(instruction),
        type_(type),
        operands_(operands),
        mask_(mask) {}

  Lanes emit() {
    if (is_integer_add(instruction_) && operands_[0].progression.is_uniform() &&
        operands_[1].progression.is_uniform()) {
      return varying(count());
    }
    if (is_serial(instruction_)) return varying(lane_after_lane());
    switch (instruction_.op) {
      case Op::load:
      case Op::store: return access();
      case Op::read_lane: return read_lane(operands_[0], operands_[1]);
      case Op::ballot: {
        const Value votes = out.fold(Op::bit_and, out.vector_of(operands_[0]), mask_);
        return {{}, out.convert(Op::zext, Type::i64, out.mask_bits(votes))};
      }
      case Op::fence: return {{}, append(Op::fence, {}, type_)};
      default: throw InternalError(format("`{}` has no vector form", name(instruction_.op)));
    }
  }

 private:
  /// One result of that type if the instruction has one, and otherwise none.
  Types results(Type type) const { return instruction_.results.empty() ? Types{} : Types{type}; }
  static Values list_of(Value value) { return value ? Values{value} : Values{}; }
  static Value only(const Values& values) { return values.empty() ? Value{} : values[0]; }

  Value append(Op op, Values operands, Type type) {
    return only(
        build
            .append({op, std::move(operands), instruction_.immediate, instruction_.attributes},
                    results(type))
            .results);
  }

  Value in_one_lane(Value lane) {
    Values scalars;
    for (const Lanes& operand : operands_) scalars.push_back(out.lane_of(operand, lane));
    return append(instruction_.op, std::move(scalars), type_);
  }

  Value first_of(Value bits) { return out.convert(Op::trailing_zeros, Type::i32, bits); }

  Value lane_after_lane() {
    const Types types = results(out.vector_type(type_));
    Values initial = build.zeros(types);
    const auto run = [&](Value lane, const Values& earlier) {
      const Value result = in_one_lane(lane);
      return result ? Values{out.fold({Op::insert, types[0], {earlier[0], lane, result}})}
                    : Values{};
    };
    if (mask_ == out.mask_of(true)) {  // A lane that is not a constant is picked through memory.
      for (unsigned lane = 0; lane < out.lanes; ++lane) initial = run(build.i32(lane), initial);
      return only(initial);
    }
    initial.push_back(out.mask_bits(mask_));
    const Instruction& loop =
        build.append({Op::loop, std::move(initial), 0, {.unroll = Unroll::never}}, types);
    out.in_region(loop, 0, [&] {
      const Value left = loop.parameters().back();
      Values next = run(first_of(left), loop.parameters());
      const Value rest = out.fold(Op::bit_and, left, out.fold(Op::sub, left, build.i32(1)));
      build.if_then(out.compare(Op::eq, rest, build.i32(0)), [&] { build.exit(loop, next); });
      next.push_back(rest);
      build.repeat(loop, next);
    });
    return only(loop.results);
  }

  /// One atomic adds for all the lanes, and each gets what it would have after those before it.
  Value count() {
    const auto times_step = [&](Value bits, Value step) {
      Value ones = out.convert(Op::count_ones, build.type(bits), bits);
      if (type_ == Type::i64) ones = out.convert(Op::zext, build.type(step), ones);
      return out.fold(Op::mul, ones, step);
    };
    const Value step = operands_[1].base;
    const Value bits = out.mask_bits(mask_);
    const Value old = append(Op::atomic, {operands_[0].base, times_step(bits, step)}, type_);
    const Value one = out.broadcast(build.i32(1));
    const Value own_bit = out.fold(Op::shl, one, out.fold({Op::lane_numbers, build.type(one)}));
    const Value earlier =
        out.fold(Op::bit_and, out.fold(Op::sub, own_bit, one), out.broadcast(bits));
    return out.fold(Op::add, times_step(earlier, out.broadcast(step)), out.broadcast(old));
  }

  Lanes access() {
    const Lanes& pointer = operands_[0];
    // Stores to one place race, so any one lane's will do.
    if (pointer.progression.is_uniform()) return {{}, in_one_lane(first_of(out.mask_bits(mask_)))};

    const std::uint32_t width = instruction_.attributes.width;
    const bool is_consecutive =
        std::cmp_equal(pointer.progression.stride, width != 0 ? width : byte_size(type_));
    const bool is_one_load = pointer.progression.stride == 0 && instruction_.op == Op::load;
    if (pointer.progression.is_varying() || !(is_consecutive || is_one_load)) {
      return varying(access_lanes(out.vector_of(pointer)));
    }
    const Value condition = out.has_short_addresses ? pointer.low_condition : pointer.condition;
    if (!condition && !is_one_load) return varying(access_lanes(pointer.base));

    const Instruction& branch =
        build.append({Op::if_else, {condition ? condition : build.boolean(true)}},
                     results(out.vector_type(type_)));
    out.in_region(branch, 0, [&] {
      build.exit(branch,
                 list_of(is_one_load ? out.broadcast(append(Op::load, {pointer.base}, type_))
                                     : access_lanes(pointer.base)));
    });
    out.in_region(branch, 1, [&] { build.exit(branch, list_of(access_lanes(pointer.vector))); });
    return varying(only(branch.results));
  }

  Value access_lanes(Value pointer) {
    if (instruction_.op == Op::load)
      return append(Op::load_lanes, {pointer, mask_}, out.vector_type(type_));
    return append(Op::store_lanes, {pointer, mask_, out.vector_of(operands_[1])}, type_);
  }

  Lanes read_lane(const Lanes& value, const Lanes& source) {
    if (value.progression.is_uniform()) return value;
    if (source.progression.is_uniform()) {
      return {{}, out.lane_of(value, out.fold(Op::bit_and, source.base, build.i32(out.lanes - 1)))};
    }
    const Value values = out.vector_of(value);
    return varying(out.fold(Op::permute, values, out.vector_of(source)));
  }

  LaneBuilder& out;
  Builder& build;
  const Instruction& instruction_;
  Type type_;
  std::span<const Lanes> operands_;
  Value mask_;
};

Lanes moved(LaneBuilder& out, Lanes pointer, std::int64_t bytes) {
  const Value step = out.build.i64(bytes);
  if (pointer.base) pointer.base = out.fold(Op::offset, pointer.base, step);
  if (pointer.vector) pointer.vector = out.fold(Op::offset, pointer.vector, out.broadcast(step));
  return pointer;
}

std::vector<Lanes> emit_tile(LaneBuilder& out, const Instruction& access, Type type,
                             std::span<const Lanes> operands, Value mask) {
  std::vector<Lanes> results;
  if (access.op == Op::load) {
    for (const Value item : load_tile(out, operands[0], mask, type, access.attributes))
      results.push_back(varying(item));
  } else {
    Values items;
    for (const Lanes& item : operands.subspan(1)) items.push_back(out.vector_of(item));
    store_tile(out, operands[0], mask, std::move(items), access.attributes);
  }
  return results;
}

}  // namespace

std::vector<Lanes> emit_effect(LaneBuilder& out, const Instruction& instruction, Type type,
                               std::span<const Lanes> operands, Value mask) {
  const std::size_t items = items_of(instruction);
  if (items <= 1) return {Effects(out, instruction, type, operands, mask).emit()};
  if (is_tile(instruction, operands[0].progression, out.lanes))
    return emit_tile(out, instruction, type, operands, mask);

  std::vector<Lanes> results;
  Instruction part = instruction;
  for (std::size_t item = 0; item < items; ++item) {
    const std::uint64_t offset = item * byte_size(type);
    part.attributes.alignment = alignment_after(instruction.attributes.alignment, offset);
    std::vector<Lanes> own{moved(out, operands[0], static_cast<std::int64_t>(offset))};
    if (instruction.op == Op::store) own.push_back(operands[1 + item]);
    results.push_back(Effects(out, part, type, own, mask).emit());
  }
  return results;
}

}  // namespace kiln::passes
