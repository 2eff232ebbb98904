#include "passes/optimize/merge_accesses.hpp"

#include <algorithm>
#include <span>

#include "passes/analysis/known_bits.hpp"
#include "passes/analysis/memory_location.hpp"
#include "passes/rewriter.hpp"
#include "support/bits.hpp"
#include "support/insertion_sort.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// How many accesses ahead a partner may be. It keeps the search linear.
constexpr std::size_t search_window = 48;

/// Accesses that become one, in order of address. Loads meet at the first of them in the code, and
/// stores at the last.
using Group = std::vector<InstructionId>;

bool is_narrow_store(const Instruction& access) {
  return access.op == Op::store && access.attributes.width != 0;
}

struct Plan {
  explicit Plan(const Function& function)
      : group_at(function.instructions), is_merged(function.instructions) {}

  Table<Instruction, Group> group_at;
  Table<Instruction, bool> is_merged;
  bool is_empty = true;
};

class Planner {
 public:
  Planner(const Module& module, const PointerRoots& roots, FunctionId id, std::uint32_t max_bytes)
      : module_(module),
        roots_(roots),
        id_(id),
        function_(module.functions[id]),
        max_bytes_(max_bytes),
        plan_(function_) {}

  Plan run() {
    plan_region(function_.body);
    return std::move(plan_);
  }

 private:
  struct Access {
    const Instruction* instruction;
    MemoryLocation location;
    std::size_t position;
  };
  using Window = std::span<Access>;
  using Members = std::vector<std::size_t>;

  void plan_region(const Region& region) {
    std::vector<Access> stretch;
    for (const InstructionId id : region) {
      const Instruction& instruction = function_.instructions[id];
      if (is_plain_access(instruction)) {
        stretch.push_back(
            {&instruction, locate(module_, roots_, id_, instruction), stretch.size()});
      } else if (!is_pure(instruction.op)) {
        plan_all(Op::load, stretch);
        // Stores must be checked against the places that the loads have moved to.
        insertion_sort(stretch, &Access::position);
        plan_all(Op::store, stretch);
        stretch.clear();
      }
      for (const Region& inner : instruction.regions) plan_region(inner);
    }
  }

  void plan_all(Op op, Window stretch) {
    for (std::size_t first = 0; first < stretch.size(); ++first) {
      const Window window = stretch.subspan(first, std::min(search_window, stretch.size() - first));
      if (window[0].instruction->op != op || !is_candidate(window[0])) continue;
      if (!try_group(window, 4)) try_group(window, 2);
    }
  }

  bool is_candidate(const Access& access) const {
    const Instruction& instruction = *access.instruction;
    const bool is_single =
        access.location.size == byte_size(function_.accessed_type(instruction)) ||
        is_narrow_store(instruction);
    return !plan_.is_merged[instruction.id] && is_single &&
           roots_.space_of(id_, instruction.operands[0]) != Space::arguments;
  }

  /// Tries each place that the window's first access could have among `count` items.
  bool try_group(Window window, std::uint32_t count) {
    const std::uint32_t size = window[0].location.size;
    if (count * size > max_bytes_) return false;
    if (is_narrow_store(*window[0].instruction) && count * size != byte_size(Type::i32))
      return false;
    for (std::int64_t place = 0; place < count; ++place) {
      const Members members = find_members(window, -place, count);
      if (members.size() == count && can_meet(window, members) &&
          window[members[0]].instruction->attributes.alignment >= count * size) {
        record(window, members);
        return true;
      }
    }
    return false;
  }

  /// The accesses like the window's first that are `from`, `from + 1`... items away from it.
  Members find_members(Window window, std::int64_t from, std::uint32_t count) const {
    const Instruction& first = *window[0].instruction;
    const MemoryLocation& origin = window[0].location;
    Members members;
    for (std::int64_t item = from; item < from + count; ++item) {
      const SplitPointer wanted{origin.start.base, origin.start.offset + item * origin.size};
      const auto found = std::ranges::find_if(window, [&](const Access& other) {
        return other.location.start == wanted && other.location.size == origin.size &&
               other.instruction->op == first.op &&
               function_.accessed_type(*other.instruction) == function_.accessed_type(first) &&
               is_candidate(other);
      });
      if (found == window.end()) break;
      members.push_back(found - window.begin());
    }
    return members;
  }

  static std::size_t meeting_place(Window window, const Members& members) {
    return window[0].instruction->op == Op::load ? 0 : std::ranges::max(members);
  }

  static bool can_meet(Window window, const Members& members) {
    const std::size_t place = meeting_place(window, members);
    return std::ranges::none_of(members, [&](std::size_t member) {
      for (std::size_t at = std::min(member, place) + 1; at < std::max(member, place); ++at) {
        const bool either_writes =
            window[at].instruction->op == Op::store || window[member].instruction->op == Op::store;
        if (either_writes && may_overlap(window[at].location, window[member].location)) return true;
      }
      return false;
    });
  }

  void record(Window window, const Members& members) {
    const Access& place = window[meeting_place(window, members)];
    for (const std::size_t member : members) {
      plan_.group_at[place.instruction->id].push_back(window[member].instruction->id);
      plan_.is_merged[window[member].instruction->id] = true;
      window[member].position = place.position;
    }
    plan_.is_empty = false;
  }

  const Module& module_;
  const PointerRoots& roots_;
  FunctionId id_;
  const Function& function_;
  std::uint32_t max_bytes_;
  Plan plan_;
};

class Merger : public Rewriter {
 public:
  Merger(const Function& function, Builder& builder, const Plan& plan)
      : Rewriter(function, builder), plan_(plan) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (!plan_.is_merged[instruction.id]) {
      copy(instruction);
    } else if (const Group& group = plan_.group_at[instruction.id]; !group.empty()) {
      emit_group(group);
    }
  }

  void emit_group(const Group& group) {
    const Instruction& lowest = source.instructions[group.front()];
    const auto [base, offset] = split_pointer(source, lowest.operands[0]);
    Instruction merged{lowest.op, {build.offset(map(base), offset)}, 0, lowest.attributes};
    Values results;
    for (const InstructionId id : group) {
      const Instruction& member = source.instructions[id];
      merged.attributes.read_only &= member.attributes.read_only;
      if (member.op == Op::store) {
        merged.operands.push_back(map(member.operands[1]));
      } else {
        results.push_back(member.result());
      }
    }
    if (is_narrow_store(merged)) pack_into_word(merged);
    bind(results, build.append(std::move(merged), source.types(results)).results);
  }

  void pack_into_word(Instruction& store) {
    const unsigned bits = 8 * std::exchange(store.attributes.width, 0);
    Value word;
    for (unsigned item = 0; item + 1 < store.operands.size(); ++item) {
      const Value mask = build.constant(Type::i32, low_bits(bits));
      const Value part = build.op(Op::bit_and, {store.operands[1 + item], mask});
      word =
          item == 0
              ? part
              : build.op(Op::bit_or,
                         {word,
                          build.op(Op::shl,
                                   {part, build.constant(Type::i32, std::uint64_t{item} * bits)})});
    }
    store.operands = {store.operands[0], word};
  }

  const Plan& plan_;
};

void raise_alignments(const Module& module, Function& function, std::uint32_t limit) {
  const auto known = find_known_bits(module, function);
  function.walk([&](const Instruction& access) {
    if (!is_access(access.op)) return;
    std::uint32_t& alignment = function.instructions[access.id].attributes.alignment;
    alignment = std::max(alignment, std::min(known[access.operands[0]].alignment(), limit));
  });
}

}  // namespace

void merge_accesses(Module& module, std::uint32_t max_bytes) {
  const PointerRoots roots(module);
  for (const FunctionId id : module.functions.handles()) {
    raise_alignments(module, module.functions[id], max_bytes);
    const Plan plan = Planner(module, roots, id, max_bytes).run();
    if (!plan.is_empty) rewrite_function<Merger>(module.functions[id], plan);
  }
}

}  // namespace kiln::passes
