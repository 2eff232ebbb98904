#include "passes/combine/counters.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "passes/coarsen/variation.hpp"
#include "passes/combine/deferral.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// Each is compared with every access.
constexpr std::size_t most_atomics = 256;

bool is_float_sum(const Instruction& instruction) {
  return instruction.op == Op::atomic && instruction.atomic_op() == AtomicOp::fadd;
}

bool has_few(const Function& function, auto matches) {
  std::size_t count = 0;
  function.walk([&](const Instruction& each) { count += matches(each) ? 1 : 0; });
  return count > 0 && count <= most_atomics;
}

class Finder {
 public:
  Finder(const Module& module, const CounterRules& rules)
      : module_(module),
        entry_(module.functions[module.entry]),
        rules_(rules),
        roots_(module),
        accesses_(buffer_accesses(module, roots_)),
        variation_(module, entry_),
        is_used_(entry_.values),
        first_like_(entry_.values) {
    entry_.walk([&](const Instruction& instruction) {
      for (const Value operand : instruction.operands) is_used_[operand] = true;
    });
    for (PlacedAccess& access : accesses_) {
      if (is_fixed(access)) access.location.start.base = first_like(access.location.start.base);
    }
  }

  std::vector<Counters> run() {
    for (const PlacedAccess& access : accesses_) {
      const Instruction& update = *access.instruction;
      if (!is_update(access) || (is_float_sum(update) && !rules_.with_float_sums) ||
          roots_.space_of(module_.entry, update.operands[0]) != Space::buffer ||
          !commutes_with_all(access)) {
        continue;
      }
      is_fixed(access) ? add(update, first_like(update.operands[0]), 1, false)
                       : add_to_array(update);
    }
    return std::move(found_);
  }

 private:
  using Form = std::tuple<Op, Type, std::uint32_t, Attributes, std::vector<Value>>;

  /// For a value that never varies, the first seen that is computed in the same way. Each of a
  /// coarsened kernel's forms has its own.
  Value first_like(Value value) {
    const Instruction* step = entry_.definition(value);
    if (!step || step->results.size() != 1) return value;
    if (first_like_[value]) return first_like_[value];
    std::vector<Value> operands;
    for (const Value operand : step->operands) operands.push_back(first_like(operand));
    const Form form{step->op, entry_.type(value), step->immediate, step->attributes, operands};
    return first_like_[value] = forms_.emplace(form, value).first->second;
  }

  bool is_update(const PlacedAccess& access) const {
    const Instruction& atomic = *access.instruction;
    return access.is_in_entry && atomic.op == Op::atomic && !is_used_[atomic.result()] &&
           atomic.atomic_op() != AtomicOp::read && atomic.atomic_op() != AtomicOp::exchange;
  }

  bool is_fixed(const PlacedAccess& access) const {
    const Value pointer = access.instruction->operands[0];
    return access.is_in_entry && variation_.of(pointer) == Varies::never &&
           is_recomputable(module_, entry_, pointer);
  }

  bool are_alike(const Instruction& a, const Instruction& b) const {
    return a.atomic_op() == b.atomic_op() && entry_.type(a.result()) == entry_.type(b.result());
  }

  bool commutes_with_all(const PlacedAccess& update) const {
    return std::ranges::all_of(accesses_, [&](const PlacedAccess& other) {
      const bool may_meet = is_fixed(update) && is_fixed(other)
                                ? may_overlap(update.location, other.location)
                                : may_share_root(*update.location.roots, *other.location.roots);
      return !may_meet || (is_update(other) && are_alike(*update.instruction, *other.instruction));
    });
  }

  void add_to_array(const Instruction& update) {
    Value start = update.operands[0];
    while (const Instruction* step = entry_.definition(start, Op::offset))
      start = step->operands[0];
    const std::optional<std::uint32_t> view = view_of(start);
    const std::uint64_t room = view && rules_.room_of ? rules_.room_of(*view).value_or(0) : 0;
    const auto count = static_cast<std::uint32_t>(room / entry_.accessed_bytes(update));
    if (count > 0) add(update, first_like(start), count, true);
  }

  /// Where the arguments have that pointer, if it is a view's.
  std::optional<std::uint32_t> view_of(Value pointer) const {
    const Instruction* step = entry_.definition(pointer, Op::within);
    while (step && step->op != Op::load) {
      const bool keeps_bits = step->op == Op::within || step->op == Op::bitcast;
      step = keeps_bits ? entry_.definition(step->operands[0]) : nullptr;
    }
    if (!step || !reads_fixed_place(module_, entry_, *step)) return {};
    const auto [base, offset] = split_pointer(entry_, step->operands[0]);
    const auto& views = module_.variables[addressed_variable(entry_, base)].views;
    const auto view = std::ranges::find(views, offset, &KnownView::offset);
    return view == views.end() ? std::nullopt : std::optional(view->offset);
  }

  void add(const Instruction& update, Value start, std::uint32_t count, bool is_array) {
    const auto known = std::ranges::find_if(found_, [&](const Counters& counters) {
      return counters.start == start && counters.is_array == is_array;
    });
    if (known == found_.end()) return found_.push_back({start, count, is_array, {update.id}});
    known->updates.push_back(update.id);
  }

  const Module& module_;
  const Function& entry_;
  const CounterRules& rules_;
  PointerRoots roots_;
  std::vector<PlacedAccess> accesses_;
  Variation variation_;
  Table<ValueInfo, bool> is_used_;
  Table<ValueInfo, Value> first_like_;
  std::map<Form, Value> forms_;
  std::vector<Counters> found_;
};

}  // namespace

std::vector<Counters> find_counters(const Module& module, const CounterRules& rules) {
  const auto is_atomic = [](const Instruction& each) { return each.op == Op::atomic; };
  if (!has_few(module.functions[module.entry], is_atomic) || !threads_are_independent(module)) {
    return {};
  }
  return Finder(module, rules).run();
}

bool adds_floats_once(const Module& module) {
  if (!has_few(module.functions[module.entry], is_float_sum)) return false;
  const PointerRoots roots(module);
  std::vector<PlacedAccess> sums = buffer_accesses(module, roots);
  std::erase_if(sums, [](const PlacedAccess& each) { return !is_float_sum(*each.instruction); });
  return std::ranges::none_of(sums, [&](const PlacedAccess& sum) {
    return sum.is_in_loop || std::ranges::any_of(sums, [&](const PlacedAccess& other) {
             return &other != &sum && sum.may_meet(other);
           });
  });
}

}  // namespace kiln::passes
