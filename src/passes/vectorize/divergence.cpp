#include "passes/vectorize/divergence.hpp"

#include <algorithm>
#include <utility>

#include "passes/analysis/memory_location.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

auto& landing_in(auto& facts, const Instruction& jump) {
  if (jump.op == Op::ret) return facts.end;
  return jump.op == Op::exit ? facts.ends[jump.target()] : facts.iterations[jump.target()];
}

}  // namespace

/// Starts from all lanes staying together, and sweeps until it has nothing left to retract.
class Divergence::Solver {
 public:
  Solver(const Module& module, unsigned lanes, std::vector<OfFunction>& functions)
      : module_(module), lanes_(lanes), functions_(functions) {}

  void run() {
    do {
      changed_ = false;
      is_swept_.assign(functions_.size(), false);
      sweep(module_.entry);
    } while (changed_);
  }

 private:
  struct Scope {
    Landing* landing;
    bool is_iteration = false;
  };
  struct Place {
    const Function& function;
    OfFunction& facts;
    std::vector<Scope> scopes;
  };

  void sweep(FunctionId id) {
    if (is_swept_[id.index]) return;
    is_swept_[id.index] = true;
    OfFunction& facts = functions_[id.index];
    Place place{module_.functions[id], facts, {{&facts.end}}};
    facts.end.passed.resize(place.function.result_types.size());
    receive(place, facts.start, place.function.parameters);
    visit(place, place.function.body);
  }

  void visit(Place& place, const Region& region) {
    for (const InstructionId id : region) {
      const Instruction& instruction = place.function.instructions[id];
      if (is_construct(instruction.op)) {
        visit_construct(place, instruction);
      } else if (is_jump(instruction.op) || instruction.op == Op::ret) {
        visit_jump(place, instruction);
      } else if (instruction.op == Op::call) {
        OfFunction& callee = functions_[instruction.callee().index];
        pass(place, instruction.operands, callee.start);
        sweep(instruction.callee());
        receive(place, callee.end, instruction.results);
      } else {
        for (const Value result : instruction.results) {
          place.facts.values[result] = derive(place, instruction);
        }
      }
    }
  }

  void visit_construct(Place& place, const Instruction& construct) {
    const std::size_t outer = place.scopes.size();
    Landing& end = place.facts.ends[construct.id];
    place.scopes.push_back({&end});
    if (construct.op == Op::loop) {
      Landing& iteration = place.facts.iterations[construct.id];
      place.scopes.push_back({&iteration, true});
      pass(place, construct.operands, iteration);
      receive(place, iteration, construct.parameters());
    } else if (construct.op != Op::block &&
               !place.facts.progression(construct.operands[0]).is_uniform()) {
      set(end.gathers);
    }
    for (const Region& region : construct.regions) visit(place, region);
    place.scopes.resize(outer);
    receive(place, end, construct.results);
  }

  /// Lanes that leave a scope where others may be waiting come before those others.
  void visit_jump(Place& place, const Instruction& jump) {
    Landing& landing = landing_in(place.facts, jump);
    bool leaves_loop = false;
    for (auto scope = place.scopes.rbegin(); scope->landing != &landing; ++scope) {
      if (scope->landing->gathers) set(landing.gathers);
      leaves_loop |= scope->is_iteration;
      std::vector<const Landing*>& beyond = scope->landing->beyond;
      if (std::ranges::find(beyond, &landing) == beyond.end()) beyond.push_back(&landing);
    }
    pass(place, jump.operands, landing);
    for (std::size_t index = 0; index < jump.operands.size(); ++index) {
      const Value value = jump.operands[index];
      Landing::Passed& passed = landing.passed[index];
      if (!passed.first) passed.first = value;
      passed.is_mixed |= passed.first != value || (leaves_loop && !place.function.constant(value));
      if (passed.is_mixed && landing.gathers) meet(passed, Progression::varying());
    }
  }

  Derivation derive(const Place& place, const Instruction& instruction) const {
    std::array<OperandFacts, 3> operands{};
    for (std::size_t index = 0; index < instruction.operands.size(); ++index) {
      const Value operand = instruction.operands[index];
      operands[index] = {place.facts.progression(operand), place.facts.bits[operand]};
    }
    if (is_pure(instruction.op)) {
      return derive_progression(place.function, instruction,
                                {operands.data(), instruction.operands.size()}, lanes_);
    }
    const bool is_uniform = instruction.op == Op::ballot ||
                            (!is_serial(instruction) && operands[0].progression.is_uniform()) ||
                            (instruction.op == Op::shuffle && operands[1].progression.is_uniform());
    return {is_uniform ? Progression{} : Progression::varying()};
  }

  void pass(const Place& place, const Values& values, Landing& landing) {
    landing.passed.resize(values.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
      meet(landing.passed[index], place.facts.progression(values[index]));
    }
  }

  static void receive(Place& place, Landing& landing, const Values& values) {
    landing.passed.resize(values.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
      place.facts.values[values[index]] = {landing.passed[index].progression()};
    }
  }

  void meet(Landing::Passed& passed, Progression progression) {
    const Progression met = either(passed.met.value_or(progression), progression);
    changed_ |= std::exchange(passed.met, met) != met;
  }

  void set(bool& flag) { changed_ |= !std::exchange(flag, true); }

  const Module& module_;
  unsigned lanes_;
  std::vector<OfFunction>& functions_;
  std::vector<bool> is_swept_;
  bool changed_ = false;
};

Divergence::OfFunction::OfFunction(const Module& module, const Function& function)
    : bits(find_known_bits(module, function)),
      values(function.values),
      ends(function.instructions),
      iterations(function.instructions) {}

const Landing& Divergence::OfFunction::landing_of(const Instruction& jump) const {
  return landing_in(*this, jump);
}

Divergence::Divergence(const Module& module, unsigned lanes) {
  for (const Function& function : module.functions) functions_.emplace_back(module, function);
  Solver(module, lanes, functions_).run();
}

bool is_serial(const Instruction& instruction) {
  return is_access(instruction.op) && !is_plain_access(instruction);
}

}  // namespace kiln::passes
