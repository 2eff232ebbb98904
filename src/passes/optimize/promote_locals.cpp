#include "passes/optimize/promote_locals.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "passes/analysis/memory_location.hpp"
#include "passes/rewriter.hpp"
#include "support/bits.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// Beyond this, a variable would not stay in any device's registers.
constexpr std::size_t most_slots_per_variable = 512;

/// The bytes that one result of a load, or one value of a store, covers.
struct Item {
  VariableId variable;
  std::int64_t start;
  std::int64_t end;
  Value value;
};

/// Empty unless it is a plain access at a constant offset inside a local variable.
std::vector<Item> items_of(const Module& module, const Function& function,
                           const Instruction& access) {
  if (!is_plain_access(access)) return {};
  auto [base, start] = split_pointer(function, access.operands[0]);
  const VariableId id = addressed_variable(function, base);
  if (!id || module.variables[id].space != Space::local) return {};
  if (static_cast<std::uint64_t>(start) > module.variables[id].size) return {};
  const std::int64_t size =
      std::min(function.accessed_bytes(access), byte_size(function.accessed_type(access)));
  const Values stored(access.operands.begin() + 1, access.operands.end());
  std::vector<Item> items;
  for (const Value value : access.op == Op::load ? access.results : stored) {
    items.push_back({id, start, start + size, value});
    start += size;
  }
  return items;
}

/// A variable is cut wherever an item starts or ends, so each item is a whole number of slots.
struct Slot {
  std::int64_t start;
  std::int64_t end;
  Type type;  ///< An integer with its spare bits clear, unless an item fills it with another type.
};
using SlotIndices = std::vector<std::size_t>;

class Slots {
 public:
  Slots(const Module& module, const Function& function) : module_(module), function_(function) {
    std::map<VariableId, std::vector<Item>> uses;
    function.walk([&](const Instruction& instruction) {
      const std::vector<Item> items = items_of(module, function, instruction);
      for (const Item& item : items) uses[item.variable].push_back(item);
      note_escapes(instruction, !items.empty());
    });
    for (const auto& [variable, items] : uses) {
      if (!escaped_.contains(variable)) cut(variable, items);
    }
  }

  /// The items of an access to a promoted variable. Empty for any other instruction.
  std::vector<Item> promoted_items(const Instruction& instruction) const {
    std::vector<Item> items = items_of(module_, function_, instruction);
    if (!items.empty() && escaped_.contains(items[0].variable)) items.clear();
    return items;
  }

  SlotIndices under(const Item& item) const {
    SlotIndices indices{first_.at({item.variable, item.start})};
    while (all[indices.back()].end < item.end) indices.push_back(indices.back() + 1);
    return indices;
  }

  std::vector<Slot> all;

 private:
  void note_escapes(const Instruction& instruction, bool is_simple_access) {
    const bool is_constant_step =
        instruction.op == Op::offset && function_.constant(instruction.operands[1]);
    for (std::size_t index = is_simple_access || is_constant_step ? 1 : 0;
         index < instruction.operands.size(); ++index) {
      const Value base = split_pointer(function_, instruction.operands[index]).base;
      if (const VariableId variable = addressed_variable(function_, base))
        escaped_.insert(variable);
    }
  }

  void cut(VariableId variable, const std::vector<Item>& items) {
    std::set<std::int64_t> cuts;
    for (const Item& item : items) cuts.insert({item.start, item.end});
    if (cuts.size() > most_slots_per_variable + 1) {
      escaped_.insert(variable);
      return;
    }
    for (auto start = cuts.begin(), end = std::next(start); end != cuts.end(); start = end++) {
      first_.emplace(std::pair(variable, *start), all.size());
      all.push_back({*start, *end, *end - *start > 4 ? Type::i64 : Type::i32});
    }
    for (const Item& item : items) {
      Slot& slot = all[first_.at({variable, item.start})];
      const Type type = function_.type(item.value);
      if (slot.end == item.end && !is_integer(type)) slot.type = type;
    }
  }

  const Module& module_;
  const Function& function_;
  std::set<VariableId> escaped_;
  std::map<std::pair<VariableId, std::int64_t>, std::size_t> first_;
};

/// Each construct carries the slots that are stored inside it, as extra results and parameters.
class Promoter : public Rewriter {
 public:
  Promoter(const Function& function, Builder& builder, const Slots& slots)
      : Rewriter(function, builder), slots_(slots), carried_(function.instructions) {
    find_stored(function.body);
    for (const Slot& slot : slots.all) current_.push_back(build.constant(slot.type, 0));
  }

 private:
  SlotIndices find_stored(const Region& region) {
    SlotIndices stored;
    const auto add = [](SlotIndices& to, const SlotIndices& more) {
      to.insert(to.end(), more.begin(), more.end());
    };
    for (const InstructionId id : region) {
      const Instruction& instruction = source.instructions[id];
      if (instruction.op == Op::store) {
        for (const Item& item : slots_.promoted_items(instruction)) add(stored, slots_.under(item));
      }
      SlotIndices& carried = carried_[id];
      for (const Region& inner : instruction.regions) add(carried, find_stored(inner));
      std::ranges::sort(carried);
      carried.erase(std::unique(carried.begin(), carried.end()), carried.end());
      add(stored, carried);
    }
    return stored;
  }

  void rewrite(const Instruction& instruction) override {
    if (is_construct(instruction.op)) return rewrite_construct(instruction);
    if (is_jump(instruction.op)) {
      build.append(carrying(instruction, carried_[instruction.target()]));
      return;
    }
    const std::vector<Item> items = slots_.promoted_items(instruction);
    if (items.empty()) copy(instruction);
    for (const Item& item : items) {
      if (instruction.op == Op::load) {
        bind(item.value, read(item));
      } else {
        write(item);
      }
    }
  }

  Instruction carrying(const Instruction& instruction, const SlotIndices& carried) {
    Instruction result = mapped(instruction);
    for (const std::size_t index : carried) result.operands.push_back(current_[index]);
    return result;
  }

  void rewrite_construct(const Instruction& construct) {
    const SlotIndices& carried = carried_[construct.id];
    const bool is_loop = construct.op == Op::loop;
    Types result_types = source.types(construct.results);
    Values before;
    for (const std::size_t index : carried) {
      result_types.push_back(slots_.all[index].type);
      before.push_back(current_[index]);
    }
    const Instruction& emitted =
        build.append(is_loop ? carrying(construct, carried) : mapped(construct), result_types);
    bind(construct, emitted);
    bind(construct.results, emitted.results);
    bind(construct.parameters(), emitted.parameters());
    for (std::size_t index = 0; index < construct.regions.size(); ++index) {
      set_from_tail(carried, is_loop ? emitted.parameters() : before);
      build.in_region(emitted, index, [&] { rewrite_region(construct.regions[index]); });
    }
    set_from_tail(carried, emitted.results);
  }

  void set_from_tail(const SlotIndices& indices, const Values& values) {
    const std::size_t skipped = values.size() - indices.size();
    for (std::size_t at = 0; at < indices.size(); ++at)
      current_[indices[at]] = values[skipped + at];
  }

  Value read(const Item& item) {
    const Type type = source.type(item.value);
    const SlotIndices indices = slots_.under(item);
    if (indices.size() == 1) return as(type, current_[indices[0]]);
    Value whole;
    for (const std::size_t index : indices) {
      const Value part = shifted(Op::shl, as(integer_like(type), current_[index]),
                                 slots_.all[index].start - item.start);
      whole = whole ? build.op(Op::bit_or, {whole, part}) : part;
    }
    return as(type, whole);
  }

  void write(const Item& item) {
    for (const std::size_t index : slots_.under(item)) {
      const Slot& slot = slots_.all[index];
      Value part = shifted(Op::lshr, map(item.value), slot.start - item.start);
      part = as(slot.type, part);
      if (const auto size = static_cast<unsigned>(slot.end - slot.start);
          size < byte_size(slot.type)) {
        part = build.op(Op::bit_and, {part, build.constant(slot.type, low_bits(8 * size))});
      }
      current_[index] = part;
    }
  }

  Value shifted(Op op, Value value, std::int64_t bytes) {
    if (bytes == 0) return value;
    return build.op(op, {as(integer_like(build.type(value)), value), build.i32(8 * bytes)});
  }

  /// The bits of `value`, cut or zero-extended to `type`.
  Value as(Type type, Value value) {
    const Type from = build.type(value);
    if (from == type) return value;
    if (bit_width(from) == bit_width(type)) return build.convert(Op::bitcast, type, value);
    const Op resize = bit_width(type) == 64 ? Op::zext : Op::low_word;
    return as(type, build.op(resize, {as(integer_like(from), value)}));
  }

  const Slots& slots_;
  Table<Instruction, SlotIndices> carried_;
  Values current_;
};

}  // namespace

bool promote_locals(Module& module) {
  bool changed = false;
  for (Function& function : module.functions) {
    const Slots slots(module, function);
    if (slots.all.empty()) continue;
    rewrite_function<Promoter>(function, slots);
    changed = true;
  }
  return changed;
}

}  // namespace kiln::passes
