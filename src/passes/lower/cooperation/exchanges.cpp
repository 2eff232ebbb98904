#include "passes/lower/cooperation/exchanges.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <vector>

#include "passes/group_shape.hpp"
#include "passes/rewriter.hpp"
#include "support/bits.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

constexpr std::uint32_t word_bytes = 4;
constexpr std::uint32_t word_bits = 32;

/// Of a sum of lanes and threads, whose promise tells the vectoriser that it keeps their stride.
constexpr Attributes small{.no_signed_wrap = true};

bool is_shuffle(Op op) {
  return op == Op::shuffle || op == Op::shuffle_up || op == Op::shuffle_down ||
         op == Op::shuffle_xor;
}

/// A shuffle through memory writes, waits and reads. It must wait before it writes too, if the warp
/// has not waited since that array was last read.
///
/// Votes are gathered in words that are zero in between, since whoever casts one takes it back. So
/// a thread that has ended has no vote, and none is needed to stay and clear them.
class LowerExchanges final : public Rewriter {
 public:
  LowerExchanges(const Function& entry, Builder& builder, Module& module, const GroupShape& shape,
                 const ExchangeOptions& options)
      : Rewriter(entry, builder),
        module_(module),
        options_(options),
        threads_(threads_in(shape)),
        thread_(linear_index(build, shape, {position(0), position(1), position(2)})),
        native_lane_(options.native_lanes > 1 ? build.op(Op::lane, {}) : Value{}),
        lane_(lane_in_warp()),
        uses_arrays_(entry.instructions) {
    find_uses_of_arrays(source.body);
    if (source.contains(Op::barrier_count)) count_ = add_zeroed("vote_count", 1);
    if (!holds_whole_warps() && source.contains(Op::ballot)) {
      ballots_ = add_zeroed("ballots", divide_rounding_up(threads_, options_.warp_size));
    }
    if (count_ || ballots_) wait(Op::barrier);
  }

 private:
  using Arrays = std::bitset<2>;

  /// The lane that a shuffle asks for. If that is not valid, the thread keeps its own value.
  struct Source {
    Value lane;
    Value is_valid;
  };

  void rewrite(const Instruction& instruction) override {
    if (const Value result = lowered(instruction)) return bind(instruction.result(), result);
    if (is_construct(instruction.op)) return copy_construct(instruction);
    copy(instruction);
    if (instruction.op == Op::barrier || instruction.op == Op::warp_barrier) being_read_.reset();
    if (is_terminator(instruction.op) && !entering_.empty()) being_read_ = entering_.back();
  }

  Value lowered(const Instruction& instruction) {
    if (is_shuffle(instruction.op)) {
      return is_native(instruction) ? native_shuffle(instruction) : shuffle_in_memory(instruction);
    }
    switch (instruction.op) {
      case Op::lane: return lane_;
      case Op::barrier_count: return count(map(instruction.operands[0]));
      case Op::ballot: return ballot(map(instruction.operands[0]));
      default: return {};
    }
  }

  bool holds_whole_warps() const { return options_.native_lanes >= options_.warp_size; }

  Value lane_in_warp() {
    if (!native_lane_) return within_warp(thread_);
    if (options_.native_lanes == options_.warp_size) return native_lane_;
    return within_warp(holds_whole_warps() ? native_lane_ : thread_);
  }

  // --- Votes -------------------------------------------------------------------------------------

  Value count(Value vote) {
    const Value counter = build.address(count_);
    update(counter, AtomicOp::add, build.select(vote, build.i32(1), build.i32(0)));
    wait(Op::barrier);
    const Value total = build.load(Type::i32, counter);
    wait(Op::barrier);
    update(counter, AtomicOp::add, build.select(vote, build.i32(-1), build.i32(0)));
    return total;
  }

  Value ballot(Value vote) {
    if (!native_lane_) {
      const Value bit = build.op(Op::shl, {build.i32(1), lane_});
      const Value cast = build.select(vote, bit, build.i32(0));
      return gather_votes([&](Value votes) { update(votes, AtomicOp::bit_xor, cast); });
    }
    const Value native = build.op(Op::ballot, {vote});
    if (options_.native_lanes == options_.warp_size) return native;
    if (holds_whole_warps()) {
      const Value own = build.op(Op::lshr, {native, masked(native_lane_, -options_.warp_size)});
      return build.op(Op::bit_and, {own, build.constant(Type::i64, low_bits(options_.warp_size))});
    }
    // The first lane to vote in each subgroup casts the votes of all.
    const Value bits = build.op(Op::low_word, {native});
    const Value cast = build.op(Op::shl, {bits, masked(lane_, -options_.native_lanes)});
    const Value is_first = build.op(Op::eq, {native_lane_, build.op(Op::trailing_zeros, {bits})});
    return gather_votes([&](Value votes) {
      build.if_then(is_first, [&] { update(votes, AtomicOp::bit_xor, cast); });
    });
  }

  Value gather_votes(auto&& toggle_in) {
    const Value own = word(ballots_, build.op(Op::udiv, {thread_, build.i32(options_.warp_size)}));
    toggle_in(own);
    wait(Op::warp_barrier);
    const Value votes = build.load(Type::i32, own);
    wait(Op::warp_barrier);
    toggle_in(own);
    return build.convert(Op::zext, Type::i64, votes);
  }

  // --- Shuffles ----------------------------------------------------------------------------------

  /// A power of two such that each lane reads within its own aligned run of that many.
  std::uint64_t span_of(const Instruction& shuffle) const {
    if (shuffle.op == Op::shuffle_xor) {
      const auto mask = source.constant(shuffle.operands[1]);
      return mask ? std::bit_ceil(mask->bits + 1) : options_.warp_size;
    }
    const auto width = source.constant(shuffle.operands[2]);
    return width ? width->bits : options_.warp_size;
  }

  bool is_native(const Instruction& shuffle) const {
    return native_lane_ && (holds_whole_warps() || span_of(shuffle) <= options_.native_lanes);
  }

  /// `lane` may count from the start of any aligned run that holds the shuffle's span.
  Source source_of(const Instruction& shuffle, Value lane) {
    const Value n = map(shuffle.operands[1]);
    const Value width = map(shuffle.operands[2]);
    const Value last = build.op(Op::sub, {width, build.i32(1)});
    const Value place = build.op(Op::bit_and, {lane, last});
    switch (shuffle.op) {
      case Op::shuffle_up:
        return {build.op(Op::sub, {lane, n}, small), build.op(Op::ule, {n, place})};
      case Op::shuffle_down:
        return {build.op(Op::add, {lane, n}, small),
                build.op(Op::ult, {build.op(Op::add, {place, n}, small), width})};
      case Op::shuffle_xor: {
        const Value other = build.op(Op::bit_xor, {lane, n});
        const Value is_in_segment = build.op(Op::ult, {n, width});
        return {other, build.op(Op::bit_or, {is_in_segment, build.op(Op::ult, {other, lane})})};
      }
      default: {
        const Value first = build.op(Op::bit_and, {lane, build.op(Op::sub, {build.i32(0), width})});
        return {build.op(Op::bit_or, {first, build.op(Op::bit_and, {n, last})}),
                build.boolean(true)};
      }
    }
  }

  Value native_shuffle(const Instruction& shuffle) {
    const auto [lane, is_valid] = source_of(shuffle, native_lane_);
    return build.op(Op::read_lane,
                    {map(shuffle.operands[0]), build.select(is_valid, lane, native_lane_)});
  }

  Value shuffle_in_memory(const Instruction& shuffle) {
    const auto [lane, is_valid] = source_of(shuffle, lane_);
    const std::size_t array = free_array();
    build.store(slot(array, thread_), map(shuffle.operands[0]));
    wait(Op::warp_barrier);
    being_read_.set(array);

    const auto value_of = [&](Value thread) { return build.load(Type::i32, slot(array, thread)); };
    if (options_.has_one_core) {
      // All lanes read, even into the margins, so that a vector loads neighbouring words at once.
      const bool slides = shuffle.op == Op::shuffle_up || shuffle.op == Op::shuffle_down;
      const Value other = value_of(thread_in(slides ? lane : within_warp(lane)));
      return build.select(is_valid, other, value_of(thread_));
    }
    Value other = build.select(is_valid, thread_in(within_warp(lane)), thread_);
    if (threads_ % options_.warp_size != 0) {
      other = build.op(Op::umin, {other, build.i32(threads_ - 1)});
    }
    return value_of(other);
  }

  Value within_warp(Value lane) { return masked(lane, options_.warp_size - 1); }
  Value thread_in(Value lane) {
    return build.op(Op::add, {masked(thread_, -options_.warp_size), lane}, small);
  }

  /// On one core an array has a margin of a warp at each end, and `thread` may be negative.
  Value slot(std::size_t array, Value thread) {
    const std::uint32_t margin = options_.has_one_core ? options_.warp_size : 0;
    VariableId& variable = arrays_.at(array);
    if (!variable) variable = add("shuffled", threads_ + 2 * margin);
    const Value bytes = build.op(Op::mul, {build.op(Op::sext, {thread}), build.i64(word_bytes)});
    return build.op(Op::offset, {word(variable, build.i32(margin)), bytes});
  }

  // --- Which arrays may be written ---------------------------------------------------------------

  std::size_t free_array() {
    const std::size_t array = options_.has_one_core && being_read_ == Arrays{1} ? 1 : 0;
    if (being_read_[array]) wait(Op::warp_barrier);
    return array;
  }

  void wait(Op barrier) {
    build.append({barrier});
    being_read_.reset();
  }

  bool find_uses_of_arrays(const Region& region) {
    bool found = false;
    for (const InstructionId id : region) {
      const Instruction& instruction = source.instructions[id];
      bool& uses = uses_arrays_[id];
      uses = is_shuffle(instruction.op) && !is_native(instruction);
      for (const Region& inner : instruction.regions) uses |= find_uses_of_arrays(inner);
      found |= uses;
    }
    return found;
  }

  void copy_construct(const Instruction& construct) {
    const Arrays after = uses_arrays_[construct.id] ? ~Arrays{} : being_read_;
    if (construct.op == Op::loop) being_read_ = after;
    entering_.push_back(being_read_);
    copy(construct);
    entering_.pop_back();
    being_read_ = after;
  }

  // --- Shared words ------------------------------------------------------------------------------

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
  ExchangeOptions options_;
  std::uint32_t threads_;
  Value thread_;
  Value native_lane_;  ///< None if the hardware's lanes are not used.
  Value lane_;
  VariableId count_;
  VariableId ballots_;
  std::array<VariableId, 2> arrays_;
  Table<Instruction, bool> uses_arrays_;  ///< Itself, or in its regions.
  Arrays being_read_;                     ///< Those that another lane may not have finished with.
  std::vector<Arrays> entering_;          ///< The same at the start of each enclosing construct.
};

class SplitBallots final : public Rewriter {
 public:
  SplitBallots(const Function& entry, Builder& builder, std::uint32_t subgroup_size)
      : Rewriter(entry, builder), subgroup_size_(subgroup_size) {}

 private:
  void rewrite(const Instruction& ballot) override {
    if (ballot.op != Op::ballot) return void(copy(ballot));
    Value votes = build.i64(0);
    for (std::uint32_t first = 0; first < subgroup_size_; first += word_bits) {
      const Value word =
          build.op(Op::ballot_word, {map(ballot.operands[0]), build.i32(first / word_bits)});
      const Value placed = build.op(Op::shl, {build.op(Op::zext, {word}), build.i32(first)});
      votes = build.op(Op::bit_or, {votes, placed});
    }
    bind(ballot.result(), votes);
  }

  std::uint32_t subgroup_size_;
};

}  // namespace

void lower_exchanges(Module& module, const ExchangeOptions& options) {
  if (!module.group_size) return;
  Function& entry = module.functions[module.entry];
  const bool has_any = entry.contains([](const Instruction& each) {
    const Op op = each.op;
    return is_shuffle(op) || op == Op::lane || op == Op::barrier_count || op == Op::ballot;
  });
  if (has_any) rewrite_function<LowerExchanges>(entry, module, *module.group_size, options);
}

void split_ballots(Module& module, std::uint32_t subgroup_size) {
  rewrite_function<SplitBallots>(module.functions[module.entry], subgroup_size);
}

}  // namespace kiln::passes
