#include "passes/optimize/fold_arguments.hpp"

#include <algorithm>

#include "passes/analysis/split_pointer.hpp"
#include "passes/rewriter.hpp"
#include "support/bits.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

class ArgumentFolder : public Rewriter {
 public:
  ArgumentFolder(const Function& function, Builder& builder, const Module& module, VariableId id)
      : Rewriter(function, builder), id_(id), arguments_(module.variables[id]) {}

 private:
  void rewrite(const Instruction& instruction) override {
    copy(instruction);
    if (instruction.op != Op::load) return;
    auto [base, offset] = split_pointer(source, instruction.operands[0]);
    if (addressed_variable(source, base) != id_) return;
    const auto size =
        static_cast<std::uint32_t>(source.accessed_bytes(instruction) / instruction.results.size());
    for (const Value result : instruction.results) {
      bind(result, with_view(with_known_bytes(map(result), offset, size), offset, size));
      offset += size;
    }
  }

  Value with_view(Value loaded, std::int64_t offset, std::uint32_t size) {
    const auto view = std::ranges::find(arguments_.views, offset, &KnownView::offset);
    if (view == arguments_.views.end() || size != byte_size(Type::ptr)) return loaded;
    const Instruction within{
        Op::within, {as(Type::ptr, loaded)}, view->buffer.index, {.alignment = view->alignment}};
    return as(build.type(loaded), build.append(within, {Type::ptr}).result());
  }

  Value with_known_bytes(Value loaded, std::int64_t offset, std::uint32_t size) {
    std::uint64_t mask = 0;
    std::uint64_t bits = 0;
    for (const KnownBytes& known : arguments_.known) {
      for (std::uint32_t byte = 0; byte < size; ++byte) {
        const std::uint64_t index = static_cast<std::uint64_t>(offset) + byte - known.offset;
        if (index >= known.bytes.size()) continue;
        mask |= std::uint64_t{0xFF} << (8 * byte);
        bits |= std::uint64_t{static_cast<std::uint8_t>(known.bytes[index])} << (8 * byte);
      }
    }
    const Type type = build.type(loaded);
    if (mask == 0 || (type == Type::ptr && bits != 0)) return loaded;
    if (mask == low_bits(8 * size)) return build.constant(type, bits);
    const Type integer = integer_like(type);
    const Value rest = build.op(Op::bit_and, {as(integer, loaded), build.constant(integer, ~mask)});
    return as(type, build.op(Op::bit_or, {rest, build.constant(integer, bits)}));
  }

  Value as(Type type, Value value) {
    return build.type(value) == type ? value : build.convert(Op::bitcast, type, value);
  }

  VariableId id_;
  const Variable& arguments_;
};

/// Whether something is known of those bytes of the arguments.
bool is_known_in_part(const Variable& arguments, std::int64_t offset, std::uint32_t size) {
  const auto overlaps = [&](std::int64_t start, std::size_t bytes) {
    return start < offset + size && offset < start + static_cast<std::int64_t>(bytes);
  };
  return std::ranges::any_of(arguments.views,
                             [&](const KnownView& view) { return overlaps(view.offset, 1); }) ||
         std::ranges::any_of(arguments.known, [&](const KnownBytes& known) {
           return overlaps(known.offset, known.bytes.size());
         });
}

/// What is left of a load that has been folded goes only to a `within`.
bool has_unfolded_load(const Function& entry, const Variable& arguments, VariableId id) {
  Table<ValueInfo, bool> is_loaded(entry.values);
  return entry.contains([&](const Instruction& instruction) {
    if (instruction.op == Op::load) {
      const auto [base, offset] = split_pointer(entry, instruction.operands[0]);
      const bool is_known = addressed_variable(entry, base) == id &&
                            is_known_in_part(arguments, offset, entry.accessed_bytes(instruction));
      for (const Value result : instruction.results) is_loaded[result] = is_known;
    }
    if (instruction.op == Op::bitcast) {
      is_loaded[instruction.result()] = is_loaded[instruction.operands[0]];
      return false;
    }
    return instruction.op != Op::within &&
           std::ranges::any_of(instruction.operands, [&](Value value) { return is_loaded[value]; });
  });
}

}  // namespace

bool fold_arguments(Module& module) {
  const VariableId id = module.find_variable(Space::arguments);
  if (!id || !module.entry) return false;
  Function& entry = module.functions[module.entry];
  if (!has_unfolded_load(entry, module.variables[id], id)) return false;
  rewrite_function<ArgumentFolder>(entry, module, id);
  return true;
}

}  // namespace kiln::passes
