// What the printers of WGSL and GLSL add to C's, in common.
#pragma once

#include <string>

#include "targets/c_like/function_printer.hpp"

namespace kiln::shader {

/// Values are bool, u32 and f32, and memory is arrays of words.
class FunctionPrinter : public c_like::FunctionPrinter {
 public:
  using c_like::FunctionPrinter::FunctionPrinter;

 protected:
  using c_like::FunctionPrinter::spell;
  std::string spell(ir::Constant constant) const final;
  std::string struct_value(std::string_view type, std::string_view members) const final;

  /// Whether it is part of an access's pointer, and is printed with that access.
  static bool is_pointer(const ir::Instruction& instruction) {
    return instruction.op == ir::Op::address || instruction.op == ir::Op::word;
  }

  /// The index of the word that an access reaches.
  ir::Value word_index(const ir::Instruction& access) const;
  std::string index_text(ir::VariableId variable, ir::Value index) const;

  /// That word of `arguments`, an array of vectors of four.
  std::string argument_word(ir::VariableId arguments, ir::Value index) const;
};

}  // namespace kiln::shader
