#pragma once

#include <cstdint>
#include <utility>

#include "ir/function.hpp"

namespace kiln::ir {

/// Appends instructions to a function, exactly as asked: folding is the simplifier's job.
class Builder {
 public:
  explicit Builder(Function& function) : function_(function), region_(&function.body) {}

  Function& function() const { return function_; }
  Type type(Value value) const { return function_.type(value); }

  /// The region being appended to, and whether it has its terminator.
  Region& region() const { return *region_; }
  bool terminated() const {
    return !region_->empty() && is_terminator(function_.instructions[region_->back()].op);
  }

  /// Gives `instruction` its results, and a construct its empty regions and its parameters.
  const Instruction& append(Instruction instruction, const Types& result_types = {});

  /// Lets `fill` append to one region of a construct.
  void in_region(const Instruction& construct, std::size_t index, auto&& fill) {
    Region* outer = std::exchange(region_, &function_.instructions[construct.id].regions[index]);
    fill();
    region_ = outer;
  }

  Value constant(Type type, std::uint64_t bits) { return function_.intern({type, bits}); }
  Value boolean(bool value) { return constant(Type::boolean, value ? 1 : 0); }
  Value i32(std::int64_t value) { return constant(Type::i32, static_cast<std::uint64_t>(value)); }
  Value i64(std::int64_t value) { return constant(Type::i64, static_cast<std::uint64_t>(value)); }
  Values zeros(const Types& types);

  /// An operation whose signature decides the type of its result.
  Value op(Op op, Values operands, Attributes attributes = {});
  Value convert(Op op, Type to, Value from);
  Value logical_not(Value condition) { return op(Op::bit_xor, {condition, boolean(true)}); }
  Value select(Value condition, Value yes, Value no) {
    return op(Op::select, {condition, yes, no});
  }

  /// `launch_index` or one of the operations that place a thread in its grid.
  Value position(Op op, unsigned axis, Type type = Type::i32);

  Value address(VariableId variable, Space space = Space::generic);
  Value offset(Value pointer, std::int64_t bytes);

  /// The alignment defaults to the size of the access.
  Value load(Type type, Value pointer, Attributes attributes = {});
  void store(Value pointer, Value value, Attributes attributes = {});

  Values call(FunctionId callee, Values arguments, const Types& result_types);

  void exit(const Instruction& construct, Values results = {});
  void repeat(const Instruction& loop, Values parameters);
  void ret(Values results = {});

  /// `body(block)` must end its region.
  Values block(const Types& result_types, auto&& body) {
    const Instruction& block = append({Op::block}, result_types);
    in_region(block, 0, [&] { body(block); });
    return block.results;
  }

  /// `body(loop)` must end its region.
  Values loop(Values initial, const Types& result_types, auto&& body) {
    const Instruction& loop = append({Op::loop, std::move(initial)}, result_types);
    in_region(loop, 0, [&] { body(loop); });
    return loop.results;
  }

  /// `body()` may end its region, or leave it open to carry on after the `if`.
  void if_then(Value condition, auto&& body) {
    const Instruction& branch = append({Op::if_else, {condition}});
    in_region(branch, 0, [&] {
      body();
      if (!terminated()) exit(branch);
    });
    in_region(branch, 1, [&] { exit(branch); });
  }

  /// Each arm returns the results, and leaves its region open.
  Values if_else(Value condition, const Types& result_types, auto&& then, auto&& otherwise) {
    const Instruction& branch = append({Op::if_else, {condition}}, result_types);
    in_region(branch, 0, [&] { exit(branch, then()); });
    in_region(branch, 1, [&] { exit(branch, otherwise()); });
    return branch.results;
  }

 private:
  Function& function_;
  Region* region_;
};

}  // namespace kiln::ir
