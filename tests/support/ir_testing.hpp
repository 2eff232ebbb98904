// Tests a pass by the IR text before and after it. Both texts are parsed and printed again, so
// their layout and the names of their values and labels do not matter.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "ir/text.hpp"
#include "ir/validate.hpp"
#include "support/run_passes.hpp"

namespace kiln::testing {

/// The text of the module that `pass` makes of `before`. Throws if that module is not valid.
std::string text_after(const auto& pass, std::string_view before) {
  ir::Module module = ir::parse(before);
  run_passes(pass, module);
  ir::validate(module);
  return ir::print(module);
}

void expect_rewrite(const auto& pass, std::string_view before, std::string_view after) {
  EXPECT_EQ(text_after(pass, before), ir::print(ir::parse(after)));
}

void expect_unchanged(const auto& pass, std::string_view text) { expect_rewrite(pass, text, text); }

}  // namespace kiln::testing
