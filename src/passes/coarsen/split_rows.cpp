#include "passes/coarsen/split_rows.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "passes/analysis/speculation.hpp"
#include "passes/lower/grid/launch_index.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

/// The index divided by a constant, in any of the forms that simplifying leaves.
struct Division {
  enum class Gives : std::uint8_t { quotient, remainder, all_but_remainder };

  Gives gives;
  std::int64_t divisor;
};

bool starts_with_index(const Function& entry, const Instruction& instruction) {
  if (instruction.operands.size() != 2 || !is_pure(instruction.op)) return false;
  const Instruction* index = entry.definition(instruction.operands[0], Op::launch_index);
  return index && index->axis() == 0 && entry.type(index->result()) == Type::i32;
}

std::optional<Division> as_division(const Function& entry, const Instruction& instruction) {
  using Gives = Division::Gives;
  if (!starts_with_index(entry, instruction)) return {};
  const std::optional<Constant> operand = entry.constant(instruction.operands[1]);
  if (!operand || operand->bits == 0) return {};
  const auto bits = static_cast<std::uint32_t>(operand->bits);
  constexpr std::uint32_t sign = 1U << 31;  // No index has it.
  switch (instruction.op) {
    case Op::udiv: return {{Gives::quotient, bits}};
    case Op::urem: return {{Gives::remainder, bits}};
    case Op::lshr:
    case Op::ashr:
      if (bits < 31) return {{Gives::quotient, std::int64_t{1} << bits}};
      return {};
    case Op::bit_and:
      if (std::has_single_bit(bits + 1)) return {{Gives::remainder, bits + 1}};
      if (const std::uint32_t lowest = 0 - (bits | sign); std::has_single_bit(lowest)) {
        return {{Gives::all_but_remainder, lowest}};
      }
      return {};
    default: return {};
  }
}

class RowSplitter final : public Rewriter {
 public:
  RowSplitter(const Function& entry, Builder& builder, std::int64_t length)
      : Rewriter(entry, builder),
        length_(length),
        x_(build.position(Op::launch_index, 0)),
        y_(build.position(Op::launch_index, 1)) {}

 private:
  void rewrite(const Instruction& instruction) override {
    if (instruction.op == Op::launch_index) {
      const Value index = instruction.axis() == 0 ? flat(y_) : build.i32(0);
      return bind(instruction.result(),
                  resized_index(build, index, source.type(instruction.result())));
    }
    const std::optional<Division> division = as_division(source, instruction);
    if (!division || division->divisor % length_ != 0) return void(copy(instruction));
    bind(instruction.result(), in_rows(*division));
  }

  Value in_rows(Division division) {
    const Value rows = build.i32(division.divisor / length_);
    if (division.gives == Division::Gives::remainder) return flat(build.op(Op::urem, {y_, rows}));
    const Value quotient = build.op(Op::udiv, {y_, rows});
    return division.gives == Division::Gives::quotient ? quotient
                                                       : times(quotient, division.divisor);
  }

  Value flat(Value row) {
    return build.op(Op::add, {x_, times(row, length_)}, {.no_signed_wrap = true});
  }
  Value times(Value value, std::int64_t factor) {
    return build.op(Op::mul, {value, build.i32(factor)}, {.no_signed_wrap = true});
  }

  std::int64_t length_;
  Value x_;
  Value y_;
};

}  // namespace

bool divides_index(const Module& module) {
  const Function& entry = module.functions[module.entry];
  return entry.contains([&](const Instruction& each) {
    return (is_integer_division(each.op) && starts_with_index(entry, each)) ||
           as_division(entry, each);
  });
}

std::vector<std::int64_t> row_lengths(const Module& module) {
  const Function& entry = module.functions[module.entry];
  std::vector<std::int64_t> lengths;
  entry.walk([&](const Instruction& instruction) {
    const std::optional<Division> division = as_division(entry, instruction);
    if (!division) return;
    const auto place = std::ranges::lower_bound(lengths, division->divisor);
    if (place == lengths.end() || *place != division->divisor)
      lengths.insert(place, division->divisor);
  });
  return lengths;
}

void split_rows(Module& module, std::int64_t length) {
  rewrite_function<RowSplitter>(module.functions[module.entry], length);
}

}  // namespace kiln::passes
