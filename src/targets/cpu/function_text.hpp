#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "support/code_writer.hpp"
#include "targets/cpu/spelling.hpp"

namespace kiln::cpu {

/// The instructions of one LLVM function, which are added to its last block.
class FunctionText {
 public:
  /// A basic block. Its phi nodes are printed last, when all the edges into it are known.
  struct Block {
    std::string label;
    ir::Values phis{};
    CodeWriter code{};
  };

  explicit FunctionText(const ir::Function& printed) : function(printed) {}

  template <class... Args>
  void line(fmt::format_string<Args...> pattern, Args&&... args) {
    CodeWriter& code = blocks.back().code;
    code.indented([&] { code.line(pattern, std::forward<Args>(args)...); });
  }

  /// Prints an instruction, and returns the name of its result.
  template <class... Args>
  std::string temporary(fmt::format_string<Args...> pattern, Args&&... args) {
    std::string name = format("%t{}", temporaries_++);
    line("{} = {}", name, format(pattern, std::forward<Args>(args)...));
    return name;
  }

  template <class... Args>
  void define(ir::Value result, fmt::format_string<Args...> pattern, Args&&... args) {
    line("{} = {}", spell(result), format(pattern, std::forward<Args>(args)...));
  }

  /// The name of room on the stack for a value of that type, which all who ask for it share.
  std::string stack_room(ir::Type type) {
    std::string name = format("%room.{}", ir::name(type));
    if (rooms_.insert(type).second) {
      allocations.indented([&] { allocations.line("{} = alloca {}", name, type_name(type)); });
    }
    return name;
  }

  std::string spell(ir::Value value) const {
    const auto constant = function.constant(value);
    return constant ? literal(*constant) : format("%v{}", value.index);
  }

  std::string type_of(ir::Value value) const { return type_name(function.type(value)); }
  unsigned width_of(ir::Value value) const { return bit_width(function.type(value)); }
  std::string typed(ir::Value value) const { return format("{} {}", type_of(value), spell(value)); }

  const ir::Function& function;
  std::vector<Block> blocks;
  CodeWriter allocations;  ///< To go before the first block's code.

 private:
  unsigned temporaries_ = 0;
  std::set<ir::Type> rooms_;
};

}  // namespace kiln::cpu
