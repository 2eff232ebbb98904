#include "passes/vectorize/lane_locals.hpp"

#include <bit>

#include "passes/analysis/memory_location.hpp"
#include "passes/analysis/pointer_roots.hpp"
#include "passes/group_shape.hpp"
#include "passes/rewriter.hpp"
#include "support/bits.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

constexpr std::uint32_t word_bytes = 4;

struct Uses {
  FunctionId function;
  std::uint32_t sizes = 0;       ///< Of its accesses, or-ed together.
  std::uint32_t alignments = 0;  ///< Likewise.
  bool is_private = true;  ///< To one function's plain accesses, through pointers to nothing else.

  std::uint32_t item_bytes() const { return sizes & -sizes; }

  /// Accesses have one size, except that pairs of words may mix with words, as in a `memset`.
  bool is_interleaved() const {
    return is_private && (std::has_single_bit(sizes) || sizes == 3 * word_bytes) &&
           alignments % item_bytes() == 0;
  }
};

Table<Variable, Uses> find_uses(const Module& module, const PointerRoots& roots) {
  Table<Variable, Uses> all(module.variables);
  for (const FunctionId id : module.functions.handles()) {
    const Function& function = module.functions[id];
    const auto use = [&](VariableId variable) -> Uses& {
      Uses& uses = all[variable];
      uses.is_private &= module.variables[variable].space == Space::local &&
                         (!uses.function || uses.function == id);
      uses.alignments |= module.variables[variable].alignment;
      uses.function = id;
      return uses;
    };
    function.walk([&](const Instruction& instruction) {
      if (instruction.op == Op::address) use(instruction.variable());
      if (!is_access(instruction.op)) return;
      const PointerRoots::Roots& reached = roots.of(id, instruction.operands[0]);
      const bool moves_one_item = instruction.operands.size() + instruction.results.size() == 2;
      for (const VariableId root : reached) {
        Uses& uses = use(root);
        uses.is_private &= reached.size() == 1 && is_plain_access(instruction) && moves_one_item;
        uses.sizes |= function.accessed_bytes(instruction);
        uses.alignments |= instruction.attributes.alignment;
      }
    });
  }
  return all;
}

std::uint64_t copy_bytes(const Variable& local) {
  return round_up<std::uint64_t>(local.size, local.alignment);
}

/// A pointer into an interleaved variable is as if there were one copy, until it is accessed.
class LaneLocals final : public Rewriter {
 public:
  LaneLocals(const Function& function, Builder& builder, const Module& module, FunctionId id,
             const PointerRoots& roots, const Table<Variable, Uses>& uses, unsigned lanes)
      : Rewriter(function, builder),
        module_(module),
        id_(id),
        roots_(roots),
        uses_(uses),
        lanes_(lanes) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::address) {
      const VariableId id = instruction.variable();
      if (module_.variables[id].space == Space::local && !uses_[id].is_interleaved()) {
        return bind(instruction.result(),
                    item_address(build, id, lane(), copy_bytes(module_.variables[id])));
      }
    }
    if (is_access(instruction.op)) {
      const PointerRoots::Roots& reached = roots_.of(id_, instruction.operands[0]);
      if (!reached.empty() && uses_[reached[0]].is_interleaved())
        return interleave(instruction, reached[0]);
    }
    copy(instruction);
  }

  void interleave(const Instruction& access, VariableId variable) {
    const std::uint32_t item_bytes = uses_[variable].item_bytes();
    const Value start = as(Type::i64, build.address(variable));
    const Value offset = build.op(Op::sub, {as(Type::i64, map(access.operands[0])), start});
    const Value first_item = item_address(build, variable, lane(), item_bytes);
    const Value place =
        build.op(Op::offset, {first_item, build.op(Op::mul, {offset, build.i64(lanes_)})});
    if (source.accessed_bytes(access) != item_bytes) return access_two_words(access, place);
    Instruction changed = mapped(access);
    changed.operands[0] = place;
    changed.attributes.alignment = item_bytes;
    emit(access, std::move(changed));
  }

  void access_two_words(const Instruction& access, Value low) {
    const Value high = build.offset(low, std::int64_t{word_bytes} * lanes_);
    if (access.op == Op::store) {
      const Value bits = as(Type::i64, map(access.operands[1]));
      build.store(low, build.op(Op::low_word, {bits}));
      return build.store(high, build.op(Op::low_word, {build.op(Op::lshr, {bits, build.i32(32)})}));
    }
    const auto load = [&](Value word) { return build.op(Op::zext, {build.load(Type::i32, word)}); };
    const Value bits =
        build.op(Op::bit_or, {load(low), build.op(Op::shl, {load(high), build.i32(32)})});
    bind(access.result(), as(source.type(access.result()), bits));
  }

  Value as(Type type, Value value) {
    return build.type(value) == type ? value : build.convert(Op::bitcast, type, value);
  }

  Value lane() { return build.append({Op::lane}, {Type::i32}).result(); }

  const Module& module_;
  FunctionId id_;
  const PointerRoots& roots_;
  const Table<Variable, Uses>& uses_;
  unsigned lanes_;
};

}  // namespace

void give_lanes_their_locals(Module& module, unsigned lanes) {
  if (!module.find_variable(Space::local)) return;
  const PointerRoots roots(module);
  const Table<Variable, Uses> uses = find_uses(module, roots);
  for (const FunctionId id : module.functions.handles()) {
    rewrite_function<LaneLocals>(module.functions[id], module, id, roots, uses, lanes);
  }
  for (Variable& variable : module.variables) {
    if (variable.space != Space::local) continue;
    variable.size = copy_bytes(variable) * lanes;
    variable.space = Space::shared;
  }
}

}  // namespace kiln::passes
