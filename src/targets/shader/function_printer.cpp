#include "targets/shader/function_printer.hpp"

#include "targets/shader/spelling.hpp"

namespace kiln::shader {

using namespace ir;

std::string FunctionPrinter::spell(Constant constant) const { return spell_constant(constant); }

std::string FunctionPrinter::struct_value(std::string_view type, std::string_view members) const {
  return format("{}({})", type, members);
}

Value FunctionPrinter::word_index(const Instruction& access) const {
  return function.definition(access.operands[0])->operands[1];
}

/// A constant index past the end is an error, even in code that never runs.
std::string FunctionPrinter::index_text(VariableId variable, Value index) const {
  const Variable& indexed = module.variables[variable];
  const auto constant = function.constant(index);
  const bool is_outside = constant && indexed.space != Space::buffer &&
                          constant->bits >= indexed.size / byte_size(Type::i32);
  return is_outside ? "0u" : text(index);
}

std::string FunctionPrinter::argument_word(VariableId arguments, Value index) const {
  const std::string word = index_text(arguments, index);
  const auto constant = function.constant(index);
  if (!constant || word != text(index)) {
    const std::uint64_t last = (module.variables[arguments].size - 1) / 16;
    return format("arguments[min({0} >> 2u, {1}u)][{0} & 3u]", word, last);
  }
  return format("arguments[{}].{}", constant->bits / 4, "xyzw"[constant->bits % 4]);
}

}  // namespace kiln::shader
