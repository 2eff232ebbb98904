#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "ir/instruction.hpp"
#include "support/stack_map.hpp"

namespace kiln::ir {

/// A value of a type, as its bits. Those above the type's width are zero. The only constant pointer
/// is null.
struct Constant {
  Type type;
  std::uint64_t bits;

  std::int64_t as_signed() const;
  double as_double() const;
  static Constant of_float(Type type, double value);
  auto operator<=>(const Constant&) const = default;
  std::uint64_t hash() const { return bits * 31 + static_cast<std::uint64_t>(type); }
};

struct ValueInfo {
  Type type;
  bool is_constant = false;    ///< Constants are visible everywhere.
  InstructionId definition{};  ///< Of an instruction's result.
  std::uint64_t bits = 0;      ///< Of a constant.
};

/// Structured SSA: a tree of regions, with values passed through exits in place of phi nodes.
class Function {
 public:
  std::string name;
  Values parameters;
  Types result_types;
  bool noinline = false;
  bool is_builtin = false;  ///< Then it returns, whatever numbers it is given.
  Region body;              ///< Empty if this only declares a builtin.

  /// These may hold leftovers that the body no longer reaches.
  Arena<ValueInfo> values;
  Arena<Instruction> instructions;

  bool is_declaration() const { return body.empty(); }
  Value add_parameter(Type type);

  /// The one value of this function that stands for `constant`.
  Value intern(Constant constant);

  /// Makes room for as many constants as another function has.
  void expect_constants_of(const Function& other) { constants_.reserve(other.constants_.size()); }

  Type type(Value value) const { return values[value].type; }
  Types types(const Values& list) const;
  std::optional<Constant> constant(Value value) const {
    const ValueInfo& facts = values[value];
    return facts.is_constant ? std::optional(Constant{facts.type, facts.bits}) : std::nullopt;
  }

  /// The instruction that has `value` as a result, if there is one, and if it is an `op`.
  const Instruction* definition(Value value) const;
  const Instruction* definition(Value value, Op op) const;

  /// The type of each item that an access moves, and the bytes that it moves in all.
  Type accessed_type(const Instruction& access) const;
  std::uint32_t accessed_bytes(const Instruction& access) const;

  /// What a jump sets: the results of the construct that it exits, or its loop's parameters.
  ValueRange receivers(const Instruction& jump) const {
    const Instruction& target = instructions[jump.target()];
    return jump.op == Op::exit ? target.results : target.parameters();
  }

  /// Visits each instruction in `region`, a construct before its contents.
  void walk(const Region& region, auto&& visit) const {
    for (const InstructionId id : region) {
      const Instruction& instruction = instructions[id];
      visit(instruction);
      for (const Region& inner : instruction.regions) walk(inner, visit);
    }
  }
  void walk(auto&& visit) const { walk(body, visit); }

  /// The number of instructions in `region`, at any depth.
  std::size_t size(const Region& region) const;

  /// Whether the body has such an instruction, at any depth.
  bool contains(std::predicate<const Instruction&> auto matches) const {
    bool found = false;
    walk([&](const Instruction& instruction) { found = found || matches(instruction); });
    return found;
  }
  bool contains(Op op) const;

 private:
  StackMap<Constant, Value> constants_;
};

}  // namespace kiln::ir
