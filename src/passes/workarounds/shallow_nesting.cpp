#include "passes/workarounds/shallow_nesting.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "passes/analysis/nesting.hpp"
#include "passes/analysis/uniformity.hpp"
#include "passes/lower/control/switch_trees.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;
using Instructions = std::span<const InstructionId>;
using Label = std::uint32_t;

/// Each costs two levels. Loops further in repeat by the nearest of these.
constexpr std::size_t most_nested_loops = 6;

/// A local variable that carries one value from a segment to another.
class Slot {
 public:
  Slot(Module& module, Type type, bool has_words)
      : type_(type), has_words_(has_words), variable_(add_variable(module, held())) {}

  void store(Builder& build, Value value) const {
    const auto put = [&](int word, Value part) {
      build.store(pointer(build, word), part, {.space = Space::local});
    };
    if (type_ == Type::boolean) {
      value = build.select(value, build.i32(1), build.i32(0));
    } else if (type_ != held()) {
      value = build.convert(Op::bitcast, held(), value);
    }
    if (!has_two_words()) return put(0, value);
    put(0, build.op(Op::low_word, {value}));
    put(1, build.op(Op::low_word, {build.op(Op::lshr, {value, build.i32(32)})}));
  }

  Value load(Builder& build) const {
    const auto get = [&](Type type, int word) {
      return build.load(type, pointer(build, word), {.space = Space::local});
    };
    Value value = get(has_words_ ? Type::i32 : held(), 0);
    if (has_two_words()) {
      const Value low = build.op(Op::zext, {value});
      const Value high = build.op(Op::zext, {get(Type::i32, 1)});
      value = build.op(Op::bit_or, {low, build.op(Op::shl, {high, build.i32(32)})});
    }
    if (type_ == Type::boolean) return build.op(Op::ne, {value, build.i32(0)});
    return type_ == held() ? value : build.convert(Op::bitcast, type_, value);
  }

 private:
  static VariableId add_variable(Module& module, Type type) {
    return module.variables.add({"kept", Space::local, byte_size(type), byte_size(type)});
  }

  bool has_two_words() const { return has_words_ && bit_width(type_) == 64; }

  Type held() const {
    if (has_two_words()) return Type::i64;
    return has_words_ || type_ == Type::boolean ? Type::i32 : type_;
  }

  Value pointer(Builder& build, int word) const {
    const Value start = build.address(variable_, Space::local);
    return has_words_ ? build.op(Op::word, {start, build.i32(word)}) : start;
  }

  Type type_;
  bool has_words_;
  VariableId variable_;
};

class Flattener final : public Rewriter {
 public:
  /// `carried` has the values that need a slot. A first run finds them, for a second to heed.
  Flattener(const Function& function, Builder& builder, Module& module, const Nesting& nesting,
            NestingLimits limits, std::set<Value>& carried)
      : Rewriter(function, builder),
        module_(module),
        nesting_(nesting),
        limits_(limits),
        carried_(carried),
        counter_(module, Type::i32, limits.has_words) {}

  void run() {
    bind(source.parameters, build.function().parameters);
    lay_out(source.body, /*meeting_follows=*/false);
  }

 private:
  /// Where an `exit`, a `repeat` or a `ret` leads.
  using Destination = std::pair<Op, InstructionId>;

  struct Way {
    Label label;
    std::vector<Slot> slots;  ///< For the values that go there.
  };

  // --- Around the places where threads meet ------------------------------------------------------

  bool has_meeting(InstructionId id) const {
    bool found = false;
    source.walk({id}, [&](const Instruction& inner) { found |= is_meeting(inner.op); });
    return found;
  }

  /// WGSL takes whatever passes through a slot to differ between threads, and then refuses a
  /// barrier that depends on it. So ahead of a meeting, only single constructs are flattened.
  void lay_out(Instructions region, bool meeting_follows) {
    const auto last_meeting = std::find_if(region.rbegin(), region.rend(),
                                           [&](InstructionId id) { return has_meeting(id); });
    const auto tail = meeting_follows ? region.end() : last_meeting.base();
    for (const InstructionId& id : Instructions(region.begin(), tail)) {
      const Instruction& instruction = source.instructions[id];
      if (!is_construct(instruction.op) || !has_meeting(id)) {
        flatten_if_deep({&id, 1});
        continue;
      }
      prepare(instruction.operands);
      const Instruction& copied =
          build.append(mapped(instruction), source.types(instruction.results));
      bind(instruction, copied);
      bind(instruction.results, copied.results);
      bind(instruction.parameters(), copied.parameters());
      for (std::size_t index = 0; index < instruction.regions.size(); ++index) {
        build.in_region(copied, index, [&] { lay_out(instruction.regions[index], true); });
      }
    }
    flatten_if_deep({tail, region.end()});
  }

  void flatten_if_deep(Instructions run) {
    if (nesting_.depth(run) <= limits_.deepest_in_segment) {
      for (const InstructionId id : run) rewrite(source.instructions[id]);
      return;
    }
    label_ = new_label();
    counter_.store(build, build.i32(label_));
    is_flattening_ = true;
    flatten(run);
    if (!is_terminator(source.instructions[run.back()].op)) go_to(new_label());
    is_flattening_ = false;
    leave_by_ways_out(is_terminator(source.instructions[run.back()].op));
  }

  /// Takes the jumps that led out of the flattened code.
  void leave_by_ways_out(bool must_leave) {
    std::vector<Destination> outside;
    for (const auto& [destination, way] : ways_) {
      if (!opened_.contains(destination.second)) outside.push_back(destination);
    }
    for (const Destination& destination : outside) {
      const Way& way = ways_.at(destination);
      const auto leave = [&] {
        const auto& [op, target] = destination;
        Instruction jump{op, {}, target ? map(target).id.index : 0};
        for (const Slot& slot : way.slots) jump.operands.push_back(slot.load(build));
        build.append(std::move(jump));
      };
      const bool is_certain = must_leave && destination == outside.back();
      is_certain ? leave() : build.if_then(is_next(way.label), leave);
      ways_.erase(destination);
    }
    if (must_leave && outside.empty()) build.append({Op::unreachable});
  }

  // --- Segments ----------------------------------------------------------------------------------

  Label new_label() { return ++latest_label_; }
  Value is_next(Label label) { return build.op(Op::eq, {counter_.load(build), build.i32(label)}); }

  /// Appends to the current segment, which starts now if there is none.
  void in_segment(auto fill) {
    if (segment_ == nullptr) {
      build.if_then(is_next(label_), [&] { segment_ = &build.append({Op::block}); });
      segment_depth_ = 0;
    }
    build.in_region(*segment_, 0, fill);
  }

  /// `label` gives the one to go on with.
  void end_segment(auto label) {
    in_segment([&] {
      counter_.store(build, label());
      build.exit(*segment_);
    });
    segment_ = nullptr;
  }

  void go_to(Label label) {
    end_segment([&] { return build.i32(label); });
    label_ = label;
  }

  void flatten(Instructions run) {
    for (const InstructionId id : run) {
      const Instruction& instruction = source.instructions[id];
      if (is_construct(instruction.op) && must_open(instruction)) {
        open(instruction);
        continue;
      }
      if (segment_ != nullptr && segment_depth_ > 0 &&
          segment_depth_ + nesting_.depth(id) > limits_.deepest_in_segment) {
        go_to(new_label());
      }
      in_segment([&] {
        rewrite(instruction);
        for (const Value result : instruction.results) keep(result);
      });
      segment_depth_ += nesting_.deepening(id);
      if (is_terminator(instruction.op)) segment_ = nullptr;
    }
  }

  /// A segment that is left early is printed as a loop that runs once. Mesa removes that only if
  /// each jump is under one condition, and would otherwise meet the trouble in loop_chains.hpp.
  bool must_open(const Instruction& construct) const {
    const bool hides_jump = construct.op != Op::loop && nesting_.deepening(construct.id) > 0;
    return nesting_.depth(construct.id) > (hides_jump ? 1 : limits_.deepest_in_segment);
  }

  void open(const Instruction& construct) {
    opened_.insert(construct.id);
    const Label end = arrive_with(construct.results, {Op::exit, construct.id}).label;
    if (construct.op == Op::loop) {
      open_loop(construct);
    } else if (construct.op == Op::block) {
      flatten(construct.regions[0]);
    } else {
      open_branch(construct);
    }
    label_ = end;
  }

  void open_branch(const Instruction& branch) {
    const Label first = latest_label_ + 1;
    latest_label_ += static_cast<Label>(branch.regions.size());
    end_segment([&] {
      prepare(branch.operands);
      const Value selector = map(branch.operands[0]);
      Value label = build.i32(latest_label_);
      if (branch.op == Op::if_else) return build.select(selector, build.i32(first), label);
      for (const Case& entry : branch.cases) {
        const Value matches = build.op(Op::eq, {selector, build.i32(entry.value)});
        label = build.select(matches, build.i32(first + entry.region), label);
      }
      return label;
    });
    for (Label index = 0; index < branch.regions.size(); ++index) {
      label_ = first + index;
      flatten(branch.regions[index]);
    }
  }

  void open_loop(const Instruction& loop) {
    const Way& start = arrive_with(loop.parameters(), {Op::repeat, loop.id});
    in_segment([&] { pass_values(loop.operands, start); });
    go_to(start.label);
    if (loop_starts_.size() == most_nested_loops) {
      loop_starts_.back().push_back(start.label);
      return flatten(loop.regions[0]);
    }
    build.if_then(is_next(start.label), [&] {
      build.loop({}, {}, [&](const Instruction& iterations) {
        loop_starts_.push_back({start.label});
        flatten(loop.regions[0]);
        Value goes_on = build.boolean(false);
        for (const Label label : loop_starts_.back()) {
          goes_on = build.op(Op::bit_or, {goes_on, is_next(label)});
        }
        loop_starts_.pop_back();
        build.if_then(build.logical_not(goes_on), [&] { build.exit(iterations); });
        build.repeat(iterations, {});
      });
    });
  }

  // --- Values and jumps --------------------------------------------------------------------------

  void rewrite(const Instruction& instruction) override {
    const bool is_pointer =
        instruction.results.size() == 1 && source.type(instruction.result()) == Type::ptr;
    if (is_pointer) return;  // Each user makes its own.
    const bool jumps = is_jump(instruction.op) || instruction.op == Op::ret;
    const InstructionId target = is_jump(instruction.op) ? instruction.target() : InstructionId{};
    if (is_flattening_ && jumps && !copied_.contains(target)) {
      const Way& way = way_to({instruction.op, target}, source.types(instruction.operands));
      pass_values(instruction.operands, way);
      counter_.store(build, build.i32(way.label));
      return build.exit(*segment_);
    }
    if (is_flattening_ && is_construct(instruction.op)) copied_.insert(instruction.id);
    prepare(instruction.operands);
    copy(instruction);
  }

  const Way& way_to(Destination destination, const Types& types) {
    const auto [entry, is_new] = ways_.try_emplace(destination);
    if (!is_new) return entry->second;
    entry->second.label = new_label();
    for (const Type type : types)
      entry->second.slots.emplace_back(module_, type, limits_.has_words);
    return entry->second;
  }

  const Way& arrive_with(const Values& values, Destination destination) {
    const Way& way = way_to(destination, source.types(values));
    for (std::size_t index = 0; index < values.size(); ++index) {
      slots_.emplace(values[index], way.slots[index]);
    }
    return way;
  }

  /// All are read before any is written, since a loop may swap its parameters.
  void pass_values(const Values& values, const Way& way) {
    prepare(values);
    const Values passed = map(values);
    for (std::size_t index = 0; index < passed.size(); ++index) {
      way.slots[index].store(build, passed[index]);
    }
  }

  void keep(Value value) {
    if (source.type(value) == Type::ptr) return;
    homes_.emplace(value, segment_);
    if (!carried_.contains(value)) return;
    const Slot slot(module_, source.type(value), limits_.has_words);
    slot.store(build, map(value));
    slots_.emplace(value, slot);
  }

  /// Makes the operands of the next instruction visible to it.
  void prepare(const Values& operands) {
    for (const Value operand : operands) {
      const Instruction* definition = source.definition(operand);
      const auto home = homes_.find(operand);
      if (source.type(operand) == Type::ptr && definition != nullptr) {
        prepare(definition->operands);
        copy(*definition);
      } else if (const auto slot = slots_.find(operand); slot != slots_.end()) {
        bind(operand, slot->second.load(build));
      } else if (home != homes_.end() && home->second != segment_) {
        carried_.insert(operand);
      }
    }
  }

  Module& module_;
  const Nesting& nesting_;
  NestingLimits limits_;
  std::set<Value>& carried_;
  Slot counter_;

  bool is_flattening_ = false;
  Label latest_label_ = 0;
  Label label_ = 0;                       ///< Of the current segment, or of the next.
  const Instruction* segment_ = nullptr;  ///< Null between two.
  int segment_depth_ = 0;
  std::vector<std::vector<Label>> loop_starts_;

  std::set<InstructionId> opened_;
  std::set<InstructionId> copied_;  ///< Whole, into one segment.
  std::map<Destination, Way> ways_;
  std::map<Value, const Instruction*> homes_;
  std::map<Value, Slot> slots_;
};

void flatten(Module& module, Function& function, const Nesting& nesting, NestingLimits limits) {
  std::set<Value> carried;
  const auto attempt = [&](Module& with_slots) {
    Function result = declaration_like(function);
    Builder build(result);
    Flattener(function, build, with_slots, nesting, limits, carried).run();
    return result;
  };
  Module scratch;
  attempt(scratch);
  function = attempt(module);
}

}  // namespace

int limit_nesting(Module& module, NestingLimits limits) {
  Table<Function, int> depths(module.functions);
  for (const FunctionId id : module.callees_first(module.entry)) {
    Function& function = module.functions[id];
    const auto nesting = [&] { return Nesting(function, depths, limits.has_jumps); };
    const auto is_shallow = [&] {
      depths[id] = nesting().depth(function.body);
      return depths[id] <= limits.deepest;
    };
    if (is_shallow()) continue;
    split_long_switches(function, static_cast<std::size_t>(limits.deepest_in_segment));
    if (is_shallow()) continue;
    flatten(module, function, nesting(), limits);
    depths[id] = nesting().depth(function.body);
  }
  return depths[module.entry];
}

}  // namespace kiln::passes
