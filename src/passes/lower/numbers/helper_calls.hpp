#pragma once

#include <span>
#include <string_view>

#include "ir/builder.hpp"
#include "passes/pass.hpp"

namespace kiln::passes {

/// A builtin that stands in for an operation. It takes and returns each float as its bits.
struct Helper {
  ir::Op op;
  ir::Type result;
  ir::Type operand;  ///< The first.
  std::string_view name;

  bool serves(const ir::Function& function, const ir::Instruction& instruction) const;
};

/// Replaces each operation that one of the helpers serves with a call, and declares the callee.
/// Returns whether there was any.
bool call_helpers(ir::Module& module, std::span<const Helper> helpers);
KILN_PASS(call_helpers, .undoes = {linked});

/// The same in some of the functions.
bool call_helpers_in(ir::Module& module, std::span<const ir::FunctionId> functions,
                     std::span<const Helper> helpers);
KILN_PASS(call_helpers_in, .undoes = {linked});

/// Emits a call of the builtin with that name, and declares it if the module does not yet.
ir::Values call_builtin(ir::Module& module, ir::Builder& build, std::string_view name,
                        const ir::Values& arguments, const ir::Types& result_types);

}  // namespace kiln::passes
