#include "passes/combine/rounds.hpp"

#include <gtest/gtest.h>

#include "ir/text.hpp"
#include "ir/validate.hpp"
#include "passes/analysis/uniform_work.hpp"
#include "passes/lower/grid/launch_index.hpp"
#include "passes/optimize/hoist_uniform_work.hpp"
#include "passes/optimize/optimize.hpp"
#include "support/image_kernels.hpp"
#include "support/random_kernel.hpp"
#include "support/run_passes.hpp"

namespace kiln::passes {
namespace {

using namespace ir;
using namespace kiln::testing;

TEST(TakeRounds, KeepsWhatRandomProgramsDoWithTheirUniformWorkHoisted) {
  constexpr GroupShape group{4, 1, 1};
  constexpr std::uint32_t kernels = 100;
  std::uint32_t hoisted = 0;
  for (std::uint32_t seed = first_seed(kernels); seed < first_seed(kernels) + kernels; ++seed) {
    const Module plain = random_kernel_with_uniform_work(seed);
    Module changed = plain;
    run_passes(optimize, changed);
    lower_launch_index_to_grid(changed, group, header);
    take_rounds(changed, 3);
    hoisted += hoist_uniform_work(changed) ? 1 : 0;
    validate(changed);
    ASSERT_TRUE(run_in_groups(changed, group, 3 * group[0], {}, over(29, 1)) ==
                run_over_extent(plain, {}, over(29, 1)))
        << print(plain) << "became\n"
        << print(changed);
  }
  EXPECT_GT(hoisted, kernels / 10);
}

/// Whether the entry's last construct is part of its UniformWork.
bool ends_with_uniform_construct(std::string_view construct) {
  const Module module = elementwise(4, "%c: bool = slt %width, %height\n" + std::string(construct));
  const Function& entry = module.functions[module.entry];
  return UniformWork(module, entry).has(entry.instructions[entry.body.end()[-2]]);
}

TEST(UniformWork, HasOnlyConstructsThatAreSafeAnywhere) {
  EXPECT_TRUE(ends_with_uniform_construct(R"(
      %r: i32 = if_else ^g %c { %q: i32 = sdiv %width, %pitch
                                exit ^g %q } { exit ^g %shift })"));
  for (const char* construct :
       {"%r: i32 = if_else ^g %c { exit ^g %x } { exit ^g %shift }",
        "if_else ^g %c { ret } { exit ^g }",
        "%r: i32 = if_else ^g %c { %q: i32 = load %in [align 4]\nexit ^g %q } { exit ^g %shift }",
        "loop ^l { if_else ^g %c { repeat ^l } { exit ^g }\nexit ^l }"}) {
    EXPECT_FALSE(ends_with_uniform_construct(construct)) << construct;
  }
}

}  // namespace
}  // namespace kiln::passes
