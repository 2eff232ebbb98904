#include "passes/lower/shaders/shallow_nesting.hpp"

#include <algorithm>
#include <set>

#include "passes/analysis/uniformity.hpp"
#include "passes/checkpoint.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

/// Such as an address or the thread's place, which only the caller may be able to ask for.
bool is_left_to_caller(const Instruction& instruction) {
  return is_pure(instruction.op) && instruction.operands.empty();
}

bool leads_to_same_place(const Instruction& a, const Instruction& b) {
  return a.op == b.op && a.immediate == b.immediate;
}

/// What crosses a construct's edge. The new function returns which way out was taken, with 0 for
/// the construct's own end, and then the values for each way.
struct Boundary {
  Boundary(const Function& function, const Instruction& construct)
      : result_types(function.types(construct.results)) {
    result_types.insert(result_types.begin(), Type::i32);
    std::set<Value> known;
    std::set<InstructionId> inside;
    function.walk({construct.id}, [&](const Instruction& instruction) {
      has_meeting |= is_meeting(instruction.op);
      if (is_left_to_caller(instruction)) return asked.push_back(&instruction);
      for (const Value operand : instruction.operands) {
        if (!function.constant(operand) && known.insert(operand).second) inputs.push_back(operand);
      }
      inside.insert(instruction.id);
      known.insert(instruction.results.begin(), instruction.results.end());
      known.insert(instruction.parameters.begin(), instruction.parameters.end());
      const bool leaves = instruction.op == Op::ret ||
                          (is_jump(instruction.op) && !inside.contains(instruction.target()));
      if (!leaves || way_of(instruction) != nullptr) return;
      ways.push_back({&instruction, result_types.size()});
      for (const Value operand : instruction.operands)
        result_types.push_back(function.type(operand));
    });
  }

  struct Way {
    const Instruction* jump;
    std::size_t first_result;
  };

  const Way* way_of(const Instruction& jump) const {
    const auto found = std::ranges::find_if(
        ways, [&](const Way& way) { return leads_to_same_place(*way.jump, jump); });
    return found == ways.end() ? nullptr : &*found;
  }

  Types result_types;
  Values inputs;
  std::vector<const Instruction*> asked;
  std::vector<Way> ways;
  bool has_meeting = false;
};

class Outliner final : public Rewriter {
 public:
  Outliner(const Function& function, Builder& builder, const Boundary& boundary)
      : Rewriter(function, builder), boundary_(boundary) {}

  void emit_function(const Instruction& construct) {
    build.function().result_types = boundary_.result_types;
    for (const Value input : boundary_.inputs) {
      bind(input, build.function().add_parameter(source.type(input)));
    }
    leave(0, 1, copy(construct).results);
  }

 private:
  void rewrite(const Instruction& instruction) override {
    if (is_left_to_caller(instruction)) return;
    const Boundary::Way* way =
        is_terminator(instruction.op) ? boundary_.way_of(instruction) : nullptr;
    if (way == nullptr) return void(copy(instruction));
    leave(way - boundary_.ways.data() + 1, way->first_result, map(instruction.operands));
  }

  void leave(std::int64_t way, std::size_t first_result, const Values& values) {
    Values results = build.zeros(boundary_.result_types);
    results[0] = build.i32(way);
    std::ranges::copy(values, results.begin() + static_cast<std::ptrdiff_t>(first_result));
    build.ret(results);
  }

  const Boundary& boundary_;
};

class CallWhatIsDeep final : public Rewriter {
 public:
  CallWhatIsDeep(const Function& function, Builder& builder, Module& module, int deepest)
      : Rewriter(function, builder), module_(module), levels_left_(deepest) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (is_construct(instruction.op) && levels_left_ <= 0) {
      const Boundary boundary(source, instruction);
      if (!boundary.has_meeting) return call_in_place_of(instruction, boundary);
    }
    --levels_left_;
    copy(instruction);
    ++levels_left_;
  }

  void call_in_place_of(const Instruction& construct, const Boundary& boundary) {
    Function part;
    part.name = source.name;
    part.noinline = true;
    Builder part_builder(part);
    Outliner(source, part_builder, boundary).emit_function(construct);
    part.name += std::to_string(module_.functions.size());

    for (const Instruction* question : boundary.asked) copy(*question);
    const Values results = build.call(module_.functions.add(std::move(part)), map(boundary.inputs),
                                      boundary.result_types);
    const auto values_from = [&](std::size_t first, std::size_t count) {
      const auto start = results.begin() + static_cast<std::ptrdiff_t>(first);
      return Values(start, start + static_cast<std::ptrdiff_t>(count));
    };
    for (std::int64_t number = 1; const auto& [jump, first_result] : boundary.ways) {
      const std::uint32_t target = is_jump(jump->op) ? map(jump->target()).id.index : 0;
      const Instruction taken{jump->op, values_from(first_result, jump->operands.size()), target};
      build.if_then(build.op(Op::eq, {results[0], build.i32(number++)}),
                    [&] { build.append(taken); });
    }
    bind(construct.results, values_from(1, construct.results.size()));
  }

  Module& module_;
  int levels_left_;
};

int depth_of(const Function& function, const Region& region) {
  int depth = 0;
  for (const InstructionId id : region) {
    for (const Region& inner : function.instructions[id].regions) {
      depth = std::max(depth, 1 + depth_of(function, inner));
    }
  }
  return depth;
}

}  // namespace

void limit_nesting(Module& module, int deepest) {
  // The new functions get their turn too. The tests after a call take one level.
  for (std::uint32_t index = 0; index < module.functions.size(); ++index) {
    Function& function = module.functions[{index}];
    if (depth_of(function, function.body) <= deepest) continue;
    rewrite_function<CallWhatIsDeep>(function, module, deepest - 1);
  }
  checkpoint(module, "limit_nesting");
}

}  // namespace kiln::passes
