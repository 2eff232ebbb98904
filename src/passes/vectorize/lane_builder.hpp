#pragma once

#include "passes/optimize/folding/divider.hpp"
#include "passes/optimize/folding/folder.hpp"
#include "passes/vectorize/progression.hpp"

namespace kiln::passes {

/// What stands for a scalar of the source, in all lanes.
struct Lanes {
  Progression progression;
  ir::Value base{};           ///< Unless it is varying.
  ir::Value wide_base{};      ///< If it `extends`.
  ir::Value vector{};         ///< Unless it is strided.
  ir::Value condition{};      ///< If it is `likely`.
  ir::Value low_condition{};  ///< What the low 32 bits need of that, if anything.
};

/// Emits code for the lanes of a vector, and folds it as it goes. So the code can ask whether a
/// mask is a constant, and what it makes twice is made once.
class LaneBuilder {
 public:
  LaneBuilder(const ir::Module& module, ir::Builder& builder, unsigned lane_count)
      : build(builder),
        lanes(lane_count),
        has_short_addresses(module.pointer_bytes == 4),
        folder_(module, builder) {}

  ir::Type vector_type(ir::Type element) const { return with_lanes(element, lanes); }
  ir::Value mask_of(bool all) {
    return build.constant(vector_type(ir::Type::boolean), all ? 1 : 0);
  }

  ir::Value fold(const Expression& expression) { return folder_.fold(expression); }
  /// For an operation whose result has the type of `a`.
  ir::Value fold(ir::Op op, ir::Value a, ir::Value b) { return folder_.fold(op, a, b); }
  ir::Value convert(ir::Op op, ir::Type to, ir::Value from) {
    return folder_.convert(op, to, from);
  }
  ir::Value select(ir::Value condition, ir::Value yes, ir::Value no) {
    return folder_.select(condition, yes, no);
  }
  ir::Value divide(ir::Op op, ir::Value dividend, ir::Constant divisor) {
    return Divider(folder_, op, dividend, false).by_constant(divisor);
  }
  ir::Value compare(ir::Op op, ir::Value a, ir::Value b);
  ir::Value broadcast(ir::Value scalar);
  ir::Value mask_bits(ir::Value mask) { return convert(ir::Op::mask_bits, ir::Type::i32, mask); }
  ir::Value is_empty(ir::Value mask) { return compare(ir::Op::eq, mask_bits(mask), build.i32(0)); }
  ir::Value is_full(ir::Value mask) {
    return compare(ir::Op::eq, mask_bits(mask), mask_bits(mask_of(true)));
  }

  ir::Value vector_of(const Lanes& value);
  ir::Value lane_of(const Lanes& value, ir::Value lane);

  /// A jump or a call passes one value for a scalar, whose type depends on the receiver's
  /// progression.
  ir::Type packed_type(ir::Type scalar, Progression progression) const;
  ir::Value pack(const Lanes& value, Progression progression);
  Lanes unpack(ir::Value packed, Progression progression);

  void in_region(const ir::Instruction& construct, std::size_t index, auto&& fill) {
    const std::size_t scope = folder_.open_scope();
    build.in_region(construct, index, fill);
    folder_.close_scope(scope);
  }

  ir::Builder& build;
  const unsigned lanes;
  const bool has_short_addresses;

 private:
  Folder folder_;
};

}  // namespace kiln::passes
