#include "passes/combine/pair_sums.hpp"

#include <algorithm>
#include <vector>

#include "passes/analysis/float_sums.hpp"
#include "passes/analysis/memory_location.hpp"
#include "passes/rewriter.hpp"
#include "support/bits.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

constexpr std::int64_t float_bytes = 4;

/// The pointer from the arguments that `pointer` is moved from, which all threads have, or none.
Value view_of(const Module& module, const Function& entry, Value pointer) {
  while (const Instruction* step = entry.definition(pointer, Op::offset))
    pointer = step->operands[0];
  const Instruction* from = entry.definition(pointer, Op::within);
  while (from && (from->op == Op::within || from->op == Op::bitcast)) {
    from = entry.definition(from->operands[0]);
  }
  return from && from->op == Op::load && reads_fixed_place(module, entry, *from) ? pointer
                                                                                 : Value{};
}

/// For each sum of a pair, the other. Nothing that could leave their region lies between them.
class Partners {
 public:
  explicit Partners(const Module& module)
      : module_(module),
        entry_(module.functions[module.entry]),
        sums_(module),
        partners_(entry_.instructions) {
    find_in(entry_.body);
  }

  InstructionId of(const Instruction& sum) const { return partners_[sum.id]; }
  bool is_empty() const { return is_empty_; }

 private:
  void find_in(const Region& region) {
    std::vector<InstructionId> alone;
    for (const InstructionId id : region) {
      const Instruction& instruction = entry_.instructions[id];
      for (const Region& inner : instruction.regions) find_in(inner);
      if (is_construct(instruction.op) || instruction.op == Op::call) alone.clear();
      if (!is_candidate(instruction)) continue;
      const auto other = std::ranges::find_if(alone, [&](InstructionId earlier) {
        return are_neighbours(entry_.instructions[earlier], instruction);
      });
      if (other == alone.end()) {
        alone.push_back(id);
        continue;
      }
      partners_[id] = *other;
      partners_[*other] = id;
      alone.erase(other);
      is_empty_ = false;
    }
  }

  bool is_candidate(const Instruction& sum) const {
    return sums_.is_only_use(module_.entry, sum) && entry_.type(sum.result()) == Type::f32 &&
           view_of(module_, entry_, sum.operands[0]);
  }

  bool are_neighbours(const Instruction& a, const Instruction& b) const {
    const SplitPointer first = split_pointer(entry_, a.operands[0]);
    const SplitPointer second = split_pointer(entry_, b.operands[0]);
    return first.base == second.base && std::abs(first.offset - second.offset) == float_bytes;
  }

  const Module& module_;
  const Function& entry_;
  FloatSums sums_;
  Table<Instruction, InstructionId> partners_;
  bool is_empty_ = true;
};

class Pairer final : public Rewriter {
 public:
  Pairer(const Function& entry, Builder& builder, const Module& module, const Partners& partners,
         std::uint32_t subgroup_size)
      : Rewriter(entry, builder),
        module_(module),
        partners_(partners),
        is_waiting_(entry.instructions),
        subgroup_size_(subgroup_size) {}

 private:
  /// What one sum adds, and how far into its view.
  struct Sum {
    Value bytes;
    Value addend;
  };

  void rewrite(const Instruction& instruction) override {
    const InstructionId partner = partners_.of(instruction);
    if (!partner) {
      copy(instruction);
    } else if (is_waiting_[partner]) {
      emit_pair(source.instructions[partner], instruction);
    } else {
      is_waiting_[instruction.id] = true;
    }
  }

  void emit_pair(const Instruction& first, const Instruction& second) {
    const Value view = view_of(module_, source, first.operands[0]);
    const Sum own_first = sum_of(first, view);
    const Sum own_second = sum_of(second, view);
    const Value lane = build.op(Op::lane, {});
    const Value is_odd =
        build.op(Op::ne, {build.op(Op::bit_and, {lane, build.i32(1)}), build.i32(0)});
    const Sum given = select(is_odd, own_first, own_second);
    const Value is_whole = is_subgroup_whole();
    const Sum taken =
        select(is_whole, shuffled(given, build.op(Op::bit_xor, {lane, build.i32(1)})), given);
    for (const Sum sum : {select(is_odd, taken, own_first), select(is_odd, own_second, taken)}) {
      const Value pointer = build.op(Op::offset, {map(view), sum.bytes});
      build.append({Op::atomic, {pointer, sum.addend}, first.immediate, first.attributes},
                   {Type::f32});
    }
  }

  Sum sum_of(const Instruction& atomic, Value view) {
    Value bytes = build.i64(0);
    for (Value pointer = atomic.operands[0]; pointer != view;) {
      const Instruction& step = *source.definition(pointer);
      bytes = build.op(Op::add, {bytes, map(step.operands[1])});
      pointer = step.operands[0];
    }
    return {bytes, map(atomic.operands[1])};
  }

  Value is_subgroup_whole() {
    Value is_whole = build.boolean(true);
    for (std::uint32_t first = 0; first < subgroup_size_; first += 32) {
      const Value votes = build.op(Op::ballot_word, {build.boolean(true), build.i32(first / 32)});
      const Value all = build.constant(Type::i32, low_bits(std::min(subgroup_size_, 32U)));
      is_whole = build.op(Op::bit_and, {is_whole, build.op(Op::eq, {votes, all})});
    }
    return is_whole;
  }

  /// A shader's offsets count modulo 2^32.
  Sum shuffled(Sum sum, Value lane) {
    const Value bytes = build.op(Op::read_lane, {build.op(Op::low_word, {sum.bytes}), lane});
    const Value bits =
        build.op(Op::read_lane, {build.convert(Op::bitcast, Type::i32, sum.addend), lane});
    return {build.op(Op::zext, {bytes}), build.convert(Op::bitcast, Type::f32, bits)};
  }

  Sum select(Value condition, Sum yes, Sum no) {
    return {build.select(condition, yes.bytes, no.bytes),
            build.select(condition, yes.addend, no.addend)};
  }

  const Module& module_;
  const Partners& partners_;
  Table<Instruction, bool> is_waiting_;
  std::uint32_t subgroup_size_;
};

}  // namespace

bool pair_sums(Module& module, std::uint32_t subgroup_size) {
  if (!has_sum(module, Type::f32)) return false;
  const Partners partners(module);
  if (partners.is_empty()) return false;
  rewrite_function<Pairer>(module.functions[module.entry], module, partners, subgroup_size);
  return true;
}

}  // namespace kiln::passes
