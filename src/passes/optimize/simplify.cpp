#include "passes/optimize/simplify.hpp"

#include <algorithm>
#include <cstring>

#include "passes/analysis/memory_location.hpp"
#include "passes/analysis/speculation.hpp"
#include "passes/optimize/folding/folder.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// The most instructions that turning an `if_else` into selects may add to either path.
constexpr std::size_t most_speculated = 6;

/// A construct is emitted first and judged afterwards, when folding has shown which of its exits
/// are left. If it then turns out to be needless, its instructions move to the enclosing region.
class Simplifier : public Rewriter {
 public:
  Simplifier(const Function& function, Builder& builder, const Module& module)
      : Rewriter(function, builder),
        module_(module),
        output_(builder.function()),
        folder_(module, builder),
        exits_(function.instructions),
        repeats_(function.instructions),
        varies_(function.values) {
    function.walk([&](const Instruction& instruction) {
      if (instruction.op == Op::repeat) note_repeat(instruction);
    });
  }

 private:
  using Exits = ShortList<InstructionId>;

  void note_repeat(const Instruction& repeat) {
    const Instruction& loop = source.instructions[repeat.target()];
    repeats_[loop.id] = true;
    for (std::size_t index = 0; index < repeat.operands.size(); ++index) {
      const Value next = repeat.operands[index];
      varies_[loop.parameters()[index]] |=
          next != loop.parameters()[index] && next != loop.operands[index];
    }
  }

  void rewrite(const Instruction& instruction) override {
    if (is_pure(instruction.op)) return rewrite_expression(instruction);
    switch (instruction.op) {
      case Op::load: return rewrite_load(instruction);
      case Op::block: return rewrite_as_block(instruction, 0);
      case Op::if_else:
      case Op::switch_on: return rewrite_branch(instruction);
      case Op::loop: return rewrite_loop(instruction);
      case Op::exit: return exits_[instruction.target()].push_back(copy(instruction).id);
      default: copy(instruction);
    }
  }

  void rewrite_expression(const Instruction& instruction) {
    Expression expression{instruction.op,
                          source.type(instruction.result()),
                          {},
                          instruction.immediate,
                          instruction.attributes};
    std::ranges::transform(instruction.operands, expression.operands.begin(),
                           [&](Value operand) { return map(operand); });
    bind(instruction.result(), folder_.fold(expression));
  }

  void rewrite_load(const Instruction& load) {
    const Value pointer = map(load.operands[0]);
    const VariableId root = evident_root(output_, pointer);
    const Space space = root ? module_.variables[root].space : load.attributes.space;
    const bool never_changes =
        load.attributes.read_only || space == Space::constant || space == Space::arguments;
    if (!never_changes || !is_plain_access(load) || load.results.size() != 1) {
      return folder_.observe(copy(load));
    }
    const Value known = space == Space::constant ? read_constant(load, pointer) : Value{};
    return known ? bind(load.result(), known) : rewrite_expression(load);
  }

  Value read_constant(const Instruction& load, Value pointer) {
    const SplitPointer split = split_pointer(output_, pointer);
    const VariableId id = addressed_variable(output_, split.base);
    if (!id) return {};
    const Variable& variable = module_.variables[id];
    const auto start = static_cast<std::uint64_t>(split.offset);
    const std::uint32_t size = source.accessed_bytes(load);
    if (start >= variable.bytes.size() || size > variable.bytes.size() - start) return {};

    const Type type = source.type(load.result());
    std::uint64_t bits = 0;
    std::memcpy(&bits, &variable.bytes[start], size);
    for (const auto& [position, target] : variable.relocations) {
      if (position + module_.pointer_bytes <= start || start + size <= position) continue;
      if (position != start || size != module_.pointer_bytes) return {};
      return folder_.convert(Op::bitcast, type, stored_pointer(target, bits));
    }
    return type == Type::ptr && bits != 0 ? Value{} : build.constant(type, bits);
  }

  /// What memory holds for a pointer that is `offset` bytes into `target`.
  Value stored_pointer(VariableId target, std::uint64_t offset) {
    const bool is_short = module_.pointer_bytes == 4;
    if (is_short) offset = Constant{Type::i32, offset}.as_signed();
    const Value address = folder_.fold({Op::address, Type::ptr, {}, target.index});
    const Value pointer = folder_.fold(Op::offset, address, build.constant(Type::i64, offset));
    if (!is_short) return pointer;
    return folder_.convert(Op::low_word, Type::i32,
                           folder_.convert(Op::bitcast, Type::i64, pointer));
  }

  /// Emits the construct as a block that holds just one of its regions.
  void rewrite_as_block(const Instruction& construct, std::size_t region) {
    const Instruction& block = open(construct, {Op::block});
    const std::size_t scope = folder_.open_scope();
    build.in_region(block, 0, [&] { rewrite_region(construct.regions[region]); });

    const Exits& exits = exits_[construct.id];
    const Region& body = block.regions[0];
    if (!std::ranges::all_of(exits, [&](InstructionId exit) { return exit == body.back(); })) {
      folder_.close_scope(scope);
      return close(construct, block);
    }
    build.region().pop_back();
    build.region().insert(build.region().end(), body.begin(), body.end());
    if (exits.empty()) return;
    bind(construct.results, output_.instructions[body.back()].operands);
    build.region().pop_back();
  }

  void rewrite_branch(const Instruction& branch) {
    if (const std::optional<std::size_t> region = only_possible_region(branch)) {
      return rewrite_as_block(branch, *region);
    }
    const Instruction& emitted = open(branch, mapped(branch));
    rewrite_regions(branch, emitted);
    if (is_small_diamond(emitted)) return flatten_diamond(branch, emitted);
    for (std::size_t index = 0; branch.op == Op::if_else && index < 2; ++index) {
      if (carries_on(branch, emitted, index)) return turn_into_guard(branch, emitted, index);
    }
    close(branch, emitted);
  }

  std::optional<std::size_t> only_possible_region(const Instruction& branch) {
    if (const auto selector = output_.constant(map(branch.operands[0]))) {
      return branch.region_for(selector->bits);
    }
    std::vector<std::size_t> possible;
    for (std::size_t index = 0; index < branch.regions.size() && possible.size() < 2; ++index) {
      const Op first = source.instructions[branch.regions[index].front()].op;
      if (first != Op::unreachable) possible.push_back(index);
    }
    if (possible.size() > 1) return std::nullopt;
    return possible.empty() ? 0 : possible.front();
  }

  const Instruction& terminator(const Region& region) const {
    return output_.instructions[region.back()];
  }

  bool is_small_diamond(const Instruction& branch) const {
    if (branch.op != Op::if_else) return false;
    const Instruction& yes = terminator(branch.regions[0]);
    const Instruction& no = terminator(branch.regions[1]);
    if (yes.op != Op::exit || no.op != Op::exit || yes.target() != no.target()) return false;
    std::size_t cost = 0;
    for (std::size_t index = 0; index < yes.operands.size(); ++index) {
      cost += yes.operands[index] != no.operands[index] ? 1 : 0;
    }
    for (const Region& region : branch.regions) {
      cost += region.size() - 1;
      const auto cheap = [&](InstructionId id) { return is_cheap(output_.instructions[id].op); };
      if (!std::all_of(region.begin(), region.end() - 1, cheap)) return false;
    }
    return cost <= most_speculated;
  }

  void flatten_diamond(const Instruction& branch, const Instruction& emitted) {
    build.region().pop_back();
    for (const Region& region : emitted.regions) {
      build.region().insert(build.region().end(), region.begin(), region.end() - 1);
    }
    const Instruction& yes = terminator(emitted.regions[0]);
    const Instruction& no = terminator(emitted.regions[1]);
    Values chosen;
    for (std::size_t index = 0; index < yes.operands.size(); ++index) {
      chosen.push_back(
          folder_.select(emitted.operands[0], yes.operands[index], no.operands[index]));
    }
    if (yes.target() == emitted.id) return bind(branch.results, chosen);

    // Both sides left an outer construct, so one exit stands in for its two latest.
    Exits& exits = exits_[originals_[yes.target().index]];
    exits.pop_back();
    exits.back() = build.append({Op::exit, chosen, yes.immediate}).id;
  }

  /// Whether this side of an `if_else` is the way on, and the other leaves for somewhere further.
  bool carries_on(const Instruction& branch, const Instruction& emitted, std::size_t side) const {
    const Instruction& last = terminator(emitted.regions[side]);
    const Instruction& other = terminator(emitted.regions[1 - side]);
    const Exits& exits = exits_[branch.id];
    if (!exits.empty()) return exits.size() == 1 && exits.front() == last.id;
    if (last.op != Op::exit || output_.instructions[last.target()].op != Op::block) return false;
    return is_jump(other.op) ? other.target() < last.target() : other.op != Op::unreachable;
  }

  /// Moves that side to after the `if_else`, where later code can see its values.
  void turn_into_guard(const Instruction& branch, const Instruction& emitted, std::size_t side) {
    const Instruction& last = terminator(emitted.regions[side]);
    const Region moved = std::exchange(output_.instructions[emitted.id].regions[side], {});
    build.in_region(emitted, side,
                    [&] { build.exit(emitted, build.zeros(source.types(branch.results))); });
    build.region().insert(build.region().end(), moved.begin(), moved.end());
    if (last.target() != emitted.id) return;
    bind(branch.results, last.operands);
    build.region().pop_back();
  }

  void rewrite_loop(const Instruction& loop) {
    const Values initial = map(loop.operands);
    bind(loop.parameters(), initial);
    if (!repeats_[loop.id]) return rewrite_as_block(loop, 0);
    const Instruction& emitted = open(loop, mapped(loop));
    for (std::size_t index = 0; index < initial.size(); ++index) {
      if (varies_[loop.parameters()[index]])
        bind(loop.parameters()[index], emitted.parameters()[index]);
    }
    rewrite_regions(loop, emitted);
    close(loop, emitted);
  }

  const Instruction& open(const Instruction& construct, Instruction replacement) {
    const Instruction& emitted =
        build.append(std::move(replacement), source.types(construct.results));
    bind(construct, emitted);
    originals_.resize(emitted.id.index);
    originals_.push_back(construct.id);
    return emitted;
  }

  void rewrite_regions(const Instruction& construct, const Instruction& emitted) {
    for (std::size_t index = 0; index < construct.regions.size(); ++index) {
      const std::size_t scope = folder_.open_scope();
      build.in_region(emitted, index, [&] { rewrite_region(construct.regions[index]); });
      folder_.close_scope(scope);
    }
  }

  /// A result that every exit sets to one value from outside the construct is that value.
  void close(const Instruction& construct, const Instruction& emitted) {
    const Exits& exits = exits_[construct.id];
    if (exits.empty()) build.append({Op::unreachable});
    for (std::size_t index = 0; index < construct.results.size() && !exits.empty(); ++index) {
      const auto passed = [&](InstructionId exit) {
        return output_.instructions[exit].operands[index];
      };
      const Value first = passed(exits.front());
      const bool is_outside = output_.constant(first) || first < emitted.result();
      const bool is_fixed = is_outside && std::ranges::all_of(exits, [&](InstructionId exit) {
                              return passed(exit) == first;
                            });
      bind(construct.results[index], is_fixed ? first : emitted.results[index]);
    }
  }

  const Module& module_;
  Function& output_;
  Folder folder_;
  Table<Instruction, Exits> exits_;       ///< Emitted ones, by source construct.
  std::vector<InstructionId> originals_;  ///< Of emitted constructs, by their handles.
  Table<Instruction, bool> repeats_;
  Table<ValueInfo, bool> varies_;
};

}  // namespace

void simplify(Module& module) {
  for (Function& function : module.functions) rewrite_function<Simplifier>(function, module);
}

}  // namespace kiln::passes
