#include "passes/lower/memory/atomics.hpp"

#include "passes/analysis/atomic_forms.hpp"
#include "passes/rewriter.hpp"
#include "support/internal_error.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

bool is_signed_extreme(AtomicOp op) { return op == AtomicOp::smin || op == AtomicOp::smax; }

class AtomicRewriter : public Rewriter {
 public:
  using Rewriter::Rewriter;

 protected:
  Value read_bits(const Instruction& atomic) {
    const Type integer = integer_like(build.type(atomic.operands[1]));
    Attributes relaxed = atomic.attributes;
    relaxed.order = Order::relaxed;
    const Instruction read{Op::atomic,
                           {atomic.operands[0], build.constant(integer, 0)},
                           static_cast<std::uint32_t>(AtomicOp::read),
                           relaxed};
    return build.append(read, {integer}).result();
  }

  Value by_retrying(const Instruction& atomic) {
    const Value pointer = atomic.operands[0];
    const Type type = build.type(atomic.operands[1]);
    const Type integer = integer_like(type);
    return build.loop({read_bits(atomic)}, {type}, [&](const Instruction& loop) {
      const Value expected = loop.parameters()[0];
      const Value old = as(type, expected);
      const Value desired = as(integer, updated(atomic, old));
      // Most candidates for an extreme lose, and then need not contend.
      if (is_signed_extreme(atomic.atomic_op()) && atomic.attributes.order == Order::relaxed) {
        build.if_then(build.op(Op::eq, {desired, expected}), [&] { build.exit(loop, {old}); });
      }
      const Value found =
          build.op(Op::compare_exchange, {pointer, expected, desired}, atomic.attributes);
      build.if_then(build.op(Op::ne, {found, expected}), [&] { build.repeat(loop, {found}); });
      build.exit(loop, {old});
    })[0];
  }

  Value plainly(const Instruction& atomic) {
    const Attributes plain{.alignment = atomic.attributes.alignment,
                           .space = atomic.attributes.space};
    const Value pointer = atomic.operands[0];
    const Value old = build.load(build.type(atomic.operands[1]), pointer, plain);
    if (atomic.op == Op::compare_exchange || atomic.atomic_op() != AtomicOp::read) {
      build.store(pointer, updated(atomic, old), plain);
    }
    return old;
  }

  Value as(Type type, Value value) {
    return build.type(value) == type ? value : build.convert(Op::bitcast, type, value);
  }

  /// What `atomic` leaves in memory that held `old`.
  Value updated(const Instruction& atomic, Value old) {
    const Value operand = atomic.operands[1];
    if (atomic.op == Op::compare_exchange) {
      return build.select(build.op(Op::eq, {old, operand}), atomic.operands[2], old);
    }
    if (atomic.atomic_op() == AtomicOp::exchange) return operand;
    return build.op(arithmetic_of(atomic.atomic_op()), {old, operand});
  }
};

class ExpandAtomics final : public AtomicRewriter {
 public:
  ExpandAtomics(const Function& function, Builder& builder, NativeAtomics native)
      : AtomicRewriter(function, builder), native_(native) {}

 private:
  void rewrite(const Instruction& instruction) override {
    const Space space = instruction.attributes.space;
    const bool is_private =
        space == Space::local || space == Space::arguments || space == Space::constant;
    if (is_atomic(instruction.op) && (is_private || !native_.any)) {
      bind(instruction.result(), plainly(mapped(instruction)));
    } else if (instruction.op == Op::atomic && !is_native(instruction.atomic_op())) {
      bind(instruction.result(), by_retrying(mapped(instruction)));
    } else {
      copy(instruction);
    }
  }

  bool is_native(AtomicOp op) const {
    if (is_signed_extreme(op)) return native_.signed_extremes;
    if (op == AtomicOp::umin || op == AtomicOp::umax) return native_.unsigned_extremes;
    if (op >= AtomicOp::bit_and && op <= AtomicOp::bit_xor) return native_.bitwise;
    return op == AtomicOp::fadd ? native_.float_add : op < AtomicOp::fadd;
  }

  NativeAtomics native_;
};

class GuardFlushingAdds final : public AtomicRewriter {
 public:
  using AtomicRewriter::AtomicRewriter;

 private:
  /// From here up, an addend is not changed by a subnormal, and no sum with it is one.
  static constexpr double smallest_safe = 0x1p-100;

  void rewrite(const Instruction& add) override {
    if (add.op != Op::atomic || add.atomic_op() != AtomicOp::fadd ||
        source.type(add.result()) != Type::f32 || add.attributes.space == Space::shared) {
      return void(copy(add));
    }
    const Instruction atomic = mapped(add);
    const Value limit = build.function().intern(Constant::of_float(Type::f32, smallest_safe));
    const Value is_tiny = build.op(Op::flt, {build.op(Op::fabs, {atomic.operands[1]}), limit});
    bind(add.results, build.block({Type::f32}, [&](const Instruction& done) {
      build.if_then(is_tiny, [&] { build.exit(done, {add_tiny(atomic)}); });
      build.exit(done, build.append(atomic, {Type::f32}).results);
    }));
  }

  /// Zeros are common, and mostly change nothing. Retrying each would be slow under contention.
  Value add_tiny(const Instruction& atomic) {
    if (atomic.attributes.order != Order::relaxed) return by_retrying(atomic);
    return build.block({Type::f32}, [&](const Instruction& done) {
      const Value bits = read_bits(atomic);
      const Value old = build.convert(Op::bitcast, Type::f32, bits);
      const Value sum = build.convert(Op::bitcast, Type::i32, updated(atomic, old));
      build.if_then(build.op(Op::eq, {sum, bits}), [&] { build.exit(done, {old}); });
      build.exit(done, {by_retrying(atomic)});
    })[0];
  }
};

bool is_generic_atomic(const Function& /*function*/, const Instruction& instruction) {
  return is_atomic(instruction.op) && instruction.attributes.space == Space::generic;
}

class GuardLocalAtomics final : public AtomicRewriter {
 public:
  using AtomicRewriter::AtomicRewriter;

 private:
  void rewrite(const Instruction& instruction) override {
    if (!is_generic_atomic(source, instruction)) return void(copy(instruction));
    const Instruction atomic = mapped(instruction);
    const Types types = source.types(instruction.results);
    const Value is_local = build.op(Op::is_local, {atomic.operands[0]});
    const Instruction& branch = build.append({Op::if_else, {is_local}}, types);
    build.in_region(branch, 0, [&] { build.exit(branch, {plainly(atomic)}); });
    build.in_region(branch, 1, [&] { build.exit(branch, build.append(atomic, types).results); });
    bind(instruction.results, branch.results);
  }
};

class RetryWeakExchanges final : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& exchange) override {
    if (exchange.op != Op::compare_exchange) return void(copy(exchange));
    Instruction attempt = mapped(exchange);
    attempt.op = Op::try_exchange;
    const Type type = source.type(exchange.result());
    bind(exchange.results, build.loop({}, {type}, [&](const Instruction& loop) {
      const ValueRange outcome = build.append(attempt, {type, Type::boolean}).results;
      const Value had_to_fail = build.op(Op::ne, {outcome[0], attempt.operands[1]});
      build.if_then(build.op(Op::bit_or, {outcome[1], had_to_fail}),
                    [&] { build.exit(loop, {outcome[0]}); });
      build.repeat(loop, {});
    }));
  }
};

}  // namespace

void expand_atomics(Module& module, NativeAtomics native) {
  rewrite_functions_with<ExpandAtomics>(module, is_one_of<Op::atomic, Op::compare_exchange>,
                                        native);
}

void guard_flushing_adds(Module& module) {
  rewrite_functions_with<GuardFlushingAdds>(module, is_one_of<Op::atomic>);
}

void guard_local_atomics(Module& module) {
  rewrite_functions_with<GuardLocalAtomics>(module, is_generic_atomic);
}

void retry_weak_exchanges(Module& module) {
  rewrite_functions_with<RetryWeakExchanges>(module, is_one_of<Op::compare_exchange>);
}

}  // namespace kiln::passes
