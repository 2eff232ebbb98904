#include "passes/coarsen/interior.hpp"

#include <algorithm>
#include <optional>

#include "passes/coarsen/variation.hpp"
#include "passes/lower/grid/launch_index.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// The widest border, and the furthest that a neighbour may be.
constexpr std::int64_t margin = 16;

bool is_small(std::int64_t number) { return -margin <= number && number <= margin; }

}  // namespace

class Interior::Guesser final : public Rewriter {
 public:
  Guesser(const Function& entry, Builder& builder, const Module& module, std::array<Axis, 2>& axes)
      : Rewriter(entry, builder), variation_(module, entry), axes_(axes), near_(entry.values) {}

 private:
  /// A value that is the index on an axis plus a small offset.
  struct Near {
    unsigned axis;
    std::int64_t offset;
  };

  void rewrite(const Instruction& instruction) override {
    switch (instruction.op) {
      case Op::launch_index:
        if (instruction.axis() < axes_.size())
          near_[instruction.result()] = {instruction.axis(), 0};
        break;
      case Op::add:
      case Op::sext:
      case Op::zext: return rewrite_step(instruction);
      case Op::select:
        if (const auto condition = build.function().constant(map(instruction.operands[0]))) {
          return choose(instruction, condition->bits != 0 ? 1 : 2);
        }
        break;
      default:
        if (settle(instruction)) return;
    }
    copy(instruction);
  }

  /// Nothing overflows here, even where the source would let it wrap.
  void rewrite_step(const Instruction& step) {
    std::optional<Near> near = near_[step.operands[0]];
    Instruction changed = mapped(step);
    if (near && step.op == Op::add) {
      near = moved(*near, source.constant(step.operands[1]));
      if (near && source.type(step.result()) == Type::i32) {
        axes_[near->axis].is_guessed |= !std::exchange(changed.attributes.no_signed_wrap, true);
      }
    } else if (near && step.op == Op::zext) {
      require_at_least(*near, 0);
      changed.op = Op::sext;
    }
    if (near && near->offset > 0) axes_[near->axis].is_guessed = true;
    near_[step.result()] = near;
    emit(step, std::move(changed));
  }

  static std::optional<Near> moved(Near near, std::optional<Constant> by) {
    if (!by || !is_small(by->as_signed()) || !is_small(near.offset + by->as_signed())) return {};
    return Near{near.axis, near.offset + by->as_signed()};
  }

  /// Gives a comparison, minimum or maximum its result, if that can be guessed.
  bool settle(const Instruction& instruction) {
    constexpr std::array signed_ops{Op::eq, Op::ne, Op::slt, Op::sle, Op::smin, Op::smax};
    constexpr std::array unsigned_ops{Op::ult, Op::ule, Op::umin, Op::umax};
    const Op op = instruction.op;
    const bool is_unsigned = std::ranges::count(unsigned_ops, op) != 0;
    if (!is_unsigned && std::ranges::count(signed_ops, op) == 0) return false;

    const std::size_t side = near_[instruction.operands[0]] ? 0 : 1;
    const std::optional<bool> is_below =
        guess_below(instruction.operands[side], instruction.operands[1 - side], is_unsigned);
    if (!is_below) return false;
    const std::size_t lesser = *is_below ? side : 1 - side;
    if (op == Op::smin || op == Op::umin) {
      choose(instruction, lesser);
    } else if (op == Op::smax || op == Op::umax) {
      choose(instruction, 1 - lesser);
    } else {
      bind(instruction.result(), build.boolean(op == Op::ne || (op != Op::eq && lesser == 0)));
    }
    return true;
  }

  /// Whether `value` is below `bound`, or else above it.
  std::optional<bool> guess_below(Value value, Value bound, bool is_unsigned) {
    const std::optional<Near> near = near_[value];
    if (!near || variation_.of(bound) != Varies::never) return {};
    if (const auto constant = source.constant(bound); constant && constant->as_signed() <= margin) {
      if (is_unsigned && constant->as_signed() < 0) return {};
      require_at_least(*near, std::max(constant->as_signed(), std::int64_t{-1}) + 1);
      return false;
    }
    require_at_least(*near, 0);
    std::vector<Limit>& limits = axes_[near->axis].limits;
    const auto known = std::ranges::find(limits, bound, &Limit::bound);
    if (known == limits.end()) {
      limits.push_back({bound, near->offset});
    } else {
      known->offset = std::max(known->offset, near->offset);
    }
    return true;
  }

  void require_at_least(Near near, std::int64_t least) {
    Axis& axis = axes_[near.axis];
    axis.is_guessed = true;
    axis.least = std::max(axis.least, least - near.offset);
  }

  void choose(const Instruction& instruction, std::size_t operand) {
    near_[instruction.result()] = near_[instruction.operands[operand]];
    bind(instruction.result(), map(instruction.operands[operand]));
  }

  Variation variation_;
  std::array<Axis, 2>& axes_;
  Table<ValueInfo, std::optional<Near>> near_;
};

Interior::Interior(const Module& module, const Function& entry) : kernel(entry), entry_(entry) {
  rewrite_function<Guesser>(kernel, module, axes_);
}

Value Interior::suits_launch(Builder& build, const HeaderReader& header) const {
  Value suits = build.boolean(true);
  const auto require_order = [&](Value low, Value high) {
    suits = build.op(Op::bit_and, {suits, build.op(Op::sle, {low, high})});
  };
  for (unsigned axis = 0; axis < axes_.size(); ++axis) {
    if (!axes_[axis].is_guessed) continue;
    const Type type = index_type(entry_, axis);
    const Value extent = header.extent(build, axis, type);
    if (type == Type::i32) require_order(extent, build.i32(INT32_MAX - margin));
    if (axes_[axis].least > 0) require_order(build.constant(type, 4 * axes_[axis].least), extent);
    const Value inner_end = build.op(Op::sub, {extent, build.constant(type, margin)});
    for (const Limit& limit : axes_[axis].limits) {
      const Value bound = recompute(entry_, limit.bound, build);
      require_order(resized_index(build, inner_end, build.type(bound)), bound);
    }
  }
  return suits;
}

Value Interior::contains(Builder& build, const Corner& first, const Corner& last) const {
  Value holds = build.boolean(true);
  const auto require_below = [&](Value low, Value high) {
    holds = build.op(Op::bit_and, {holds, build.op(Op::slt, {low, high})});
  };
  for (unsigned axis = 0; axis < axes_.size(); ++axis) {
    if (!axes_[axis].is_guessed) continue;
    const Type type = index_type(entry_, axis);
    if (axes_[axis].least > 0)
      require_below(build.constant(type, axes_[axis].least - 1), first[axis]);
    for (const Limit& limit : axes_[axis].limits) {
      const Value bound = recompute(entry_, limit.bound, build);
      const Value furthest = build.op(Op::add, {last[axis], build.constant(type, limit.offset)});
      require_below(resized_index(build, furthest, build.type(bound)), bound);
    }
  }
  return holds;
}

}  // namespace kiln::passes
