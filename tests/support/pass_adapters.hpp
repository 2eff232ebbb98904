// Turn passes into the functions of a module alone that ir_testing.hpp takes.
#pragma once

#include "passes/group_shape.hpp"
#include "passes/optimize/optimize.hpp"
#include "support/run_passes.hpp"

namespace kiln::testing {

auto with_arguments(auto pass, const auto&... arguments) {
  return [=](ir::Module& module) { pass(module, arguments...); };
}

auto cleaned_after(const auto& pass) {
  return [first = pass](ir::Module& module) {
    first(module);
    run_passes(passes::clean_up, module);
  };
}

/// For a launch of groups, which the text form cannot state.
auto in_groups_of(passes::GroupShape shape, auto pass) {
  return [=](ir::Module& module) {
    module.group_size = shape;
    pass(module);
  };
}

}  // namespace kiln::testing
