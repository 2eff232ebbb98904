#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "ir/instruction.hpp"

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
};

struct ValueInfo {
  Type type;
  std::optional<std::uint64_t> bits{};  ///< Of a constant. Constants are visible everywhere.
  InstructionId definition{};           ///< Of an instruction's result.
};

/// Structured SSA: a tree of regions, with values passed through exits in place of phi nodes.
class Function {
 public:
  std::string name;
  Values parameters;
  Types result_types;
  bool noinline = false;
  Region body;  ///< Empty if this only declares a builtin.

  /// These may hold leftovers that the body no longer reaches.
  Arena<ValueInfo> values;
  Arena<Instruction> instructions;

  bool is_declaration() const { return body.empty(); }
  Value add_parameter(Type type);

  /// The one value of this function that stands for `constant`.
  Value intern(Constant constant);

  Type type(Value value) const { return values[value].type; }
  Types types(const Values& list) const;
  std::optional<Constant> constant(Value value) const;

  /// The instruction that has `value` as a result, if there is one, and if it is an `op`.
  const Instruction* definition(Value value) const;
  const Instruction* definition(Value value, Op op) const;

  /// The type of each item that an access moves, and the bytes that it moves in all.
  Type accessed_type(const Instruction& access) const;
  std::uint32_t accessed_bytes(const Instruction& access) const;

  /// Visits each instruction in `region`, a construct before its contents.
  void walk(const Region& region, auto&& visit) const {
    for (const InstructionId id : region) {
      visit(instructions[id]);
      for (const Region& inner : instructions[id].regions) walk(inner, visit);
    }
  }
  void walk(auto&& visit) const { walk(body, visit); }

  /// The number of instructions in `region`, at any depth.
  std::size_t size(const Region& region) const;
  bool contains(Op op) const;

 private:
  std::map<Constant, Value> constants_;
};

}  // namespace kiln::ir
