#include "passes/analysis/known_bits.hpp"

#include <algorithm>
#include <bit>

#include "support/bits.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

KnownBits either(KnownBits a, KnownBits b) { return {a.zeros & b.zeros, a.ones & b.ones}; }
KnownBits multiple_of(std::uint32_t alignment) { return {std::max(alignment, 1U) - 1}; }
KnownBits at_most(std::uint64_t limit) { return {~low_bits(std::bit_width(limit))}; }

/// A bit of a sum is known if the operands' are, and the carry into it is the same in the smallest
/// sum and in the largest.
KnownBits sum(KnownBits a, KnownBits b, std::uint64_t carry) {
  const std::uint64_t smallest = a.ones + b.ones + carry;
  const std::uint64_t largest = a.largest() + b.largest() + carry;
  const std::uint64_t known = (a.zeros | a.ones) & (b.zeros | b.ones) & ~(smallest ^ largest);
  return {~smallest & known, smallest & known};
}

KnownBits product(KnownBits a, KnownBits b) {
  return {low_bits(a.trailing_zeros() + b.trailing_zeros()) |
          ~low_bits(std::bit_width(a.largest()) + std::bit_width(b.largest()))};
}

KnownBits sign_extended(KnownBits value, unsigned width) {
  const auto extend = [spare = 64 - width](std::uint64_t bits) {
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << spare) >> spare);
  };
  return {extend(value.zeros), extend(value.ones)};
}

KnownBits shifted(Op op, KnownBits value, KnownBits count, unsigned width) {
  if (!count.is_constant() || count.ones >= width) return {};
  const auto by = static_cast<unsigned>(count.ones);
  if (op == Op::shl) return {~(value.largest() << by), value.ones << by};
  const KnownBits moved{~(value.largest() >> by), value.ones >> by};
  return op == Op::lshr ? moved : sign_extended(moved, width - by);
}

KnownBits known_arithmetic(Op op, Type type, KnownBits a, KnownBits b) {
  switch (op) {
    case Op::add:
    case Op::offset: return sum(a, b, 0);
    case Op::sub: return sum(a, {b.ones, b.zeros}, 1);
    case Op::mul:
    case Op::umul_wide: return product(a, b);
    case Op::smul_wide: return product(sign_extended(a, 32), sign_extended(b, 32));
    case Op::umul_high: return at_most(std::min(a.largest(), b.largest()));
    case Op::udiv: return b.ones != 0 ? at_most(a.largest() / b.ones) : KnownBits{};
    case Op::urem: return b.ones != 0 ? at_most(std::min(a.largest(), b.largest())) : KnownBits{};
    case Op::smin:
    case Op::smax:
    case Op::umin:
    case Op::umax: return either(a, b);
    case Op::bit_and: return {a.zeros | b.zeros, a.ones & b.ones};
    case Op::bit_or: return {a.zeros & b.zeros, a.ones | b.ones};
    case Op::bit_xor:
      return {(a.zeros & b.zeros) | (a.ones & b.ones), (a.zeros & b.ones) | (a.ones & b.zeros)};
    case Op::shl:
    case Op::lshr:
    case Op::ashr: return shifted(op, a, b, bit_width(type));
    case Op::zext:
    case Op::low_word:
    case Op::bitcast: return a;
    case Op::sext: return sign_extended(a, 32);
    default: return {};
  }
}

KnownBits known_untrimmed(const Module& module, const Instruction& instruction, Type type,
                          std::span<const KnownBits> operands) {
  switch (instruction.op) {
    case Op::address: return multiple_of(module.variables[instruction.variable()].alignment);
    case Op::within: return multiple_of(instruction.attributes.alignment);
    case Op::to_space: return multiple_of(operands[0].alignment());
    case Op::select: return either(operands[1], operands[2]);
    case Op::load:
      return instruction.attributes.width != 0 ? at_most(low_bits(8 * instruction.attributes.width))
                                               : KnownBits{};
    case Op::count_ones:
    case Op::leading_zeros:
    case Op::trailing_zeros: return at_most(64);
    case Op::lane: return at_most(63);  // A ballot has a bit for each.
    case Op::thread_index:
      if (module.group_size) return at_most((*module.group_size)[instruction.axis()] - 1);
      [[fallthrough]];
    case Op::launch_index:
    case Op::group_index:
    case Op::group_size:
    case Op::group_count:
    case Op::barrier_count: return at_most(low_bits(bit_width(type) - 1));
    default:
      if (operands.empty()) return {};
      return known_arithmetic(instruction.op, type, operands.front(), operands.back());
  }
}

/// Assumes that a loop's parameters keep the trailing zeros of their first values, and sweeps the
/// function again each time that a `repeat` shows otherwise.
class Finder {
 public:
  Finder(const Module& module, const Function& function)
      : module_(module), function_(function), known_(function.values) {
    for (const Value value : function.values.handles()) {
      const std::optional<Constant> constant = function.constant(value);
      known_[value] = constant ? KnownBits::exactly(constant->bits) : unassigned;
    }
    for (const Value value : function.parameters) known_[value] = unknown(value);
  }

  Table<ValueInfo, KnownBits> run() {
    constexpr int hopeful_sweeps = 6;
    for (int sweep = 0; std::exchange(unsettled_, false); ++sweep) {
      is_hopeful_ = sweep < hopeful_sweeps;
      function_.walk([&](const Instruction& instruction) { visit(instruction); });
    }
    return std::move(known_);
  }

 private:
  /// Gives way to anything in `either`.
  static constexpr KnownBits unassigned{~std::uint64_t{0}, ~std::uint64_t{0}};

  KnownBits unknown(Value value) const { return KnownBits::unknown(function_.type(value)); }

  void visit(const Instruction& instruction) {
    operands_.clear();
    for (const Value operand : instruction.operands) {
      operands_.push_back(known_[operand] == unassigned ? unknown(operand) : known_[operand]);
    }
    if (instruction.op == Op::loop) {
      meet_parameters(instruction);
    } else if (instruction.op == Op::repeat) {
      unsettled_ |= meet_parameters(function_.instructions[instruction.target()]);
    } else if (instruction.op == Op::exit) {
      const Values& results = function_.instructions[instruction.target()].results;
      for (std::size_t index = 0; index < results.size(); ++index) {
        known_[results[index]] = either(known_[results[index]], operands_[index]);
      }
    } else if (!is_construct(instruction.op)) {
      for (const Value result : instruction.results) {
        known_[result] = known_result(module_, instruction, function_.type(result), operands_);
      }
    }
  }

  /// Returns whether anything was lost.
  bool meet_parameters(const Instruction& loop) {
    bool lost = false;
    for (std::size_t index = 0; index < loop.parameters().size(); ++index) {
      const Value parameter = loop.parameters()[index];
      KnownBits incoming = unknown(parameter);
      if (is_hopeful_) incoming.zeros |= low_bits(operands_[index].trailing_zeros());
      const KnownBits met = either(known_[parameter], incoming);
      lost |= std::exchange(known_[parameter], met) != met;
    }
    return lost;
  }

  const Module& module_;
  const Function& function_;
  Table<ValueInfo, KnownBits> known_;
  std::vector<KnownBits> operands_;
  bool unsettled_ = true;
  bool is_hopeful_ = true;
};

}  // namespace

KnownBits KnownBits::unknown(Type type) { return {~low_bits(bit_width(type))}; }

unsigned KnownBits::trailing_zeros() const { return std::countr_one(zeros); }

std::uint32_t KnownBits::alignment() const { return 1U << std::min(trailing_zeros(), 30U); }

KnownBits known_result(const Module& module, const Instruction& instruction, Type type,
                       std::span<const KnownBits> operands) {
  const KnownBits bits = known_untrimmed(module, instruction, type, operands);
  const std::uint64_t used = low_bits(bit_width(type));
  return {bits.zeros | ~used, bits.ones & used};
}

Table<ValueInfo, KnownBits> find_known_bits(const Module& module, const Function& function) {
  return Finder(module, function).run();
}

}  // namespace kiln::passes
