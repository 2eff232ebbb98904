#include "passes/lower/memory/exchanged_sums.hpp"

#include <bit>
#include <functional>

#include "passes/analysis/float_sums.hpp"
#include "passes/lower/memory/scratch.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

constexpr std::uint32_t word_bytes = 4;
constexpr std::uint32_t sign_bit = 0x8000'0000;

/// A word in memory, with the attributes for an atomic on it.
struct Word {
  Value pointer;
  Attributes attributes;
};

class SumRewriter : public Rewriter {
 public:
  SumRewriter(const Function& function, Builder& builder, const Table<Instruction, bool>& is_chosen)
      : Rewriter(function, builder), is_chosen_(is_chosen) {}

 protected:
  virtual void add(Word cell, Value addend) = 0;

  Value apply(AtomicOp op, Word word, Value operand) {
    const Instruction atomic{
        Op::atomic, {word.pointer, operand}, static_cast<std::uint32_t>(op), word.attributes};
    return build.append(atomic, {Type::i32}).result();
  }
  Value exchange(Word word, Value bits) { return apply(AtomicOp::exchange, word, bits); }
  Value op(Op code, Value a, std::uint32_t b) { return build.op(code, {a, build.i32(b)}); }

 private:
  void rewrite(const Instruction& sum) final {
    if (!is_chosen_[sum.id]) return void(copy(sum));
    Word cell{map(sum.operands[0]), sum.attributes};
    cell.attributes.alignment = word_bytes;
    add(cell, map(sum.operands[1]));
  }

  const Table<Instruction, bool>& is_chosen_;
};

class FloatSumRewriter final : public SumRewriter {
 public:
  using SumRewriter::SumRewriter;

 private:
  void add(Word cell, Value addend) override {
    const auto number = [&](Value bits) { return build.convert(Op::bitcast, Type::f32, bits); };
    build.loop({addend}, {}, [&](const Instruction& loop) {
      const Value taken = number(exchange(cell, build.i32(sign_bit)));
      const Value total = build.op(Op::fadd, {taken, loop.parameters()[0]});
      const Value found = exchange(cell, build.convert(Op::bitcast, Type::i32, total));
      build.if_then(op(Op::eq, found, sign_bit), [&] { build.exit(loop); });
      build.repeat(loop, {number(found)});
    });
  }
};

/// The pool is a counter, and then slots of two words. The second is zero in a free slot.
class DoubleSumRewriter final : public SumRewriter {
 public:
  DoubleSumRewriter(const Function& function, Builder& builder,
                    const Table<Instruction, bool>& is_chosen, VariableId scratch)
      : SumRewriter(function, builder, is_chosen), scratch_(scratch) {}

 private:
  static constexpr std::uint32_t slot_bytes = 8;
  static constexpr std::uint32_t slots = std::bit_floor(pool_bytes / slot_bytes);
  // No arithmetic gives these high words, and std::numeric_limits has another.
  static constexpr std::uint32_t first_ticket = 0xFFF2'0000;
  static constexpr std::uint32_t empty = first_ticket - 1;
  static constexpr std::uint32_t quiet_bit = 0x8'0000;

  struct Holding {
    Value number;
    Value owns_cell;
  };

  void add(Word low, Value addend) override {
    const Word high{build.offset(low.pointer, word_bytes), low.attributes};
    build.loop({addend, build.boolean(false)}, {}, [&](const Instruction& loop) {
      const Holding taken = claim(exchange(high, build.i32(empty)), low);
      const Holding total{build.op(Op::fadd, {taken.number, loop.parameters()[0]}),
                          build.op(Op::bit_or, {taken.owns_cell, loop.parameters()[1]})};
      const Value found = exchange(high, give_up(total, low));
      build.if_then(op(Op::eq, found, empty), [&] { build.exit(loop); });
      const Holding next = claim(found, low);
      build.repeat(loop, {next.number, next.owns_cell});
    });
  }

  /// What a thread has once it has taken that word from the cell.
  Holding claim(Value word, Word low) {
    const Value no = build.boolean(false);
    const Values held = build.block({Type::f64, Type::boolean}, [&](const Instruction& done) {
      build.if_then(op(Op::eq, word, empty),
                    [&] { build.exit(done, {joined(build.i32(0), build.i32(sign_bit)), no}); });
      const Value slot = op(Op::sub, word, first_ticket);
      build.if_then(op(Op::ult, slot, slots), [&] {
        const Value bits = read(in_slot(slot, 0));
        const Value marked = exchange(in_slot(slot, 1), zero_after(bits));
        build.exit(done, {joined(bits, op(Op::bit_xor, marked, empty)), no});
      });
      low.pointer = build.op(Op::offset, {low.pointer, build.op(Op::zext, {zero_after(word)})});
      build.exit(done, {joined(read(low), word), build.boolean(true)});
    });
    return {held[0], held[1]};
  }

  /// The word to leave in the cell.
  Value give_up(Holding holding, Word low) {
    const Value bits = build.convert(Op::bitcast, Type::i64, holding.number);
    const Value low_bits = build.op(Op::low_word, {bits});
    Value high = build.op(Op::low_word, {op(Op::lshr, bits, 32)});
    high = build.select(op(Op::ule, op(Op::sub, high, empty), slots),
                        op(Op::bit_or, high, quiet_bit), high);
    const auto after_writing = [&](Word to, Value word) {
      return build.op(Op::bit_or, {word, zero_after(exchange(to, low_bits))});
    };
    return build.block({Type::i32}, [&](const Instruction& done) {
      build.if_then(holding.owns_cell, [&] { build.exit(done, {after_writing(low, high)}); });
      const Value slot = occupy_slot(op(Op::bit_xor, high, empty));
      build.exit(done, {after_writing(in_slot(slot, 0), op(Op::add, slot, first_ticket))});
    })[0];
  }

  Value occupy_slot(Value marked) {
    return build.loop({}, {Type::i32}, [&](const Instruction& loop) {
      const Value count = apply(AtomicOp::add, in_pool(build.i64(0)), build.i32(1));
      const Value slot = op(Op::bit_and, count, slots - 1);
      const Word mark = in_slot(slot, 1);
      const Value found =
          build.op(Op::compare_exchange, {mark.pointer, build.i32(0), marked}, mark.attributes);
      build.if_then(op(Op::eq, found, 0),
                    [&] { build.exit(loop, {build.op(Op::bit_or, {slot, zero_after(found)})}); });
      build.repeat(loop, {});
    })[0];
  }

  Word in_slot(Value slot, std::uint32_t word) {
    const Value bytes = op(Op::add, op(Op::mul, slot, slot_bytes), slot_bytes + word * word_bytes);
    return in_pool(build.op(Op::zext, {bytes}));
  }

  Word in_pool(Value bytes) {
    return {build.op(Op::offset, {build.address(scratch_, Space::buffer), bytes}),
            {.alignment = word_bytes, .space = Space::buffer}};
  }

  Value read(Word word) { return apply(AtomicOp::read, word, build.i32(0)); }

  /// A zero that is not there before `result` is.
  Value zero_after(Value result) {
    return build.op(Op::bit_and, {result, build.op(Op::opaque_zero, {})});
  }

  Value joined(Value low, Value high) {
    const Value above = op(Op::shl, build.op(Op::zext, {high}), 32);
    return build.convert(Op::bitcast, Type::f64,
                         build.op(Op::bit_or, {above, build.op(Op::zext, {low})}));
  }

  VariableId scratch_;
};

/// `is_safe(sums, function, instruction)` chooses among the atomics on that type.
template <class Pass>
void rewrite_sums(Module& module, Type type, auto is_safe, const auto&... extras) {
  const FloatSums sums(module);
  for (const FunctionId id : module.functions.handles()) {
    Function& function = module.functions[id];
    Table<Instruction, bool> is_chosen(function.instructions);
    function.walk([&](const Instruction& atomic) {
      is_chosen[atomic.id] = atomic.op == Op::atomic && function.type(atomic.result()) == type &&
                             atomic.attributes.space != Space::local &&
                             std::invoke(is_safe, sums, id, atomic);
    });
    rewrite_function<Pass>(function, is_chosen, extras...);
  }
}

}  // namespace

bool exchange_float_sums(Module& module) {
  if (!has_sum(module, Type::f32)) return false;
  rewrite_sums<FloatSumRewriter>(module, Type::f32, &FloatSums::is_unwatched);
  return true;
}

bool exchange_double_sums(Module& module) {
  if (!has_sum(module, Type::f64)) return false;
  // Such a device has no atomic that could watch a double.
  rewrite_sums<DoubleSumRewriter>(module, Type::f64, &FloatSums::is_sum, scratch_of(module));
  return true;
}

}  // namespace kiln::passes
