#include "passes/optimize/forward_loads.hpp"

#include <algorithm>
#include <vector>

#include "passes/analysis/memory_effects.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// Remembering no more keeps the pass linear, and the values few enough for registers.
constexpr std::size_t most_remembered = 48;

class Forwarder : public Rewriter {
 public:
  Forwarder(const Function& function, Builder& builder, const FunctionMemory& memory)
      : Rewriter(function, builder), memory_(memory) {}

 private:
  /// What a place in memory holds.
  struct Contents {
    MemoryLocation location;
    Value value;
  };

  void rewrite(const Instruction& instruction) override {
    if (is_construct(instruction.op)) return rewrite_construct(instruction);
    if (is_plain_access(instruction)) {
      return instruction.op == Op::load ? rewrite_load(instruction) : rewrite_store(instruction);
    }
    if (instruction.op == Op::call) {
      forget_writes_of(instruction);
    } else if (orders_accesses(instruction)) {
      known_.clear();
    }
    copy(instruction);
  }

  void rewrite_construct(const Instruction& construct) {
    const Instruction& emitted = build.append(mapped(construct), source.types(construct.results));
    bind(construct, emitted);
    bind(construct.results, emitted.results);
    bind(construct.parameters(), emitted.parameters());
    if (construct.op == Op::loop) forget_writes_of(construct);
    const std::vector<Contents> before = known_;
    for (std::size_t index = 0; index < construct.regions.size(); ++index) {
      build.in_region(emitted, index, [&] { rewrite_region(construct.regions[index]); });
      known_ = before;
    }
    forget_writes_of(construct);
  }

  void rewrite_load(const Instruction& load) {
    const MemoryLocation location = memory_.locate(load);
    const bool is_single = load.results.size() == 1;
    if (const Value held = held_at(location); held && is_single) {
      return bind(load.result(), as_loaded(load, held));
    }
    const PointerRoots& roots = memory_.whole.roots;
    Instruction marked = mapped(load);
    marked.attributes.read_only |=
        roots.space_of(memory_.id, load.operands[0]) == Space::buffer &&
        std::ranges::none_of(*location.roots, [&](VariableId id) { return roots.is_written(id); });
    const Instruction& emitted = emit(load, std::move(marked));
    if (is_single) remember({location, emitted.result()});
  }

  Value as_loaded(const Instruction& load, Value value) {
    const Type type = source.type(load.result());
    if (const unsigned width = load.attributes.width; width != 0) {
      return build.op(Op::bit_and, {value, build.i32((1 << (8 * width)) - 1)});
    }
    return build.type(value) == type ? value : build.convert(Op::bitcast, type, value);
  }

  void rewrite_store(const Instruction& store) {
    const MemoryLocation location = memory_.locate(store);
    const bool is_single = store.operands.size() == 2;
    if (is_single && held_at(location) == map(store.operands[1])) return;
    std::erase_if(known_, [&](const Contents& old) { return may_overlap(old.location, location); });
    const Instruction& emitted = copy(store);
    if (is_single) remember({location, emitted.operands[1]});
  }

  /// None unless it is known.
  Value held_at(const MemoryLocation& location) const {
    const auto found = std::ranges::find(known_, location, &Contents::location);
    return found == known_.end() ? Value{} : found->value;
  }

  void remember(const Contents& contents) {
    if (known_.size() == most_remembered) known_.erase(known_.begin());
    known_.push_back(contents);
  }

  void forget_writes_of(const Instruction& construct_or_call) {
    const Effects& effects = memory_.effects_of(construct_or_call);
    std::erase_if(known_, [&](const Contents& old) { return effects.may_write(old.location); });
  }

  FunctionMemory memory_;
  std::vector<Contents> known_;
};

}  // namespace

void forward_loads(Module& module) {
  const MemoryEffects effects(module);
  for (const FunctionId id : module.functions.handles()) {
    Function& function = module.functions[id];
    if (function.contains(Op::load)) rewrite_function<Forwarder>(function, effects.of(id));
  }
}

}  // namespace kiln::passes
