// What differs between threads that run a function in step: which values, and at which places
// threads that have parted meet again.
//
// A value may differ because of its operands, or because threads came to it by different ways:
//
//     %odd: bool = ...                        differs, if it comes from the thread's index
//     %n: i32 = if_else ^0 %odd { exit ^0 i32 1 } { exit ^0 i32 2 }
//                                             differs, since threads gather at the end of ^0
//
// This follows both through constructs and loops. What it tracks for a value is up to its Rules:
//
// | User                        | The threads are      | A fact tells                          |
// |-----------------------------|----------------------|---------------------------------------|
// | analysis/uniformity         | a group's            | whether the value differs             |
// | coarsen/variation           | one thread's indices | what makes it differ                  |
// | vectorize/lane_divergence   | a vector's lanes     | its stride from lane to lane          |
// | targets/webgl/own_stores    | a launch's           | whether it is affine in their indices |
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "ir/function.hpp"

namespace kiln::passes {

/// A place that jumps lead to: the start or end of a function, the end of a construct, or the next
/// iteration of a loop. Its scope is the code that may jump there.
template <class Fact>
struct Landing {
  /// One of the values that jumps bring.
  struct Passed {
    ir::Value first;        ///< What the first jump passes.
    bool is_mixed = false;  ///< Whether threads that come at different times may pass other things.
    std::optional<Fact> joined{};

    Fact fact() const { return joined.value_or(Fact{}); }
  };

  /// Whether threads may come at different times, so that the first must wait there for the rest.
  /// Otherwise each jump takes along all the threads that will come.
  bool gathers = false;
  std::vector<Passed> passed;
  std::vector<const Landing*> beyond;  ///< The outer ones that jumps in its scope lead to.
};

/// Rules have a type Fact, whose default is that of a constant, and these members:
///
///     Fact varying                    nothing is known
///     bool is_uniform(Fact)           all threads have the same value
///     Fact join(Fact, Fact)           for a value that jumps pass, which is one or the other
///     Fact derive(instruction, all)   for the results of anything but a construct
///     bool trusts_equal_values        if threads that gather all bring one value, its fact stands
///
/// If they also have `Divergence& callee_of(call)` and `bool sweep(callee)`, facts flow through
/// calls.
template <class Rules>
class Divergence {
 public:
  using Fact = typename Rules::Fact;
  using Landing = passes::Landing<Fact>;

  /// Starts from the claim that nothing differs.
  explicit Divergence(const ir::Function& function)
      : function_(function),
        facts_(function.values),
        first_landings_(function.instructions),
        parts_threads_(function.instructions) {
    std::uint32_t count = 2;
    function.walk([&](const ir::Instruction& construct) {
      if (!is_construct(construct.op)) return;
      first_landings_[construct.id] = count;
      count += construct.op == ir::Op::loop ? 2 : 1;
    });
    landings_.resize(count);
    landings_[1].passed.resize(function.result_types.size());
  }
  Divergence(Divergence&&) noexcept = default;
  Divergence& operator=(Divergence&&) = delete;
  ~Divergence() = default;

  /// Goes through the function once, and returns whether it had to withdraw any claim.
  bool sweep(Rules& rules) {
    changed_ = false;
    scopes_ = {{&landings_[1]}};
    receive(landings_[0], function_.parameters);
    visit(rules, function_.body);
    return changed_;
  }
  void solve(Rules rules) {
    while (sweep(rules)) {
    }
  }

  const Fact& operator[](ir::Value value) const { return facts_[value]; }

  /// What calls pass, and what returns do.
  const Landing& start() const { return landings_[0]; }
  const Landing& end() const { return landings_[1]; }

  const Landing& end_of(ir::InstructionId construct) const {
    return landings_[first_landings_[construct]];
  }
  const Landing& iteration_of(ir::InstructionId loop) const {
    return landings_[first_landings_[loop] + 1];
  }
  /// For an `exit`, `repeat` or `ret`.
  const Landing& landing_of(const ir::Instruction& jump) const { return landings_[index_of(jump)]; }

  /// Whether some threads may take such a jump while others are waiting in a scope that it leaves.
  bool parts_threads(const ir::Instruction& jump) const { return parts_threads_[jump.id]; }

 private:
  struct Scope {
    Landing* landing;
    bool is_iteration = false;
  };

  std::uint32_t index_of(const ir::Instruction& jump) const {
    if (jump.op == ir::Op::ret) return 1;
    return first_landings_[jump.target()] + (jump.op == ir::Op::repeat ? 1 : 0);
  }

  void visit(Rules& rules, const ir::Region& region) {
    for (const ir::InstructionId id : region) {
      const ir::Instruction& instruction = function_.instructions[id];
      if (is_construct(instruction.op)) {
        visit_construct(rules, instruction);
      } else if (is_jump(instruction.op) || instruction.op == ir::Op::ret) {
        visit_jump(instruction);
      } else {
        visit_operation(rules, instruction);
      }
    }
  }

  void visit_operation(Rules& rules, const ir::Instruction& instruction) {
    if constexpr (requires { rules.callee_of(instruction); }) {
      if (instruction.op == ir::Op::call) {
        Divergence& callee = rules.callee_of(instruction);
        pass(instruction.operands, callee.landings_[0]);
        changed_ |= rules.sweep(instruction.callee());
        return receive(callee.landings_[1], instruction.results);
      }
    }
    if (instruction.results.empty()) return;
    const Fact fact = rules.derive(instruction, *this);
    for (const ir::Value result : instruction.results) facts_[result] = fact;
  }

  void visit_construct(Rules& rules, const ir::Instruction& construct) {
    const std::size_t outer = scopes_.size();
    Landing& end = landings_[first_landings_[construct.id]];
    scopes_.push_back({&end});
    if (construct.op == ir::Op::loop) {
      Landing& iteration = landings_[first_landings_[construct.id] + 1];
      scopes_.push_back({&iteration, true});
      pass(construct.operands, iteration);
      receive(iteration, construct.parameters());
    } else if (construct.op != ir::Op::block && !Rules::is_uniform(facts_[construct.operands[0]])) {
      set(end.gathers);
    }
    for (const ir::Region& region : construct.regions) visit(rules, region);
    scopes_.resize(outer);
    receive(end, construct.results);
  }

  /// Threads that leave a scope where others may be waiting come before those others.
  void visit_jump(const ir::Instruction& jump) {
    Landing& landing = landings_[index_of(jump)];
    bool leaves_loop = false;
    for (auto scope = scopes_.rbegin(); scope->landing != &landing; ++scope) {
      parts_threads_[jump.id] |= scope->landing->gathers;
      leaves_loop |= scope->is_iteration;
      std::vector<const Landing*>& beyond = scope->landing->beyond;
      if (std::ranges::find(beyond, &landing) == beyond.end()) beyond.push_back(&landing);
    }
    if (parts_threads_[jump.id]) set(landing.gathers);

    pass(jump.operands, landing);
    for (std::size_t index = 0; index < jump.operands.size(); ++index) {
      const ir::Value value = jump.operands[index];
      typename Landing::Passed& passed = landing.passed[index];
      if (!passed.first) passed.first = value;
      passed.is_mixed |= passed.first != value || (leaves_loop && !function_.constant(value));
      if (landing.gathers && (passed.is_mixed || !Rules::trusts_equal_values)) {
        join(passed, Rules::varying);
      }
    }
  }

  void pass(const ir::Values& values, Landing& landing) {
    landing.passed.resize(values.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
      join(landing.passed[index], facts_[values[index]]);
    }
  }

  void receive(Landing& landing, const ir::Values& values) {
    landing.passed.resize(values.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
      facts_[values[index]] = landing.passed[index].fact();
    }
  }

  void join(typename Landing::Passed& passed, const Fact& fact) {
    const Fact joined = Rules::join(passed.joined.value_or(fact), fact);
    changed_ |= std::exchange(passed.joined, joined) != joined;
  }

  void set(bool& flag) { changed_ |= !std::exchange(flag, true); }

  const ir::Function& function_;
  Table<ir::ValueInfo, Fact> facts_;
  std::vector<Landing> landings_;  ///< The function's two come first.
  Table<ir::Instruction, std::uint32_t> first_landings_;
  Table<ir::Instruction, bool> parts_threads_;
  std::vector<Scope> scopes_;
  bool changed_ = false;
};

}  // namespace kiln::passes
