#include "passes/optimize/overlap_rounds.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "passes/analysis/memory_location.hpp"
#include "passes/checkpoint.hpp"
#include "passes/optimize/expose_offsets.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/simplify.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

constexpr std::size_t most_instructions = 64;
constexpr std::int64_t longest_step = 1 << 24;

/// A loop that ends each round by adding `step` to a counter, and goes on if the sum has not yet
/// reached `bound`. It has no other way out.
struct CountedLoop {
  Value counter;
  const Instruction* increment;
  std::int64_t step;
  Value bound;
  const Instruction* repeat;
  Op order;  ///< `slt` or `ult`, or `ne` if the counter must meet the bound exactly.
};

/// Whether it is a small inner loop that loads, has no effect but plain stores, and always gets as
/// far as `branch`.
bool has_simple_body(const Function& function, const Instruction& loop, const Instruction& branch) {
  bool loads = false;
  bool is_simple = function.size(loop.regions[0]) <= most_instructions;
  if (!is_simple) return false;
  function.walk(loop.regions[0], [&](const Instruction& inner) {
    loads |= inner.op == Op::load;
    if (is_jump(inner.op)) {
      is_simple &= branch.id < inner.id || loop.id < inner.target();
    } else {
      is_simple &= is_pure(inner.op) || is_plain_access(inner) ||
                   (is_construct(inner.op) && inner.op != Op::loop);
    }
  });
  return loads && is_simple;
}

class LoopMatcher {
 public:
  LoopMatcher(const Function& function, const Instruction& loop)
      : function_(function), loop_(loop) {}

  std::optional<CountedLoop> match() {
    const Region& body = loop_.regions[0];
    if (loop_.attributes.keep_rolled || body.size() < 2) return {};
    const Instruction& branch = function_.instructions[body.end()[-2]];
    if (branch.op != Op::if_else || !branch.results.empty() || !only_jumps(branch)) return {};
    const std::array repeats{repeat_after(branch, 0), repeat_after(branch, 1)};
    if ((repeats[0] == nullptr) == (repeats[1] == nullptr)) return {};
    if (!has_simple_body(function_, loop_, branch)) return {};
    return match_test(branch.operands[0], repeats[0] != nullptr, *repeats[repeats[0] ? 0 : 1]);
  }

 private:
  static bool only_jumps(const Instruction& branch) {
    return branch.regions[0].size() == 1 && branch.regions[1].size() == 1;
  }

  /// The loop's `repeat`, if that side of the branch leads to it.
  const Instruction* repeat_after(const Instruction& branch, std::size_t side) const {
    const Instruction* jump = &function_.instructions[branch.regions[side].back()];
    if (jump->op == Op::exit && jump->target() == branch.id) {
      jump = &function_.instructions[loop_.regions[0].back()];
    }
    return jump->op == Op::repeat && jump->target() == loop_.id ? jump : nullptr;
  }

  std::optional<CountedLoop> match_test(Value test, bool to_go_on,
                                        const Instruction& repeat) const {
    const Instruction* comparison = function_.definition(test);
    if (!comparison) return {};
    const Op op = comparison->op;
    if (op != (to_go_on ? Op::ne : Op::eq) && !(to_go_on && (op == Op::slt || op == Op::ult)))
      return {};
    const Value next = comparison->operands[0];
    const Value bound = comparison->operands[1];
    const Instruction* sum = function_.definition(next, Op::add);
    const auto step = sum ? function_.constant(sum->operands[1]) : std::nullopt;
    if (!step || step->as_signed() <= 0 || step->as_signed() > longest_step) return {};
    for (std::size_t index = 0; index < loop_.parameters.size(); ++index) {
      if (loop_.parameters[index] != sum->operands[0] || repeat.operands[index] != next) continue;
      if (!function_.constant(bound) && loop_.parameters.front() <= bound) return {};
      return {
          {sum->operands[0], sum, step->as_signed(), bound, &repeat, op == Op::eq ? Op::ne : op}};
    }
    return {};
  }

  const Function& function_;
  const Instruction& loop_;
};

/// The read-only loads that every round does and that no earlier round has a say in, with what
/// leads to them.
Region early_loads(const Function& function, const Instruction& loop, Value counter) {
  Values late = loop.parameters;
  late.erase_if([&](Value value) { return value == counter; });
  Region early;
  for (const InstructionId id : loop.regions[0]) {
    const Instruction& instruction = function.instructions[id];
    const bool can_move = is_pure(instruction.op) ||
                          (instruction.attributes.read_only && instruction.results.size() == 1);
    if (can_move &&
        std::ranges::find_first_of(instruction.operands, late) == instruction.operands.end()) {
      early.push_back(id);
    } else {
      late.insert(late.end(), instruction.results.begin(), instruction.results.end());
    }
  }
  Values needed;
  Region kept;
  for (auto id = early.rbegin(); id != early.rend(); ++id) {
    const Instruction& instruction = function.instructions[*id];
    if (instruction.op != Op::load && std::ranges::count(needed, instruction.result()) == 0)
      continue;
    needed.insert(needed.end(), instruction.operands.begin(), instruction.operands.end());
    kept.insert(kept.begin(), *id);
  }
  return kept;
}

/// How many rounds to do at once, while that many are left. The rest then run one by one, so a loop
/// that may be short ends with a small number.
std::vector<std::int64_t> rounds_at_once(const Function& function, const Instruction& loop) {
  constexpr std::size_t tiny_size = 12;
  constexpr std::size_t small_size = 40;
  const std::size_t size = function.size(loop.regions[0]);
  if (size <= tiny_size) return {16, 4};
  if (size < small_size) return {8, 4};
  return {4};
}

class Overlapper final : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& instruction) override {
    if (&instruction == ending_.repeat)
      return build.exit(*ending_.fast_loop, map(instruction.operands));
    const auto counted =
        instruction.op == Op::loop ? LoopMatcher(source, instruction).match() : std::nullopt;
    counted ? rewrite_loop(instruction, *counted) : void(copy(instruction));
  }

  void rewrite_loop(const Instruction& loop, const CountedLoop& counted) {
    bind(loop.results, build.block(source.types(loop.results), [&](const Instruction& whole) {
      bind(loop, whole);
      Values next = map(loop.operands);
      for (const std::int64_t rounds : rounds_at_once(source, loop)) {
        rounds_ = rounds;
        next = emit_fast_loop(loop, counted, next);
      }
      build.exit(whole, emit(loop, {Op::loop, next, 0, {.keep_rolled = true}}).results);
    }));
  }

  /// Gives the parameters of the next round, unless it has ended the whole loop.
  Values emit_fast_loop(const Instruction& loop, const CountedLoop& counted,
                        const Values& initial) {
    const Types types = source.types(loop.parameters);
    bind(loop.parameters, initial);
    return build.block(types, [&](const Instruction& block) {
      build.if_then(build.logical_not(has_rounds_left(counted, map(counted.counter))),
                    [&] { build.exit(block, initial); });
      build.exit(block, build.loop(initial, types, [&](const Instruction& fast) {
        emit_rounds(loop, counted, fast);
      }));
    });
  }

  void emit_rounds(const Instruction& loop, const CountedLoop& counted, const Instruction& fast) {
    const Region& body = loop.regions[0];
    const Region work(body.begin(), body.end() - 2);
    bind(loop.parameters, fast.parameters);
    start_loads(loop, counted);
    Values parameters = fast.parameters;
    for (std::int64_t round = 0; round < rounds_; ++round) {
      bind(loop.parameters, parameters);
      rewrite_region(work);
      parameters = map(counted.repeat->operands);
    }
    build.if_then(has_rounds_left(counted, map(counted.increment->result())),
                  [&] { build.repeat(fast, parameters); });
    ending_ = {counted.repeat, &fast};
    rewrite_region({body.end() - 2, body.end()});
    ending_ = {};
  }

  Value has_rounds_left(const CountedLoop& counted, Value counter) {
    const Value bound = map(counted.bound);
    const Value distance = build.op(Op::sub, {bound, counter});
    const Value reach = build.constant(build.type(bound), (rounds_ - 1) * counted.step);
    const Value is_far = build.op(Op::ult, {reach, distance});
    if (counted.order == Op::ne) return is_far;
    return build.op(Op::bit_and, {is_far, build.op(counted.order, {counter, bound})});
  }

  /// The simplifier will have the rounds use these, in place of their own.
  void start_loads(const Instruction& loop, const CountedLoop& counted) {
    const Region early = early_loads(source, loop, counted.counter);
    for (std::int64_t round = 0; round < rounds_; ++round) {
      rewrite_region(early);
      bind(counted.counter, copy(*counted.increment).result());
    }
  }

  std::int64_t rounds_ = 0;

  /// While the last of the rounds ends, its `repeat` leaves for the next loop.
  struct {
    const Instruction* repeat = nullptr;
    const Instruction* fast_loop = nullptr;
  } ending_;
};

bool has_counted_loop(const Function& function) {
  bool found = false;
  function.walk([&](const Instruction& loop) {
    found = found || (loop.op == Op::loop && LoopMatcher(function, loop).match());
  });
  return found;
}

}  // namespace

void overlap_rounds(Module& module) {
  bool changed = false;
  for (Function& function : module.functions) {
    if (!has_counted_loop(function)) continue;
    rewrite_function<Overlapper>(function);
    changed = true;
  }
  if (!changed) return;
  checkpoint(module, "overlap_rounds");
  simplify(module);
  expose_offsets(module);  // The rounds' counters are now one value plus constants.
  clean_up(module);
}

}  // namespace kiln::passes
