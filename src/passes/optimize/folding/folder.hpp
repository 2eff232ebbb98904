#pragma once

#include <array>
#include <optional>
#include <vector>

#include "ir/builder.hpp"
#include "ir/module.hpp"
#include "passes/analysis/known_bits.hpp"
#include "support/stack_map.hpp"

namespace kiln::passes {

/// An instruction with one result that depends on nothing but its operands.
struct Expression {
  ir::Op op;
  ir::Type type;
  std::array<ir::Value, 3> operands{};
  std::uint32_t immediate = 0;
  ir::Attributes attributes{};

  bool operator==(const Expression&) const = default;
  std::uint64_t hash() const;
};

/// Gives the simplest value that it can for an expression: a constant, a value that exists already,
/// or the result of the instructions that it appends to a builder.
class Folder {
 public:
  Folder(const ir::Module& module, ir::Builder& builder) : build(builder), module_(module) {}

  ir::Value fold(Expression expression);

  /// For an operation whose result has the type of `a`.
  ir::Value fold(ir::Op op, ir::Value a, ir::Value b = {}, ir::Attributes attributes = {}) {
    return fold({op, build.type(a), {a, b}, 0, attributes});
  }
  ir::Value convert(ir::Op op, ir::Type to, ir::Value from) { return fold({op, to, {from}}); }
  ir::Value select(ir::Value condition, ir::Value yes, ir::Value no) {
    return fold({ir::Op::select, build.type(yes), {condition, yes, no}});
  }

  bool has_short_pointers() const { return module_.pointer_bytes == 4; }

  KnownBits known(ir::Value value) const;
  /// Learns what it can from an instruction that someone else has appended.
  void observe(const ir::Instruction& instruction);

  /// Values stop being visible at the end of their region, and must not be shared after it.
  std::size_t open_scope() const { return available_.size(); }
  void close_scope(std::size_t scope) { available_.keep_first(scope); }

  ir::Builder& build;

 private:
  ir::Value evaluate(const Expression& expression);
  ir::Value emit(const Expression& expression);
  void learn(ir::Value value, KnownBits bits);

  const ir::Module& module_;
  StackMap<Expression, ir::Value> available_;
  std::vector<std::optional<KnownBits>> known_;
};

}  // namespace kiln::passes
