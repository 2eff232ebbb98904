#include "passes/coarsen/jam.hpp"

#include <deque>

#include "passes/lower/grid/launch_index.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// The values that one x has.
class Copy final : public Rewriter {
 public:
  Copy(const Function& entry, Builder& builder, Value x) : Rewriter(entry, builder), x_(x) {}

  using Rewriter::bind;
  using Rewriter::emit;
  using Rewriter::map;
  using Rewriter::mapped;

  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::ret) return build.exit(*end_);
    if (instruction.op != Op::launch_index || instruction.axis() != 0)
      return void(copy(instruction));
    bind(instruction.result(), resized_index(build, x_, source.type(instruction.result())));
  }

  /// Emits the body from that instruction on. A return ends no more than that.
  void finish_from(std::size_t position) {
    build.block({}, [&](const Instruction& block) {
      end_ = &block;
      rewrite_region(
          {source.body.begin() + static_cast<std::ptrdiff_t>(position), source.body.end()});
    });
  }

 private:
  Value x_;
  const Instruction* end_ = nullptr;
};

class Jammer {
 public:
  Jammer(const AffineAccesses& accesses, Builder& builder, Value first_x, std::uint32_t count,
         std::uint32_t spacing)
      : accesses_(accesses),
        source_(accesses.entry),
        variation_(accesses.variation),
        build_(builder),
        first_x_(first_x),
        spacing_(spacing) {
    for (std::uint64_t index = 0; index < count; ++index) {
      const Value distance = build_.constant(build_.type(first_x), index * spacing);
      copies_.emplace_back(source_, build_,
                           build_.op(Op::add, {first_x, distance}, {.no_signed_wrap = true}));
    }
  }

  void run() {
    for (std::size_t at = 0; at < variation_.head_size(); ++at) jam(source_.body[at]);
    if (build_.terminated()) return;
    for (Copy& copy : copies_) copy.finish_from(variation_.head_size());
    build_.ret();
  }

 private:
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
      for (Copy& copy : copies_) copy.rewrite(instruction);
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
    Value pointer = moved(copies_.front().map(address->base), first_x_, address->stride);
    for (const auto [value, factor] : address->terms) {
      pointer = moved(pointer, copies_.front().map(value), factor);
    }
    std::uint64_t offset = address->offset;
    for (Copy& copy : copies_) {
      Instruction changed = copy.mapped(access);
      changed.operands[0] = build_.offset(pointer, static_cast<std::int64_t>(offset));
      copy.emit(access, std::move(changed));
      offset += spacing_ * address->stride;
    }
    return true;
  }

  Value moved(Value pointer, Value count, std::uint64_t size) {
    const Value wide = resized_index(build_, count, Type::i64);
    return build_.op(Op::offset,
                     {pointer, build_.op(Op::mul, {wide, build_.constant(Type::i64, size)})});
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
  Value first_x_;
  std::uint64_t spacing_;
  std::deque<Copy> copies_;
};

}  // namespace

void emit_in_step(const AffineAccesses& accesses, Builder& build, Value first_x,
                  std::uint32_t count, std::uint32_t spacing) {
  Jammer(accesses, build, first_x, count, spacing).run();
}

void emit_alone(const Function& entry, Builder& build, Value x) {
  Copy(entry, build, x).finish_from(0);
}

}  // namespace kiln::passes
