#include "passes/optimize/promote_in_loops.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "passes/analysis/jump_forms.hpp"
#include "passes/analysis/memory_effects.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// More would not stay in registers.
constexpr std::size_t most_cells = 32;

/// Each way out of a loop gets a copy of each store.
constexpr std::size_t most_copied_stores = 64;

/// A place in memory that a loop keeps a copy of.
struct Cell {
  MemoryLocation location;
  const Instruction* witness;  ///< An access that the first iteration surely makes.
  std::vector<InstructionId> accesses{};
  bool is_stored = false;
  bool is_read_elsewhere = false;  ///< By another pointer, as another type, or by a callee.
  bool is_written_elsewhere = false;

  /// Locals: the contents, and whether they are yet to be stored.
  VariableId copy{};
  VariableId is_dirty{};
};

struct Plan {
  std::vector<Cell> cells;
  std::vector<const Instruction*> ways_out{};  ///< One jump to each place past the loop's end.
};

class Planner {
 public:
  Planner(Module& module, const FunctionMemory& memory)
      : module_(module), memory_(memory), function_(memory.function) {
    function_.walk([&](const Instruction& loop) {
      if (loop.op == Op::loop && !memory.effects_of(loop).orders_accesses) plan(loop);
    });
  }

  std::map<InstructionId, Plan> plans;
  std::map<InstructionId, const Cell*> cell_of_access;

 private:
  void plan(const Instruction& loop) {
    Plan plan;
    find_cells(loop, loop.regions[0], plan.cells);
    if (plan.cells.empty()) return;
    std::size_t ends = 1;
    function_.walk(loop.regions[0], [&](const Instruction& inner) {
      for (Cell& cell : plan.cells) note_use(inner, cell);
      if (inner.op == Op::ret || inner.op == Op::trap) ++ends;
      if (is_jump(inner.op)) note_jump(loop, inner, plan.ways_out);
    });

    std::size_t stores = 0;
    std::erase_if(plan.cells, [&](const Cell& cell) {
      if (cell.is_written_elsewhere || !cell.is_stored) return cell.is_written_elsewhere;
      return cell.is_read_elsewhere || (stores += ends + plan.ways_out.size()) > most_copied_stores;
    });
    if (plan.cells.empty()) return;
    if (std::ranges::none_of(plan.cells, &Cell::is_stored)) plan.ways_out.clear();
    for (Cell& cell : plans.emplace(loop.id, std::move(plan)).first->second.cells) adopt(cell);
  }

  /// Looks at all that surely runs once the region has started.
  void find_cells(const Instruction& loop, const Region& region, std::vector<Cell>& cells) const {
    for (const InstructionId id : region) {
      const Instruction& instruction = function_.instructions[id];
      if (instruction.op == Op::block || instruction.op == Op::loop) {
        find_cells(loop, instruction.regions[0], cells);
      }
      if (is_construct(instruction.op) && memory_.effects_of(instruction).may_leave) return;
      if (cells.size() == most_cells || !is_candidate(loop, instruction)) continue;
      const MemoryLocation location = memory_.locate(instruction);
      if (std::ranges::count(cells, location, &Cell::location) == 0) {
        cells.push_back({location, &instruction});
      }
    }
  }

  bool is_candidate(const Instruction& loop, const Instruction& access) const {
    if (!is_plain_access(access) || cell_of_access.contains(access.id)) return false;
    const bool is_single = access.results.size() + access.operands.size() == 2;
    const Value base = split_pointer(function_, access.operands[0]).base;
    return is_single && base < loop.parameters().front() && !function_.constant(base);
  }

  void note_use(const Instruction& instruction, Cell& cell) const {
    if (instruction.op == Op::call) {
      const Effects& effects = memory_.effects_of(instruction);
      cell.is_read_elsewhere |= effects.may_read(cell.location);
      cell.is_written_elsewhere |= effects.may_write(cell.location);
    }
    if (!is_plain_access(instruction)) return;
    const bool is_store = instruction.op == Op::store;
    const MemoryLocation location = memory_.locate(instruction);
    const Type type = function_.accessed_type(instruction);
    if (location == cell.location && type == function_.accessed_type(*cell.witness)) {
      cell.accesses.push_back(instruction.id);
      cell.is_stored |= is_store;
    } else if (may_overlap(location, cell.location)) {
      (is_store ? cell.is_written_elsewhere : cell.is_read_elsewhere) = true;
    }
  }

  static void note_jump(const Instruction& loop, const Instruction& jump,
                        std::vector<const Instruction*>& ways_out) {
    const auto is_alike = [&](auto* way) { return Destination::of(*way) == Destination::of(jump); };
    if (jump.target() < loop.id && std::ranges::none_of(ways_out, is_alike))
      ways_out.push_back(&jump);
  }

  void adopt(Cell& cell) {
    const std::uint32_t size = cell.location.size;
    cell.copy = module_.variables.add({"copy", Space::local, size, size});
    if (cell.is_stored) cell.is_dirty = module_.variables.add({"is_dirty", Space::local, 4, 4});
    for (const InstructionId access : cell.accesses) cell_of_access.emplace(access, &cell);
  }

  Module& module_;
  FunctionMemory memory_;
  const Function& function_;
};

class Promoter final : public Rewriter {
 public:
  Promoter(const Function& function, Builder& builder, const Planner& planner)
      : Rewriter(function, builder), planner_(planner) {}

 private:
  void rewrite(const Instruction& instruction) override {
    const auto plan = planner_.plans.find(instruction.id);
    if (plan != planner_.plans.end()) return rewrite_loop(instruction, plan->second);
    const auto cell = planner_.cell_of_access.find(instruction.id);
    if (cell != planner_.cell_of_access.end()) return rewrite_access(instruction, *cell->second);
    if (is_jump(instruction.op)) return jump(instruction, map(instruction.operands));
    if (instruction.op == Op::ret || instruction.op == Op::trap) {
      for (const Plan* open : open_plans_) store_cells(*open);
    }
    copy(instruction);
  }

  void rewrite_access(const Instruction& access, const Cell& cell) {
    Instruction changed = mapped(access);
    changed.operands[0] = build.address(cell.copy);
    changed.attributes = of_copy(access);
    emit(access, std::move(changed));
    if (access.op == Op::store) build.store(build.address(cell.is_dirty), build.i32(1));
  }

  void rewrite_loop(const Instruction& loop, const Plan& plan) {
    for (const Cell& cell : plan.cells) {
      const Instruction& witness = *cell.witness;
      const Value held =
          build.load(source.accessed_type(witness), pointer_to(cell), witness.attributes);
      build.store(build.address(cell.copy), held, of_copy(witness));
      if (cell.is_stored) build.store(build.address(cell.is_dirty), build.i32(0));
    }
    bind(loop.results, build.block(source.types(loop.results), [&](const Instruction& whole) {
      emit_in_detours(loop, plan, 0, whole);
    }));
  }

  /// Wraps the loop in a block for each way out. The jumps that took that way end the block
  /// instead, and the stores follow it, so that the loop's own branches still do nothing but jump.
  void emit_in_detours(const Instruction& loop, const Plan& plan, std::size_t index,
                       const Instruction& whole) {
    if (index == plan.ways_out.size()) {
      open_plans_.push_back(&plan);
      const Values results = copy(loop).results;
      open_plans_.pop_back();
      store_cells(plan);
      return build.exit(whole, results);
    }
    const Instruction& way = *plan.ways_out[index];
    const Values passed = build.block(source.types(way.operands), [&](const Instruction& block) {
      detours_.emplace_back(Destination::of(way), &block);
      emit_in_detours(loop, plan, index + 1, whole);
      detours_.pop_back();
    });
    store_cells(plan);
    jump(way, passed);
  }

  /// Goes where `original` does, by the innermost detour to there.
  void jump(const Instruction& original, Values operands) {
    const auto detour = std::ranges::find(detours_.rbegin(), detours_.rend(),
                                          Destination::of(original), &Detour::first);
    if (detour != detours_.rend()) return build.exit(*detour->second, std::move(operands));
    const Instruction& target = map(original.target());
    original.op == Op::exit ? build.exit(target, std::move(operands))
                            : build.repeat(target, std::move(operands));
  }

  void store_cells(const Plan& plan) {
    for (const Cell& cell : plan.cells) {
      if (!cell.is_stored) continue;
      const Instruction& witness = *cell.witness;
      const Value flag = build.load(Type::i32, build.address(cell.is_dirty));
      build.if_then(build.op(Op::ne, {flag, build.i32(0)}), [&] {
        const Value held =
            build.load(source.accessed_type(witness), build.address(cell.copy), of_copy(witness));
        build.store(pointer_to(cell), held, witness.attributes);
      });
    }
  }

  Value pointer_to(const Cell& cell) {
    return build.offset(map(cell.location.start.base), cell.location.start.offset);
  }

  static Attributes of_copy(const Instruction& access) {
    return {.alignment = 1, .width = access.attributes.width};
  }

  using Detour = std::pair<Destination, const Instruction*>;

  const Planner& planner_;
  std::vector<const Plan*> open_plans_;  ///< Of the loops around the instruction.
  std::vector<Detour> detours_;
};

}  // namespace

bool promote_in_loops(Module& module) {
  const auto has_loop = [](const Function& function) { return function.contains(Op::loop); };
  if (std::ranges::none_of(module.functions, has_loop)) return false;
  const MemoryEffects effects(module);
  bool changed = false;
  for (const FunctionId id : module.functions.handles()) {
    const Planner planner(module, effects.of(id));
    if (planner.plans.empty()) continue;
    rewrite_function<Promoter>(module.functions[id], planner);
    changed = true;
  }
  return changed;
}

}  // namespace kiln::passes
