// Runs the front end's steps on the text of an LLVM module. LLVM's optimiser does not run, so each
// step sees the instructions as a test wrote them. The target is x86-64, unless the text has a
// `target datalayout` of its own.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/common/arguments.hpp"
#include "ir/module.hpp"

namespace kiln::testing {

/// The kiln IR for the module's external functions and all that they refer to. It is valid, and has
/// been through no pass. Throws RuleError for what has no translation.
ir::Module translated(std::string_view llvm_text);

/// The same after `straighten_scope_exits`, with variables in registers.
ir::Module straightened_and_translated(std::string_view llvm_text);

/// The same after `merge_exclusive_calls`, for `@f`'s calls of `@callee`.
ir::Module merged_and_translated(std::string_view llvm_text);

/// Compares as `expect_rewrite` does, so layout and the names of values and labels do not matter.
void expect_translation(std::string_view llvm_text, std::string_view kiln_text);

/// Interprets the function `@f`. Each argument and result is the bits of one IR value.
std::vector<std::uint64_t> results_of(const ir::Module& module,
                                      const std::vector<std::uint64_t>& arguments);

/// Why `@kernel` is refused, by the rules or by the translator. The only builtin is `sinf`.
std::vector<std::string> refusals(std::string_view llvm_text,
                                  const frontend::Arguments& arguments = {});

/// The module after the rules have been enforced on `@kernel`, which may replace code with traps.
ir::Module checked_and_translated(std::string_view llvm_text);

}  // namespace kiln::testing
