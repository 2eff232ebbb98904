#include "passes/optimize/forward_loads.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "passes/analysis/memory_location.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// Remembering no more keeps the pass linear, and the values few enough for registers.
constexpr std::size_t most_remembered = 48;

class Forwarder : public Rewriter {
 public:
  Forwarder(const Function& function, Builder& builder, const Module& module,
            const PointerRoots& roots, FunctionId id)
      : Rewriter(function, builder), module_(module), roots_(roots), id_(id) {
    Writes everywhere;
    find_writes(function.body, everywhere);
  }

 private:
  /// What a place in memory holds.
  struct Contents {
    MemoryLocation location;
    Value value;
  };

  /// What a construct may change.
  struct Writes {
    bool orders_accesses = false;
    std::set<const PointerRoots::Roots*> targets;
  };

  void find_writes(const Region& region, Writes& writes) {
    for (const InstructionId id : region) {
      const Instruction& instruction = source.instructions[id];
      writes.orders_accesses |= orders_accesses(instruction);
      if (instruction.op == Op::store)
        writes.targets.insert(&roots_.of(id_, instruction.operands[0]));
      if (!is_construct(instruction.op)) continue;
      Writes& inside = writes_[id];
      for (const Region& inner : instruction.regions) find_writes(inner, inside);
      writes.orders_accesses |= inside.orders_accesses;
      writes.targets.insert(inside.targets.begin(), inside.targets.end());
    }
  }

  void rewrite(const Instruction& instruction) override {
    if (is_construct(instruction.op)) return rewrite_construct(instruction);
    if (is_plain_access(instruction)) {
      return instruction.op == Op::load ? rewrite_load(instruction) : rewrite_store(instruction);
    }
    if (orders_accesses(instruction)) known_.clear();
    copy(instruction);
  }

  void rewrite_construct(const Instruction& construct) {
    const Instruction& emitted = build.append(mapped(construct), source.types(construct.results));
    bind(construct, emitted);
    bind(construct.results, emitted.results);
    bind(construct.parameters(), emitted.parameters());
    if (construct.op == Op::loop) forget(writes_[construct.id]);
    const std::vector<Contents> before = known_;
    for (std::size_t index = 0; index < construct.regions.size(); ++index) {
      build.in_region(emitted, index, [&] { rewrite_region(construct.regions[index]); });
      known_ = before;
    }
    forget(writes_[construct.id]);
  }

  void rewrite_load(const Instruction& load) {
    const MemoryLocation location = locate(module_, roots_, id_, load);
    const bool is_single = load.results.size() == 1;
    const auto found = std::ranges::find_if(known_, [&](const Contents& contents) {
      return contents.location.start == location.start && contents.location.size == location.size;
    });
    if (is_single && found != known_.end()) {
      return bind(load.result(), as_loaded(load, found->value));
    }
    Instruction marked = mapped(load);
    marked.attributes.read_only |=
        roots_.space_of(id_, load.operands[0]) == Space::buffer &&
        std::ranges::none_of(*location.roots, [&](VariableId id) { return roots_.is_written(id); });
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
    const MemoryLocation location = locate(module_, roots_, id_, store);
    std::erase_if(known_, [&](const Contents& old) { return may_overlap(old.location, location); });
    const Instruction& emitted = copy(store);
    if (store.operands.size() == 2) remember({location, emitted.operands[1]});
  }

  void remember(const Contents& contents) {
    if (known_.size() == most_remembered) known_.erase(known_.begin());
    known_.push_back(contents);
  }

  void forget(const Writes& writes) {
    std::erase_if(known_, [&](const Contents& contents) {
      return writes.orders_accesses || std::ranges::any_of(writes.targets, [&](const auto* target) {
               return may_share_root(*target, *contents.location.roots);
             });
    });
  }

  const Module& module_;
  const PointerRoots& roots_;
  FunctionId id_;
  std::map<InstructionId, Writes> writes_;  ///< Of each construct.
  std::vector<Contents> known_;
};

}  // namespace

void forward_loads(Module& module) {
  const PointerRoots roots(module);
  for (const FunctionId id : module.functions.handles()) {
    Function& function = module.functions[id];
    if (function.contains(Op::load)) rewrite_function<Forwarder>(function, module, roots, id);
  }
}

}  // namespace kiln::passes
