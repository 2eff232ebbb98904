#include "passes/analysis/wished_integers.hpp"

#include <algorithm>

#include "passes/analysis/divergence.hpp"
#include "passes/analysis/memory_location.hpp"
#include "passes/analysis/speculation.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// A loop with a larger bound would stay a loop.
constexpr std::uint64_t largest_bound = 64;
constexpr std::size_t most_wishes = 24;

/// A bit for each integer that the entry loads from the arguments.
using Integers = std::uint64_t;

struct Origin {
  Integers integers = 0;  ///< It is computed from these.
  Integers factors = 0;   ///< Those of them that multiply something.
  bool is_open = false;   ///< It would be no constant even with all of them known.

  bool operator==(const Origin&) const = default;
};

struct OriginRules {
  using Fact = Origin;
  static constexpr Origin varying{.is_open = true};
  static constexpr bool trusts_equal_values = true;
  static bool is_uniform(Origin origin) { return !origin.is_open; }
  static Origin join(Origin a, Origin b) {
    return {a.integers | b.integers, a.factors | b.factors, a.is_open || b.is_open};
  }

  Origin derive(const Instruction& instruction, const Divergence<OriginRules>& facts) const {
    if (const Integers own = loaded[instruction.id]) return {own};
    if (!is_pure(instruction.op) || instruction.operands.empty()) return varying;
    const bool is_product =
        instruction.op == Op::mul && !entry.constant(instruction.operands.back());
    Origin origin;
    for (const Value operand : instruction.operands) {
      origin = join(origin, facts[operand]);
      if (is_product && !facts[operand].is_open) origin.factors |= facts[operand].integers;
    }
    return origin;
  }

  const Function& entry;
  const Table<Instruction, Integers>& loaded;
};

class Finder {
 public:
  Finder(const Module& module, std::uint32_t argument_bytes)
      : module_(module),
        entry_(module.functions[module.entry]),
        argument_bytes_(argument_bytes),
        loaded_(entry_.instructions),
        origins_(entry_) {}

  std::vector<WishedInteger> run() {
    entry_.walk([&](const Instruction& instruction) { note_if_argument(instruction); });
    if (integers_.empty()) return {};
    origins_.solve({entry_, loaded_});
    visit(entry_.body, false);

    std::vector<WishedInteger> wished;
    for (std::size_t bit = 0; bit < integers_.size() && wished.size() < most_wishes; ++bit) {
      if (((at_any_size_ | if_small_) >> bit & 1) == 0) continue;
      wished.push_back(integers_[bit]);
      wished.back().largest = (at_any_size_ >> bit & 1) != 0 ? UINT64_MAX : largest_bound;
    }
    return wished;
  }

 private:
  void note_if_argument(const Instruction& load) {
    if (!reads_fixed_place(module_, entry_, load) || load.results.size() != 1 ||
        !is_integer(entry_.type(load.result()))) {
      return;
    }
    const auto [base, offset] = split_pointer(entry_, load.operands[0]);
    const Variable& variable = module_.variables[addressed_variable(entry_, base)];
    const WishedInteger integer{static_cast<std::uint32_t>(offset), entry_.accessed_bytes(load), 0};
    const auto overlaps = [&](const KnownView& view) {
      return view.offset < integer.offset + integer.bytes &&
             integer.offset < view.offset + byte_size(Type::ptr);
    };
    if (variable.space != Space::arguments || integer.offset + integer.bytes > argument_bytes_ ||
        std::ranges::any_of(variable.views, overlaps)) {
      return;
    }
    const auto bit =
        static_cast<std::size_t>(std::ranges::find(integers_, integer) - integers_.begin());
    if (bit == 8 * sizeof(Integers)) return;
    if (bit == integers_.size()) integers_.push_back(integer);
    loaded_[load.id] = Integers{1} << bit;
  }

  /// What would have to be known for the value to be constant.
  Integers deciding(Value value) const {
    return origins_[value].is_open ? 0 : origins_[value].integers;
  }

  void visit(const Region& region, bool is_in_loop) {
    for (const InstructionId id : region) {
      const Instruction& instruction = entry_.instructions[id];
      const Op op = instruction.op;
      if (is_integer_division(op)) at_any_size_ |= deciding(instruction.operands[1]);
      if (is_in_loop && is_access(op)) at_any_size_ |= origins_[instruction.operands[0]].factors;
      if (is_in_loop && (op == Op::if_else || op == Op::switch_on)) {
        if_small_ |= deciding(instruction.operands[0]);
      }
      for (const Region& inner : instruction.regions) visit(inner, is_in_loop || op == Op::loop);
    }
  }

  const Module& module_;
  const Function& entry_;
  std::uint32_t argument_bytes_;
  std::vector<WishedInteger> integers_;
  Table<Instruction, Integers> loaded_;
  Divergence<OriginRules> origins_;
  Integers at_any_size_ = 0;
  Integers if_small_ = 0;
};

}  // namespace

std::vector<WishedInteger> find_wished_integers(const Module& module,
                                                std::uint32_t argument_bytes) {
  return Finder(module, argument_bytes).run();
}

}  // namespace kiln::passes
