#include "passes/optimize/sink_addresses.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <vector>

#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// In instructions. The driver's scheduler looks after shorter distances.
constexpr std::size_t far = 100;

bool is_address_arithmetic(Op op) {
  constexpr std::array ops{Op::offset, Op::add,  Op::mul,       Op::shl,
                           Op::sext,   Op::zext, Op::smul_wide, Op::umul_wide};
  return std::ranges::count(ops, op) != 0;
}

/// An instruction moves within its region, to just before the first there that uses it or holds a
/// use.
class Placement {
 public:
  explicit Placement(const Function& function)
      : before(function.instructions),
        is_moved(function.instructions),
        function_(function),
        facts_(function.instructions),
        is_free_(function.values) {
    visit(function.body, 0);
    for (const InstructionId id : std::views::reverse(order_)) place(function.instructions[id]);
  }

  Table<Instruction, Region> before;  ///< Backwards.
  Table<Instruction, bool> is_moved;
  bool moves_anything = false;

 private:
  struct Facts {
    std::size_t depth = 0;
    std::size_t position = 0;
    InstructionId parent{};
    InstructionId first_use{};  ///< In its own region.
    bool may_move = false;
  };

  void visit(const Region& region, std::size_t depth, InstructionId parent = {}) {
    for (const InstructionId id : region) {
      const Instruction& instruction = function_.instructions[id];
      const auto held = std::ranges::count_if(instruction.operands, [&](Value operand) {
        return !is_free_[operand] && !function_.constant(operand);
      });
      const bool is_free =
          instruction.op == Op::load
              ? held == 0 && instruction.attributes.space == Space::arguments
              : held == 0 && is_pure(instruction.op) &&
                    (!instruction.operands.empty() || instruction.op == Op::address);
      for (const Value result : instruction.results) is_free_[result] = is_free;
      facts_[id] = {
          depth, position_, parent, {}, held <= 1 && is_address_arithmetic(instruction.op)};
      order_.push_back(id);
      position_ += instruction.op == Op::loop ? far : 1;
      for (const Region& inner : instruction.regions) visit(inner, depth + 1, id);
    }
  }

  /// All that use it have their places by now.
  void place(const Instruction& instruction) {
    const Facts& facts = facts_[instruction.id];
    InstructionId at = instruction.id;
    if (facts.may_move && facts.first_use &&
        facts_[facts.first_use].position >= facts.position + far) {
      at = facts.first_use;
      before[at].push_back(instruction.id);
      is_moved[instruction.id] = moves_anything = true;
    }
    for (const Value operand : instruction.operands) {
      const Instruction* used = function_.definition(operand);
      if (!used || !facts_[used->id].may_move) continue;
      InstructionId user = at;
      while (facts_[user].depth > facts_[used->id].depth) user = facts_[user].parent;
      InstructionId& first = facts_[used->id].first_use;
      if (!first || user < first) first = user;
    }
  }

  const Function& function_;
  Table<Instruction, Facts> facts_;
  Table<ValueInfo, bool> is_free_;  ///< It comes from the arguments, so a GPU need not hold it.
  std::vector<InstructionId> order_;
  std::size_t position_ = 0;
};

class Sinker final : public Rewriter {
 public:
  Sinker(const Function& function, Builder& builder, const Placement& placement)
      : Rewriter(function, builder), placement_(placement) {}

 private:
  void rewrite(const Instruction& instruction) override {
    for (const InstructionId id : std::views::reverse(placement_.before[instruction.id])) {
      copy(source.instructions[id]);
    }
    if (!placement_.is_moved[instruction.id]) copy(instruction);
  }

  const Placement& placement_;
};

}  // namespace

bool sink_addresses(Module& module) {
  bool changed = false;
  for (Function& function : module.functions) {
    const Placement placement(function);
    if (placement.moves_anything) rewrite_function<Sinker>(function, placement);
    changed |= placement.moves_anything;
  }
  return changed;
}

}  // namespace kiln::passes
