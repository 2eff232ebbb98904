#include "passes/coarsen/affine_accesses.hpp"

#include <algorithm>

#include "passes/lower/grid/launch_index.hpp"
#include "support/bits.hpp"
#include "support/insertion_sort.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// How far into an index expression x is looked for.
constexpr int search_depth = 8;

}  // namespace

Value moved(Builder& build, Value pointer, Value count, std::uint64_t size) {
  const Value wide = resized_index(build, count, Type::i64);
  return build.op(Op::offset,
                  {pointer, build.op(Op::mul, {wide, build.constant(Type::i64, size)})});
}

std::optional<AffineAddress> AffineAccesses::of_access(const Instruction& access) const {
  if (!is_access(access.op) || variation.of(access.operands[0]) != Varies::by_x) return {};
  AffineAddress address{access.operands[0]};
  while (const Instruction* step = entry.definition(address.base, Op::offset)) {
    if (!add(address, step->operands[1], 1, search_depth)) return {};
    address.base = step->operands[0];
  }
  if (!variation.is_shared(address.base)) return {};
  insertion_sort(address.terms, &AffineAddress::Term::value);
  return address;
}

/// Adds a multiple of `value` to the address, or returns false.
bool AffineAccesses::add(AffineAddress& address, Value value, std::uint64_t factor,
                         int depth) const {
  if (const auto constant = entry.constant(value)) {
    address.offset += factor * static_cast<std::uint64_t>(constant->as_signed());
    return true;
  }
  const Instruction* step = depth > 0 ? steps.step_to(value) : nullptr;
  if (!step) {
    if (variation.is_shared(value)) {
      address.terms.push_back({value, factor});
      return true;
    }
    address.stride += factor;
    return entry.definition(value, Op::launch_index) || entry.definition(value, Op::thread_index);
  }
  const auto add_operand = [&](std::size_t operand, std::uint64_t times) {
    return add(address, step->operands[operand], times, depth - 1);
  };
  switch (step->op) {
    case Op::add:
    case Op::bit_or: return add_operand(0, factor) && add_operand(1, factor);
    case Op::sub: return add_operand(0, factor) && add_operand(1, 0 - factor);
    case Op::mul:
    case Op::shl: return add_operand(0, factor * steps.factor(*step));
    default: return add_operand(0, factor);
  }
}

std::uint32_t AffineAccesses::alignment(const AffineAddress& address) const {
  std::uint32_t alignment = steps.known(address.base).alignment();
  for (const auto [value, factor] : address.terms) {
    alignment = alignment_after(alignment, factor * steps.known(value).alignment());
  }
  return alignment;
}

}  // namespace kiln::passes
