// Emits the code around a kernel, in a form that reads like the shader that it becomes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "ir/builder.hpp"
#include "ir/module.hpp"

namespace kiln::webgl {

/// An unsigned i32 or a bool. Its operators emit instructions.
struct Word {
  ir::Builder* build;
  ir::Value value;

  Word with(ir::Op op, Word other) const { return {build, build->op(op, {value, other.value})}; }
  Word with(ir::Op op, std::uint32_t number) const { return with(op, {build, build->i32(number)}); }

  Word operator+(auto other) const { return with(ir::Op::add, other); }
  Word operator-(auto other) const { return with(ir::Op::sub, other); }
  Word operator*(auto other) const { return with(ir::Op::mul, other); }
  Word operator/(auto other) const { return with(ir::Op::udiv, other); }
  Word operator%(auto other) const { return with(ir::Op::urem, other); }
  Word operator&(auto other) const { return with(ir::Op::bit_and, other); }
  Word operator|(auto other) const { return with(ir::Op::bit_or, other); }
  Word operator~() const { return with(ir::Op::bit_xor, ~0U); }
  Word operator<(auto other) const { return with(ir::Op::ult, other); }
  Word operator<=(auto other) const { return with(ir::Op::ule, other); }
  Word equals(auto other) const { return with(ir::Op::eq, other); }
  Word differs_from(auto other) const { return with(ir::Op::ne, other); }

  /// For a bool.
  Word select(Word yes, Word no) const {
    return {build, build->select(value, yes.value, no.value)};
  }
};

/// Builds on a function of a module whose memory is words.
class FragmentBuilder {
 public:
  explicit FragmentBuilder(ir::Builder& builder) : build(builder) {}

  Word word(ir::Value value) const { return {&build, value}; }
  Word number(std::uint32_t value) const { return word(build.i32(value)); }
  Word parameter(std::size_t index) const { return word(build.function().parameters[index]); }
  Word pixel(unsigned axis) const { return word(build.position(ir::Op::pixel, axis)); }

  /// The word at that offset in the GatherDraw or ScatterDraw, or one of those that follow it.
  Word draw_parameter(std::size_t offset, unsigned index = 0) const;

  /// The pointer to a word of a local variable.
  ir::Value pointer(ir::VariableId variable, Word index) const;
  Word load(ir::VariableId variable, Word index) const;
  Word load(ir::VariableId variable) const { return load(variable, number(0)); }
  void store(ir::VariableId variable, Word index, Word value) const;
  void store(ir::VariableId variable, Word value) const { store(variable, number(0), value); }

  void if_then(Word condition, auto&& body) const { build.if_then(condition.value, body); }

  /// For an entry that takes its index as parameters. Those that are left out are zero.
  void call_kernel(ir::FunctionId kernel, ir::Values index) const {
    index.resize(3, build.i32(0));
    build.call(kernel, std::move(index), {});
  }

  ir::Builder& build;
};

/// Adds a local variable. Any function may name it, so it is one of the shader's globals.
ir::VariableId add_words(ir::Module& module, std::string name, std::uint32_t count = 1);

/// Adds a function of so many i32, whose body `fill(code)` emits. It need not end that.
ir::FunctionId add_function(ir::Module& module, std::string name, int parameters,
                            const ir::Types& results, auto&& fill) {
  ir::Function function;
  function.name = std::move(name);
  function.result_types = results;
  for (int count = 0; count < parameters; ++count) function.add_parameter(ir::Type::i32);
  ir::Builder build(function);
  fill(FragmentBuilder(build));
  if (!build.terminated()) build.ret();
  return module.functions.add(std::move(function));
}

/// Gives the entry a parameter for each of the three axes, in place of `launch_index`.
void take_index_as_parameters(ir::Module& module);

}  // namespace kiln::webgl
