#include "passes/coarsen/streams.hpp"

#include <algorithm>

#include "support/bits.hpp"
#include "support/insertion_sort.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// How far into an index expression x is looked for.
constexpr int search_depth = 8;

}  // namespace

std::optional<Stream> Streams::of_access(const Instruction& access) const {
  if (!is_access(access.op) || variation.of(access.operands[0]) != Varies::by_x) return {};
  Stream stream{access.operands[0]};
  while (const Instruction* step = entry.definition(stream.base, Op::offset)) {
    if (!add(stream, step->operands[1], 1, search_depth)) return {};
    stream.base = step->operands[0];
  }
  if (!variation.is_shared(stream.base)) return {};
  insertion_sort(stream.terms, &Stream::Term::value);
  return stream;
}

/// Adds a multiple of `value` to the stream, or returns false.
bool Streams::add(Stream& stream, Value value, std::uint64_t factor, int depth) const {
  if (const auto constant = entry.constant(value)) {
    stream.offset += factor * static_cast<std::uint64_t>(constant->as_signed());
    return true;
  }
  const Instruction* step = depth > 0 ? steps.step_to(value) : nullptr;
  if (!step) {
    if (variation.is_shared(value)) {
      stream.terms.push_back({value, factor});
      return true;
    }
    stream.stride += factor;
    return entry.definition(value, Op::launch_index) != nullptr;
  }
  const auto add_operand = [&](std::size_t operand, std::uint64_t times) {
    return add(stream, step->operands[operand], times, depth - 1);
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

std::uint32_t Streams::alignment(const Stream& stream) const {
  std::uint32_t alignment = steps.known(stream.base).alignment();
  for (const auto [value, factor] : stream.terms) {
    alignment = alignment_after(alignment, factor * steps.known(value).alignment());
  }
  return alignment;
}

}  // namespace kiln::passes
