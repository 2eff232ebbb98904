#include "passes/combine/combine_atomics.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "passes/analysis/atomic_forms.hpp"
#include "passes/coarsen/variation.hpp"
#include "passes/combine/rounds.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// A group's own form of some Counters.
struct Tally {
  const Counters* counters;
  const Instruction* model;  ///< One of the updates.
  VariableId variable;
  /// Of each counter, side by side. Threads take turns between them.
  std::uint32_t copies;
};

/// The operand that changes nothing.
Constant neutral_for(AtomicOp op, Type type) {
  const std::uint64_t ones = low_bits(bit_width(type));
  switch (op) {
    case AtomicOp::bit_and:
    case AtomicOp::umin: return {type, ones};
    case AtomicOp::smin: return {type, ones >> 1};
    case AtomicOp::smax:
    case AtomicOp::fadd: return {type, ones ^ ones >> 1};  // The least integer, or -0.
    case AtomicOp::fmin:
    case AtomicOp::fmax: return Constant::of_float(type, std::numeric_limits<double>::quiet_NaN());
    default: return {type, 0};
  }
}

Value own_linear_index(Builder& build, const GroupShape& shape) {
  const auto along = [&](unsigned axis) { return build.position(Op::thread_index, axis); };
  return linear_index(build, shape, {along(0), along(1), along(2)});
}

/// An atomic on a float in shared memory is a loop, in which a warp's threads would hinder each
/// other.
std::uint32_t copies_for(Type type, std::uint32_t count) {
  constexpr std::uint32_t most_copies = 32;
  constexpr std::uint32_t most_in_all = 512;
  return is_float(type) ? std::clamp(std::bit_floor(most_in_all / count), 1U, most_copies) : 1;
}

class Combiner final : public RoundsRewriter {
 public:
  Combiner(const Function& entry, Builder& builder, const std::vector<Tally>& tallies,
           const CombiningOptions& options)
      : RoundsRewriter(entry, builder),
        tallies_(tallies),
        options_(options),
        tally_of_(entry.instructions),
        thread_(options.group ? own_linear_index(build, *options.group) : build.i32(0)) {
    for (const Tally& tally : tallies) {
      for (const InstructionId id : tally.counters->updates) tally_of_[id] = &tally;
    }
  }

  void emit_entry() {
    for (const Tally& tally : tallies_) clear(tally);
    if (options_.group) build.append({Op::barrier});
    enclose_in_rounds(options_.rounds);
    if (options_.group) build.append({Op::barrier});
    for (const Tally& tally : tallies_) apply(tally);
  }

 private:
  void rewrite(const Instruction& instruction) override {
    const Tally* tally = tally_of_[instruction.id];
    if (tally == nullptr) return RoundsRewriter::rewrite(instruction);
    const Value bytes =
        tally->counters->is_array ? sum_of_offsets(instruction.operands[0]) : build.i64(0);
    const Value size = build.i64(std::int64_t{tally->counters->count} * item_bytes(*tally));
    build.block({}, [&](const Instruction& block) {
      build.if_then(build.op(Op::ule, {size, bytes}), [&] {
        copy(instruction);
        build.exit(block);
      });
      const Value own = build.op(Op::bit_and, {thread_, build.i32(tally->copies - 1)});
      const Value spread = build.op(Op::mul, {bytes, build.i64(tally->copies)});
      update_copy(instruction, build.op(Op::offset, {item(*tally, own), spread}));
      build.exit(block);
    });
  }

  void update_copy(const Instruction& atomic, Value place) {
    const Value operand = map(atomic.operands[1]);
    if (options_.group) {
      Instruction update = atomic.with_operands({place, operand});
      update.attributes.scope = Scope::group;
      emit(atomic, std::move(update));
    } else {
      const Value old = build.load(build.type(operand), place);
      build.store(place, build.op(arithmetic_of(atomic.atomic_op()), {old, operand}));
    }
  }

  Value sum_of_offsets(Value pointer) {
    Value bytes = build.i64(0);
    while (const Instruction* step = source.definition(pointer, Op::offset)) {
      bytes = build.op(Op::add, {bytes, map(step->operands[1])});
      pointer = step->operands[0];
    }
    return bytes;
  }

  void clear(const Tally& tally) {
    for_each_item(tally.counters->count * tally.copies,
                  [&](Value index) { build.store(item(tally, index), neutral(tally)); });
  }

  void apply(const Tally& tally) {
    const Type type = source.type(tally.model->result());
    for_each_item(tally.counters->count, [&](Value index) {
      const Value first = item(tally, build.op(Op::mul, {index, build.i32(tally.copies)}));
      Value total = build.load(type, first);
      for (std::int64_t other = 1; other < tally.copies; ++other) {
        const Value part = build.load(type, build.offset(first, other * byte_size(type)));
        total = build.op(arithmetic_of(tally.model->atomic_op()), {total, part});
      }
      // If no thread came to it, the pointer need not even be valid.
      build.if_then(has_changed(tally, total), [&] {
        const Value start = recompute(source, tally.counters->start, build);
        const Value bytes =
            build.op(Op::mul, {build.op(Op::zext, {index}), build.i64(byte_size(type))});
        Instruction update =
            tally.model->with_operands({build.op(Op::offset, {start, bytes}), total});
        update.attributes.alignment = byte_size(type);
        build.append(std::move(update), {type});
      });
    });
  }

  Value has_changed(const Tally& tally, Value total) {
    const Type type = build.type(total);
    if (!is_float(type)) return build.op(Op::ne, {total, neutral(tally)});
    // The extreme of two NaNs need not have their bits.
    if (tally.model->atomic_op() != AtomicOp::fadd) return build.op(Op::feq, {total, total});
    const auto bits = [&](Value value) {
      return build.convert(Op::bitcast, integer_like(type), value);
    };
    return build.op(Op::ne, {bits(total), bits(neutral(tally))});
  }

  /// Shares the numbers below `count` out among the group's threads.
  void for_each_item(std::uint32_t count, auto emit_for) {
    const std::uint32_t threads = options_.group ? threads_in(*options_.group) : 1;
    build.loop({thread_}, {}, [&](const Instruction& loop) {
      const Value index = loop.parameters()[0];
      build.if_then(build.op(Op::ule, {build.i32(count), index}), [&] { build.exit(loop); });
      emit_for(index);
      if (count <= threads) return build.exit(loop);
      build.repeat(loop, {build.op(Op::add, {index, build.i32(threads)})});
    });
  }

  std::uint32_t item_bytes(const Tally& tally) const { return source.accessed_bytes(*tally.model); }

  Value item(const Tally& tally, Value index) {
    return item_address(build, tally.variable, index, item_bytes(tally));
  }

  Value neutral(const Tally& tally) {
    return build.function().intern(
        neutral_for(tally.model->atomic_op(), source.type(tally.model->result())));
  }

  const std::vector<Tally>& tallies_;
  const CombiningOptions& options_;
  Table<Instruction, const Tally*> tally_of_;
  Value thread_;
};

}  // namespace

void combine_atomics(Module& module, const std::vector<Counters>& counters,
                     const CombiningOptions& options) {
  constexpr std::uint32_t granule = 16;
  const Function& entry = module.functions[module.entry];
  std::vector<Tally> tallies;
  std::uint32_t bytes_left = options.most_bytes;
  for (const Counters& each : counters) {
    const Instruction& model = entry.instructions[each.updates.front()];
    const Type type = entry.type(model.result());
    const std::uint32_t copies = options.group ? copies_for(type, each.count) : 1;
    const std::uint32_t bytes = round_up(each.count * copies * byte_size(type), granule);
    if (bytes > bytes_left) continue;
    bytes_left -= bytes;
    const Variable tally{format("tally{}", tallies.size()),
                         options.group ? Space::shared : Space::local, bytes, byte_size(type)};
    tallies.push_back({&each, &model, module.variables.add(tally), copies});
  }
  rewrite_entry<Combiner>(module, tallies, options);
  if (options.group) module.group_size = options.group;
}

}  // namespace kiln::passes
