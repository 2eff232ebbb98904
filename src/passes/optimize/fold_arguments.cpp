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

}  // namespace

void fold_arguments(Module& module) {
  const VariableId id = module.find_variable(Space::arguments);
  if (!id || !module.entry) return;
  rewrite_function<ArgumentFolder>(module.functions[module.entry], module, id);
}

}  // namespace kiln::passes
