#include "passes/analysis/register_pressure.hpp"

#include <algorithm>

#include "passes/analysis/memory_location.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// Takes a value to be live from its definition to its last use in the text, and all through any
/// loop that uses it and does not define it.
class Lifetimes {
 public:
  Lifetimes(const Module& module, const Function& function)
      : module_(module),
        function_(function),
        spans_(function.values),
        ends_(function.instructions) {
    visit(function.body);
  }

  std::uint32_t most_live() const {
    std::vector<int> change(now_ + 1);
    for (const Value value : function_.values.handles()) {
      const Span& span = spans_[value];
      if (span.start == 0 || span.end < span.start) continue;
      const auto words = static_cast<int>(bit_width(function_.type(value)) / 32);
      change[span.start] += words;
      change[span.loop ? std::max(span.end, ends_[span.loop]) : span.end] -= words;
    }
    int live = 0;
    int most = 0;
    for (const int words : change) most = std::max(most, live += words);
    return static_cast<std::uint32_t>(most);
  }

 private:
  struct Span {
    std::size_t start = 0;  ///< Zero if it needs no register.
    std::size_t end = 0;
    std::size_t depth = 0;  ///< In loops.
    InstructionId loop{};   ///< The last that it must outlive.
  };

  void visit(const Region& region) {
    for (const InstructionId id : region) {
      const Instruction& instruction = function_.instructions[id];
      ++now_;
      bool is_free = instruction.op == Op::address || instruction.op == Op::offset ||
                     instruction.op == Op::bitcast || instruction.op == Op::within;
      for (const Value operand : instruction.operands) {
        is_free &= spans_[operand].start == 0;
        use(spans_[operand]);
      }
      if (instruction.op == Op::loop) loops_.push_back(id);
      define(instruction.parameters());
      for (const Region& inner : instruction.regions) visit(inner);
      if (instruction.op == Op::loop) loops_.pop_back();
      ends_[id] = now_;
      if (!is_free && !reads_fixed_place(module_, function_, instruction))
        define(instruction.results);
    }
  }

  void use(Span& span) const {
    span.end = now_;
    if (span.depth < loops_.size()) span.loop = loops_[span.depth];
  }

  void define(const Values& values) {
    for (const Value value : values) spans_[value] = {.start = now_, .depth = loops_.size()};
  }

  const Module& module_;
  const Function& function_;
  Table<ValueInfo, Span> spans_;
  Table<Instruction, std::size_t> ends_;
  std::vector<InstructionId> loops_;
  std::size_t now_ = 0;
};

}  // namespace

std::uint32_t register_pressure(const Module& module, const Function& function) {
  return Lifetimes(module, function).most_live();
}

}  // namespace kiln::passes
