#include "passes/lower/cooperation/exchanges.hpp"

#include <algorithm>

#include "passes/group_shape.hpp"
#include "passes/rewriter.hpp"
#include "support/bits.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

constexpr std::uint32_t word_bytes = 4;
constexpr std::uint32_t word_bits = 32;

enum class Warps : std::uint8_t { emulated, native };

/// An exchange writes, waits, reads and waits again, so that the next one cannot overtake it.
///
/// Votes are gathered in words that are zero in between, since each thread takes its own back. So
/// one that has ended has no vote, and no thread is needed to stay and clear them.
class LowerExchanges final : public Rewriter {
 public:
  LowerExchanges(const Function& entry, Builder& builder, Module& module, const GroupShape& shape,
                 std::uint32_t warp_size, Warps warps)
      : Rewriter(entry, builder),
        module_(module),
        threads_(threads_in(shape)),
        warp_size_(warp_size),
        is_native_(warps == Warps::native),
        lanes_per_word_(std::min(warp_size, word_bits)),
        thread_(linear_index(build, shape, {position(0), position(1), position(2)})),
        lane_(is_native_ ? build.append({Op::lane}, {Type::i32}).result()
                         : masked(thread_, warp_size - 1)) {
    if (source.contains(Op::barrier_count)) count_ = add_zeroed("vote_count", 1);
    if (!is_native_ && source.contains(Op::ballot)) {
      ballots_ = add_zeroed("ballots", divide_rounding_up(threads_, lanes_per_word_));
    }
    if (count_ || ballots_) build.append({Op::barrier});
  }

 private:
  void rewrite(const Instruction& instruction) override {
    if (const Value result = lowered(instruction)) return bind(instruction.result(), result);
    copy(instruction);
  }

  Value lowered(const Instruction& instruction) {
    const auto operand = [&](std::size_t index) { return map(instruction.operands[index]); };
    const auto from_lane = [&](Op op) { return build.op(op, {lane_, operand(1)}); };
    if (is_native_ && instruction.op == Op::ballot) return {};
    switch (instruction.op) {
      case Op::lane: return lane_;
      case Op::barrier_count: return count(operand(0));
      case Op::ballot: return ballot(operand(0));
      case Op::shuffle: return shuffle(operand(0), masked(operand(1), warp_size_ - 1));
      case Op::shuffle_up: return shuffle(operand(0), from_lane(Op::sub));
      case Op::shuffle_down: return shuffle(operand(0), from_lane(Op::add));
      case Op::shuffle_xor: return shuffle(operand(0), from_lane(Op::bit_xor));
      default: return {};
    }
  }

  Value count(Value vote) {
    const Value counter = build.address(count_);
    update(counter, AtomicOp::add, build.select(vote, build.i32(1), build.i32(0)));
    build.append({Op::barrier});
    const Value total = build.load(Type::i32, counter);
    build.append({Op::barrier});
    update(counter, AtomicOp::add, build.select(vote, build.i32(-1), build.i32(0)));
    return total;
  }

  Value ballot(Value vote) {
    const Value own_index = build.op(Op::udiv, {thread_, build.i32(lanes_per_word_)});
    const Value bit = build.op(Op::shl, {build.i32(1), masked(lane_, word_bits - 1)});
    const Value cast = build.select(vote, bit, build.i32(0));
    update(word(ballots_, own_index), AtomicOp::bit_xor, cast);
    build.append({Op::warp_barrier});
    const Value votes = warp_size_ > word_bits ? wide_ballot(own_index) : ballot_word(own_index);
    build.append({Op::warp_barrier});
    update(word(ballots_, own_index), AtomicOp::bit_xor, cast);
    return votes;
  }

  Value ballot_word(Value index) {
    return build.convert(Op::zext, Type::i64, build.load(Type::i32, word(ballots_, index)));
  }

  /// A short last warp may have no second word.
  Value wide_ballot(Value own_index) {
    const Value low = masked(own_index, ~1U);
    const Value high = build.op(Op::bit_or, {own_index, build.i32(1)});
    const Value has_high =
        build.op(Op::ult, {high, build.i32(divide_rounding_up(threads_, word_bits))});
    const Value upper =
        build.op(Op::shl, {ballot_word(build.select(has_high, high, low)), build.i32(word_bits)});
    return build.op(Op::bit_or, {ballot_word(low), build.select(has_high, upper, build.i64(0))});
  }

  Value shuffle(Value value, Value source_lane) {
    return is_native_ ? native_shuffle(value, source_lane) : emulated_shuffle(value, source_lane);
  }

  Value thread_in(Value lane) {
    return build.op(Op::add, {masked(thread_, ~(warp_size_ - 1)), lane});
  }

  Value lane_exists(Value lane) {
    const Value in_warp = build.op(Op::ult, {lane, build.i32(warp_size_)});
    if (threads_ % warp_size_ == 0) return in_warp;
    return build.op(Op::bit_and,
                    {in_warp, build.op(Op::ult, {thread_in(lane), build.i32(threads_)})});
  }

  Value native_shuffle(Value value, Value source_lane) {
    const Value lane = build.select(lane_exists(source_lane), source_lane, lane_);
    return build.append({Op::shuffle, {value, lane}}, {Type::i32}).result();
  }

  Value emulated_shuffle(Value value, Value source_lane) {
    if (!shuffled_) shuffled_ = add("shuffled", threads_);
    const Value other = thread_in(source_lane);
    const Value exists = lane_exists(source_lane);
    build.store(word(shuffled_, thread_), value);
    build.append({Op::warp_barrier});
    const Value result =
        build.load(Type::i32, word(shuffled_, build.select(exists, other, thread_)));
    build.append({Op::warp_barrier});
    return result;
  }

  VariableId add(const char* name, std::uint64_t words) {
    return module_.variables.add({name, Space::shared, words * word_bytes, word_bytes});
  }

  /// There are no more words than threads.
  VariableId add_zeroed(const char* name, std::uint32_t words) {
    const VariableId variable = add(name, words);
    build.if_then(build.op(Op::ult, {thread_, build.i32(words)}),
                  [&] { build.store(word(variable, thread_), build.i32(0)); });
    return variable;
  }

  void update(Value pointer, AtomicOp op, Value operand) {
    build.append({Op::atomic,
                  {pointer, operand},
                  static_cast<std::uint32_t>(op),
                  {.alignment = word_bytes, .scope = Scope::group}},
                 {Type::i32});
  }

  Value word(VariableId variable, Value index) {
    return item_address(build, variable, index, word_bytes);
  }
  Value masked(Value value, std::uint32_t mask) {
    return build.op(Op::bit_and, {value, build.i32(mask)});
  }
  Value position(unsigned axis) { return build.position(Op::thread_index, axis); }

  Module& module_;
  std::uint32_t threads_;
  std::uint32_t warp_size_;
  bool is_native_;
  std::uint32_t lanes_per_word_;
  Value thread_;
  Value lane_;
  VariableId count_;
  VariableId ballots_;
  VariableId shuffled_;
};

class SplitBallots final : public Rewriter {
 public:
  SplitBallots(const Function& entry, Builder& builder, std::uint32_t warp_size)
      : Rewriter(entry, builder), warp_size_(warp_size) {}

 private:
  void rewrite(const Instruction& ballot) override {
    if (ballot.op != Op::ballot) return void(copy(ballot));
    Value votes = build.i64(0);
    for (std::uint32_t first = 0; first < warp_size_; first += word_bits) {
      const Value word =
          build.op(Op::ballot_word, {map(ballot.operands[0]), build.i32(first / word_bits)});
      const Value placed = build.op(Op::shl, {build.op(Op::zext, {word}), build.i32(first)});
      votes = build.op(Op::bit_or, {votes, placed});
    }
    bind(ballot.result(), votes);
  }

  std::uint32_t warp_size_;
};

void lower(Module& module, std::uint32_t warp_size, Warps warps) {
  if (!module.group_size) return;
  Function& entry = module.functions[module.entry];
  constexpr std::array lowered{Op::lane,       Op::barrier_count, Op::ballot,     Op::shuffle,
                               Op::shuffle_up, Op::shuffle_down,  Op::shuffle_xor};
  if (std::ranges::none_of(lowered, [&](Op op) { return entry.contains(op); })) return;
  rewrite_function<LowerExchanges>(entry, module, *module.group_size, warp_size, warps);
}

}  // namespace

void lower_exchanges(Module& module, std::uint32_t warp_size) {
  lower(module, warp_size, Warps::emulated);
}

void lower_to_native_exchanges(Module& module, std::uint32_t warp_size) {
  lower(module, warp_size, Warps::native);
}

void split_ballots(Module& module, std::uint32_t warp_size) {
  rewrite_function<SplitBallots>(module.functions[module.entry], warp_size);
}

}  // namespace kiln::passes
