#include "passes/vectorize/lower_vectors.hpp"

#include "passes/rewriter.hpp"
#include "support/bits.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

class LowerVectors final : public Rewriter {
 public:
  LowerVectors(const Function& function, Builder& builder, const VectorTarget& target)
      : Rewriter(function, builder), target_(target) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (is_lanes_access(instruction.op) && !target_.has_masked_accesses) {
      return bind(instruction.results, lower_access(instruction));
    }
    const bool may_lack = target_.computes != nullptr && is_pure(instruction.op);
    if (const Value result = may_lack ? lower_arithmetic(instruction) : Value{}) {
      return bind(instruction.result(), result);
    }
    copy(instruction);
  }

  // --- Lanes -------------------------------------------------------------------------------------

  static bool is_lane_by_lane(Op op) {
    return op == Op::bitcast || (is_pure(op) && info(op).signature != "*");
  }

  /// 64-bit lanes are mostly addresses, which are cheaper to compute as scalars than to take apart.
  Value lane_of(Value value, unsigned lane, int depth = 4) {
    const Type type = source.type(value);
    if (!is_vector(type)) return map(value);
    const Instruction* definition = source.definition(value);
    const bool is_address = element_of(type) == Type::ptr || element_of(type) == Type::i64;
    if (definition && depth > 0 && is_address && is_lane_by_lane(definition->op)) {
      return compute_lane(*definition, lane, depth - 1);
    }
    return build.append({Op::extract, {map(value), build.i32(lane)}}, {element_of(type)}).result();
  }

  Value compute_lane(const Instruction& instruction, unsigned lane, int depth = 0) {
    Instruction scalar{instruction.op, instruction.operands, instruction.immediate,
                       instruction.attributes};
    for (Value& operand : scalar.operands) operand = lane_of(operand, lane, depth);
    return build.append(std::move(scalar), {element_of(source.type(instruction.result()))})
        .result();
  }

  /// `lane` is a scalar of the new code.
  Value pick_lane(Value vector, Value lane) {
    Value picked = lane_of(vector, 0);
    for (unsigned each = 1; each < target_.lanes; ++each) {
      picked =
          build.select(build.op(Op::eq, {lane, build.i32(each)}), lane_of(vector, each), picked);
    }
    return picked;
  }

  Value insert(Value vector, unsigned lane, Value scalar) {
    return build.append({Op::insert, {vector, build.i32(lane), scalar}}, {build.type(vector)})
        .result();
  }

  Value broadcast(Value scalar) {
    return build.convert(Op::broadcast, with_lanes(build.type(scalar), target_.lanes), scalar);
  }

  // --- Arithmetic --------------------------------------------------------------------------------

  /// None if the instruction can stay.
  Value lower_arithmetic(const Instruction& instruction) {
    const Op op = instruction.op;
    const Values& in = instruction.operands;
    const Type type = source.type(instruction.result());
    if (op == Op::extract || op == Op::insert) {
      if (source.constant(in[1])) return {};
      if (op == Op::extract) return pick_lane(in[0], map(in[1]));
      const Value numbers =
          build.append({Op::lane_numbers}, {with_lanes(Type::i32, target_.lanes)}).result();
      return build.select(build.op(Op::eq, {numbers, broadcast(map(in[1]))}), broadcast(map(in[2])),
                          map(in[0]));
    }
    const bool is_everywhere =
        op == Op::broadcast || op == Op::lane_numbers || op == Op::select || op == Op::within;
    if (!is_vector(type) || is_everywhere) return {};
    const bool is_nowhere = op == Op::permute && element_of(type) != Type::i32;
    if (!is_nowhere && target_.computes(op, type, source.type(in.back()))) return {};

    Value result = build.constant(type, 0);
    for (unsigned lane = 0; lane < target_.lanes; ++lane) {
      const Value scalar =
          op == Op::permute
              ? pick_lane(in[0], build.op(Op::bit_and,
                                          {lane_of(in[1], lane), build.i32(target_.lanes - 1)}))
              : compute_lane(instruction, lane);
      result = insert(result, lane, scalar);
    }
    return result;
  }

  // --- Memory ------------------------------------------------------------------------------------

  Values lower_access(const Instruction& access) {
    const Value all = build.constant(source.type(access.operands[1]), 1);
    const Value mask = map(access.operands[1]);
    const Value bits = build.convert(Op::mask_bits, Type::i32, mask);
    if (is_vector(source.type(access.operands[0]))) return access_each_lane(access, bits);
    if (mask == all || (target_.has_masked_runs && access.attributes.width == 0))
      return copy(access).results;

    const Types types = source.types(access.results);
    return build.block(types, [&](const Instruction& block) {
      const Value is_full =
          build.op(Op::eq, {bits, build.constant(Type::i32, low_bits(target_.lanes))});
      build.if_then(is_full, [&] {
        Instruction whole = mapped(access);
        whole.operands[1] = all;
        build.exit(block, build.append(std::move(whole), types).results);
      });
      build.exit(block, access_each_lane(access, bits));
    });
  }

  Values access_each_lane(const Instruction& access, Value mask_bits) {
    const Types types = source.types(access.results);
    Values loaded = build.zeros(types);
    for (unsigned lane = 0; lane < target_.lanes; ++lane) {
      const Value bit = build.op(Op::bit_and, {mask_bits, build.i32(1 << lane)});
      const Instruction& branch =
          build.append({Op::if_else, {build.op(Op::ne, {bit, build.i32(0)})}}, types);
      build.in_region(branch, 0, [&] { build.exit(branch, access_lane(access, lane, loaded)); });
      build.in_region(branch, 1, [&] { build.exit(branch, loaded); });
      loaded = branch.results;
    }
    return loaded;
  }

  Values access_lane(const Instruction& access, unsigned lane, const Values& loaded) {
    const Type item = element_of(source.accessed_type(access));
    Value pointer = lane_of(access.operands[0], lane);
    if (!is_vector(source.type(access.operands[0]))) {
      const std::int64_t width = access.attributes.width;
      pointer = build.offset(pointer, lane * (width != 0 ? width : byte_size(item)));
    }
    if (access.op == Op::load_lanes) {
      return {insert(loaded[0], lane, build.load(item, pointer, access.attributes))};
    }
    build.store(pointer, lane_of(access.operands[2], lane), access.attributes);
    return {};
  }

  const VectorTarget& target_;
};

}  // namespace

void lower_vectors(Module& module, const VectorTarget& target) {
  if (target.has_masked_accesses && target.computes == nullptr) return;
  for (Function& function : module.functions) rewrite_function<LowerVectors>(function, target);
}

}  // namespace kiln::passes
