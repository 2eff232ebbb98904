#include "passes/lower/memory/elements.hpp"

#include <algorithm>

#include "passes/analysis/memory_location.hpp"
#include "passes/analysis/variable_uses.hpp"
#include "passes/lower/memory/fences.hpp"
#include "support/bits.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

constexpr std::uint32_t word_bytes = 4;
constexpr std::uint32_t widest_vector = 16;

struct Demand {
  std::uint32_t allowed = widest_vector;
  std::uint32_t wanted = 0;
  double gain = 0;  ///< In accesses saved, at a guess.
};

void weigh(const Function& function, const Region& region, double times,
           Table<Variable, Demand>& demands) {
  constexpr double guessed_iterations = 16;
  constexpr double cost_of_a_part = 0.25;
  for (const InstructionId id : region) {
    const Instruction& access = function.instructions[id];
    for (const Region& inner : access.regions) {
      const bool is_hot = access.op == Op::loop && access.attributes.unroll != Unroll::never;
      weigh(function, inner, is_hot ? times * guessed_iterations : times, demands);
    }
    if (!is_access(access.op)) continue;
    Demand& demand = demands[accessed_variable(function, access)];
    const std::uint32_t bytes = is_plain_access(access) ? aligned_bytes(function, access) : 0;
    if (access.op != Op::load || bytes == 0) demand.allowed = std::min(demand.allowed, bytes);
    demand.wanted = std::max(demand.wanted, bytes);
    demand.gain +=
        times * (bytes > word_bytes ? double{1} * bytes / word_bytes - 1 : -cost_of_a_part);
  }
}

}  // namespace

std::uint32_t aligned_bytes(const Function& function, const Instruction& access) {
  return alignment_after(access.attributes.alignment, function.accessed_bytes(access));
}

Table<Variable, std::uint32_t> choose_elements(const Module& module) {
  Table<Variable, Demand> demands(module.variables);
  for (const Function& function : module.functions) weigh(function, function.body, 1, demands);

  Table<Variable, std::uint32_t> elements(module.variables);
  const VariableId arguments = module.find_variable(Space::arguments);
  if (!arguments) return elements;
  const std::vector<KnownView>& views = module.variables[arguments].views;
  // A view is no more aligned than its buffer's size is, so each of its words is in a whole vector.
  for (const KnownView& view : views) {
    demands[view.buffer].allowed = std::min(demands[view.buffer].allowed, view.alignment);
  }
  const bool will_be_atomic = orders_memory(module);
  const Table<Variable, VariableUse> uses = find_variable_uses(module);
  for (const KnownView& view : views) {
    const auto [allowed, wanted, gain] = demands[view.buffer];
    if (gain <= 0 || (will_be_atomic && uses[view.buffer].is_written)) continue;
    elements[view.buffer] = std::min(allowed, wanted);
  }
  return elements;
}

}  // namespace kiln::passes
