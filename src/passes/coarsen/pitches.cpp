#include "passes/coarsen/pitches.hpp"

#include "passes/rewriter.hpp"
#include "support/bits.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

using ZeroBits = Table<ValueInfo, std::uint32_t>;

/// The value that never varies and that `term` is a multiple of, or none.
Value pitch_in(const AffineAccesses& accesses, Value term) {
  const Instruction* product = accesses.entry.definition(term, Op::mul);
  for (const Value value : product ? product->operands : Values{term}) {
    if (accesses.variation.of(value) != Varies::never || accesses.entry.constant(value)) continue;
    const Instruction* extension = accesses.entry.definition(value, Op::sext);
    return extension ? extension->operands[0] : value;
  }
  return {};
}

class Masker final : public Rewriter {
 public:
  Masker(const Function& entry, Builder& builder, const ZeroBits& zero_bits)
      : Rewriter(entry, builder), zero_bits_(zero_bits) {}

 private:
  void rewrite(const Instruction& instruction) override {
    copy(instruction);
    for (const Value result : instruction.results) {
      if (zero_bits_[result] == 0) continue;
      const Value mask = build.constant(source.type(result), ~std::uint64_t{zero_bits_[result]});
      bind(result, build.op(Op::bit_and, {map(result), mask}));
    }
  }

  const ZeroBits& zero_bits_;
};

}  // namespace

std::uint32_t alignment_to_merge(const AffineAddress& address, std::uint32_t count,
                                 std::uint32_t widest_access) {
  return alignment_after(widest_access, count * address.stride);
}

AlignedRows::AlignedRows(const AffineAccesses& accesses, std::uint32_t count,
                         std::uint32_t widest_access)
    : kernel(accesses.entry), entry_(accesses.entry), zero_bits_(entry_.values) {
  accesses.walk_in_step([&](const Instruction& access) {
    const auto address = accesses.of_access(access);
    if (!address) return;
    const std::uint32_t wanted = alignment_to_merge(*address, count, widest_access);
    if (accesses.alignment(*address) >= wanted) return;
    for (const auto [value, factor] : address->terms) {
      if (const Value pitch = pitch_in(accesses, value)) {
        zero_bits_[pitch] |= wanted / alignment_after(wanted, factor) - 1;
        assumes_anything_ |= zero_bits_[pitch] != 0;
      }
    }
  });
  rewrite_function<Masker>(kernel, zero_bits_);
}

Value AlignedRows::suits_launch(Builder& build) const {
  Value suits = build.boolean(true);
  for (const Value pitch : entry_.values.handles()) {
    if (zero_bits_[pitch] == 0) continue;
    const Type type = entry_.type(pitch);
    const Value excess = build.op(
        Op::bit_and, {recompute(entry_, pitch, build), build.constant(type, zero_bits_[pitch])});
    suits = build.op(Op::bit_and, {suits, build.op(Op::eq, {excess, build.constant(type, 0)})});
  }
  return suits;
}

}  // namespace kiln::passes
