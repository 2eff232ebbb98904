#include "passes/coarsen/jam.hpp"

#include <array>
#include <deque>

#include "passes/enclosing_rewriter.hpp"
#include "passes/lower/grid/launch_index.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// The values that one index has.
class Copy final : public EnclosingRewriter {
 public:
  Copy(const Function& entry, Builder& builder, Value x, Value y)
      : EnclosingRewriter(entry, builder), index_{x, y, {}} {}

  using Rewriter::bind;
  using Rewriter::emit;
  using Rewriter::map;
  using Rewriter::mapped;

  void rewrite(const Instruction& instruction) override {
    const Value index = instruction.op == Op::launch_index ? index_[instruction.axis()] : Value{};
    if (!index) return EnclosingRewriter::rewrite(instruction);
    bind(instruction.result(), resized_index(build, index, source.type(instruction.result())));
  }

  /// Emits the body from that instruction on. A return ends no more than that.
  void finish_from(std::size_t position) {
    enclose({source.body.begin() + static_cast<std::ptrdiff_t>(position), source.body.end()});
  }

  Value is_own;  ///< None if it surely is.

 private:
  std::array<Value, 3> index_;
};

class Jammer {
 public:
  /// `variation` is that between all of the tile's indices.
  Jammer(const AffineAccesses& accesses, const Variation& variation, Builder& builder,
         const Tile& tile)
      : accesses_(accesses),
        source_(accesses.entry),
        variation_(variation),
        build_(builder),
        tile_(tile) {
    for (std::uint64_t row = 0; row < tile.rows; ++row) {
      const Value y = tile.first_y ? beyond(tile.first_y, row) : Value{};
      for (std::uint64_t index = 0; index < tile.count; ++index) {
        const Value x = beyond(tile.first_x, index * tile.spacing);
        copies_.emplace_back(source_, build_, x, y).is_own =
            both(is_from(tile.first_own_x, x), is_from(tile.first_own_y, y));
      }
    }
  }

  void run() {
    for (std::size_t at = 0; at < variation_.head_size(); ++at) jam(source_.body[at]);
    if (build_.terminated()) return;
    for (Copy& copy : copies_) {
      const auto finish = [&] { copy.finish_from(variation_.head_size()); };
      copy.is_own ? build_.if_then(copy.is_own, finish) : finish();
    }
    build_.ret();
  }

 private:
  Value beyond(Value first, std::uint64_t distance) {
    return build_.op(Op::add, {first, build_.constant(build_.type(first), distance)},
                     {.no_signed_wrap = true});
  }

  Value is_from(Value first, Value index) {
    return first ? build_.op(Op::sle, {first, index}) : first;
  }
  Value both(Value a, Value b) { return a && b ? build_.op(Op::bit_and, {a, b}) : a ? a : b; }

  /// Whether another thread's index may do it too, with whatever it has loaded so far.
  bool is_harmless(const Instruction& instruction) const {
    return is_pure(instruction.op) ||
           (instruction.op == Op::load && instruction.attributes.read_only &&
            variation_.of(instruction.operands[0]) != Varies::by_data);
  }

  /// Has `emit` emit the instruction for one index, to run only if it should.
  void for_copy(Copy& copy, const Instruction& instruction, auto emit) {
    if (!copy.is_own || is_harmless(instruction)) return emit();
    const Types types = source_.types(instruction.results);
    const Instruction& guard = build_.append({Op::if_else, {copy.is_own}}, types);
    build_.in_region(guard, 0, [&] {
      emit();
      build_.exit(guard, copy.map(instruction.results));
    });
    build_.in_region(guard, 1, [&] { build_.exit(guard, build_.zeros(types)); });
    copy.bind(instruction.results, guard.results);
  }

  void jam(InstructionId id) {
    const Instruction& instruction = source_.instructions[id];
    if (is_construct(instruction.op) && !variation_.diverges(instruction)) {
      jam_construct(instruction);
    } else if (is_terminator(instruction.op)) {
      jam_terminator(instruction);
    } else if (!is_construct(instruction.op) && !instruction.results.empty() &&
               variation_.is_shared(instruction.result())) {
      copies_.front().rewrite(instruction);
      distribute(instruction.results, copies_.front().map(instruction.results));
    } else if (!jam_affine_access(instruction)) {
      for (Copy& copy : copies_) for_copy(copy, instruction, [&] { copy.rewrite(instruction); });
    }
  }

  void jam_construct(const Instruction& construct) {
    Instruction changed = copies_.front().mapped(construct);
    if (construct.op == Op::loop)
      changed.operands = gather(construct.operands, construct.parameters());
    Types result_types;
    for (const Value result : construct.results) {
      result_types.insert(result_types.end(), copies_of(result), source_.type(result));
    }
    const Instruction& emitted = build_.append(std::move(changed), result_types);
    copies_.front().bind(construct, emitted);
    distribute(construct.results, emitted.results);
    distribute(construct.parameters(), emitted.parameters());
    for (std::size_t index = 0; index < construct.regions.size(); ++index) {
      build_.in_region(emitted, index, [&] {
        for (const InstructionId id : construct.regions[index]) jam(id);
      });
    }
  }

  void jam_terminator(const Instruction& terminator) {
    Instruction changed = copies_.front().mapped(terminator);
    if (is_jump(terminator.op)) {
      const Instruction& target = source_.instructions[terminator.target()];
      changed.operands = gather(terminator.operands,
                                terminator.op == Op::exit ? target.results : target.parameters());
    }
    build_.append(std::move(changed));
  }

  /// Spells affine addresses as one pointer plus constants, in the same way for every
  /// access, so that later passes see which are neighbours and which are the same.
  bool jam_affine_access(const Instruction& access) {
    const std::optional<AffineAddress> address = accesses_.of_access(access);
    if (!address) return false;
    for (auto row = copies_.begin(); row != copies_.end(); row += tile_.count) {
      Copy& last = row[tile_.count - 1];  // If any of the row is the thread's own, this is.
      Value pointer = moved(build_, last.map(address->base), tile_.first_x, address->stride);
      for (const auto [value, factor] : address->terms) {
        pointer = moved(build_, pointer, last.map(value), factor);
      }
      std::uint64_t offset = address->offset;
      for (auto copy = row; copy != row + tile_.count; ++copy) {
        Instruction changed = copy->mapped(access);
        changed.operands[0] = build_.offset(pointer, static_cast<std::int64_t>(offset));
        for_copy(*copy, access, [&] { copy->emit(access, std::move(changed)); });
        offset += tile_.spacing * address->stride;
      }
    }
    return true;
  }

  std::size_t copies_of(Value value) const {
    return variation_.is_shared(value) ? 1 : copies_.size();
  }

  /// What all the copies pass to `destinations`.
  Values gather(const Values& passed, const Values& destinations) {
    Values all;
    for (std::size_t index = 0; index < passed.size(); ++index) {
      for (std::size_t copy = 0; copy < copies_of(destinations[index]); ++copy) {
        all.push_back(copies_[copy].map(passed[index]));
      }
    }
    return all;
  }

  /// The reverse of `gather`.
  void distribute(const Values& destinations, const Values& all) {
    std::size_t next = 0;
    for (const Value destination : destinations) {
      const std::size_t count = copies_of(destination);
      for (std::size_t copy = 0; copy < copies_.size(); ++copy) {
        copies_[copy].bind(destination, all[next + copy % count]);
      }
      next += count;
    }
  }

  const AffineAccesses& accesses_;
  const Function& source_;
  const Variation& variation_;
  Builder& build_;
  Tile tile_;
  std::deque<Copy> copies_;  ///< Row by row.
};

}  // namespace

void emit_in_step(const AffineAccesses& accesses, Builder& build, const Tile& tile) {
  if (tile.rows == 1) return Jammer(accesses, accesses.variation, build, tile).run();
  Jammer(accesses, Variation(accesses.module, accesses.entry, true), build, tile).run();
}

void emit_alone(const Function& entry, Builder& build, Value x, Value y) {
  Copy(entry, build, x, y).finish_from(0);
}

}  // namespace kiln::passes
