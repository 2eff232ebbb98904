#include "passes/analysis/counted_loop.hpp"

#include <algorithm>
#include <array>

#include "passes/analysis/memory_location.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// A few of these must not overflow an i32.
constexpr std::int64_t longest_step = 1 << 24;

bool has(const Values& values, Value value) { return std::ranges::count(values, value) != 0; }

void extend(Values& values, const Values& more) {
  values.insert(values.end(), more.begin(), more.end());
}

bool is_read_only_load(const Instruction& instruction) {
  return instruction.attributes.read_only && instruction.results.size() == 1;
}

class Matcher {
 public:
  Matcher(const Function& function, const Instruction& loop)
      : function_(function), loop_(loop), body_(loop.regions[0]) {}

  std::optional<CountedLoop> match() const {
    if (body_.size() < 2 || loop_.parameters().empty()) return {};
    const Instruction& branch = function_.instructions[body_.end()[-2]];
    if (branch.op != Op::if_else || !branch.results.empty() || !only_jumps(branch)) return {};
    const std::array repeats{repeat_after(branch, 0), repeat_after(branch, 1)};
    if ((repeats[0] == nullptr) == (repeats[1] == nullptr) || !only_works_up_to(branch)) return {};

    CountedLoop counted{.test = branch.operands[0],
                        .goes_on_if = repeats[0] != nullptr,
                        .repeat = repeats[repeats[0] ? 0 : 1]};
    find_counters(counted);
    const Region arithmetic = known_from(counted.counters, false);
    const Instruction* test = function_.definition(counted.test);
    if (!test || std::ranges::count(arithmetic, test->id) == 0) return {};
    Values wanted = counted.next_counters;
    wanted.push_back(counted.test);
    counted.control = leading_to(wanted, arithmetic);
    counted.early_loads = leading_to({}, known_from(counted.counters, true));
    counted.approach = find_approach(counted, *test);
    return counted;
  }

 private:
  static bool only_jumps(const Instruction& branch) {
    return branch.regions[0].size() == 1 && branch.regions[1].size() == 1;
  }

  /// The loop's `repeat`, if that side of the branch leads to it.
  const Instruction* repeat_after(const Instruction& branch, std::size_t side) const {
    const Instruction* jump = &function_.instructions[branch.regions[side].back()];
    if (jump->op == Op::exit && jump->target() == branch.id) {
      jump = &function_.instructions[body_.back()];
    }
    return jump->op == Op::repeat && jump->target() == loop_.id ? jump : nullptr;
  }

  /// Whether an iteration always gets as far as `branch`, by arithmetic and plain accesses.
  bool only_works_up_to(const Instruction& branch) const {
    bool holds = true;
    bool has_reached_it = false;
    function_.walk(body_, [&](const Instruction& inner) {
      has_reached_it |= inner.id == branch.id;
      if (is_jump(inner.op)) {
        holds &= has_reached_it || loop_.id < inner.target();
      } else {
        holds &= is_pure(inner.op) || is_plain_access(inner) ||
                 (is_construct(inner.op) && inner.op != Op::loop);
      }
    });
    return holds;
  }

  bool is_invariant(Value value) const {
    return function_.constant(value) || value < loop_.parameters().front();
  }

  void find_counters(CountedLoop& counted) const {
    for (std::size_t index = 0; index < loop_.parameters().size(); ++index) {
      const Value parameter = loop_.parameters()[index];
      const Value next = counted.repeat->operands[index];
      const Instruction* move = function_.definition(next);
      if (!move || (move->op != Op::add && move->op != Op::sub && move->op != Op::offset)) continue;
      const std::size_t side = move->op == Op::add && move->operands[1] == parameter ? 1 : 0;
      if (move->operands[side] != parameter || !is_invariant(move->operands[1 - side])) continue;
      counted.counters.push_back(parameter);
      counted.next_counters.push_back(next);
    }
  }

  /// The instructions that every iteration does, and that no other parameter has a say in.
  Region known_from(const Values& counters, bool with_loads) const {
    Values unknown = loop_.parameters();
    unknown.erase_if([&](Value value) { return has(counters, value); });
    Region known;
    for (const InstructionId id : body_) {
      const Instruction& instruction = function_.instructions[id];
      const Values& operands = instruction.operands;
      if ((is_pure(instruction.op) || (with_loads && is_read_only_load(instruction))) &&
          std::ranges::find_first_of(operands, unknown) == operands.end()) {
        known.push_back(id);
      } else {
        extend(unknown, instruction.results);
      }
    }
    return known;
  }

  /// Those of `steps` that are loads, or lead to one or to a value that is needed.
  Region leading_to(Values needed, const Region& steps) const {
    Region kept;
    for (auto id = steps.rbegin(); id != steps.rend(); ++id) {
      const Instruction& step = function_.instructions[*id];
      if (step.op != Op::load && !has(needed, step.result())) continue;
      extend(needed, step.operands);
      kept.insert(kept.begin(), *id);
    }
    return kept;
  }

  /// What a counter, or its next value, moves by. Zero if it is neither, or that is no constant.
  std::int64_t step_of(const CountedLoop& counted, Value value) const {
    for (std::size_t index = 0; index < counted.counters.size(); ++index) {
      if (value != counted.counters[index] && value != counted.next_counters[index]) continue;
      const Instruction* sum = function_.definition(counted.next_counters[index], Op::add);
      const auto step = sum ? function_.constant(sum->operands[1]) : std::nullopt;
      if (step && -longest_step <= step->as_signed() && step->as_signed() <= longest_step) {
        return step->as_signed();
      }
    }
    return 0;
  }

  std::optional<CountedLoop::Approach> find_approach(const CountedLoop& counted,
                                                     const Instruction& test) const {
    constexpr std::array orders{Op::slt, Op::sle, Op::ult, Op::ule};
    const bool is_order = std::ranges::count(orders, test.op) != 0;
    if (!is_order && test.op != (counted.goes_on_if ? Op::ne : Op::eq)) return {};
    const std::size_t side = is_invariant(test.operands[1]) ? 0 : 1;
    const Value bound = test.operands[1 - side];
    const std::int64_t step = step_of(counted, test.operands[side]);
    if (step == 0 || !is_invariant(bound)) return {};
    const bool goes_on_below = (side == 0) == counted.goes_on_if;
    if (is_order && goes_on_below != (step > 0)) return {};  // Then it ends by wrapping around.
    return {{test.operands[side], step, bound, !is_order}};
  }

  const Function& function_;
  const Instruction& loop_;
  const Region& body_;
};

}  // namespace

std::optional<CountedLoop> as_counted_loop(const Function& function, const Instruction& loop) {
  return Matcher(function, loop).match();
}

}  // namespace kiln::passes
