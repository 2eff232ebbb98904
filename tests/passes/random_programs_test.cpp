#include <gtest/gtest.h>

#include <functional>

#include "ir/binary.hpp"
#include "ir/text.hpp"
#include "ir/validate.hpp"
#include "passes/analysis/jump_forms.hpp"
#include "passes/lower/control/far_jumps.hpp"
#include "passes/lower/control/switch_searches.hpp"
#include "passes/lower/numbers/divisions.hpp"
#include "passes/lower/numbers/reciprocals.hpp"
#include "passes/lower/numbers/short_divisions.hpp"
#include "passes/lower/numbers/wide_integers.hpp"
#include "passes/optimize/expose_offsets.hpp"
#include "passes/optimize/forward_loads.hpp"
#include "passes/optimize/hoist_invariants.hpp"
#include "passes/optimize/inline_calls.hpp"
#include "passes/optimize/merge_accesses.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/overlap_iterations.hpp"
#include "passes/optimize/promote_in_loops.hpp"
#include "passes/optimize/promote_locals.hpp"
#include "passes/optimize/remove_dead_code.hpp"
#include "passes/optimize/remove_dead_stores.hpp"
#include "passes/optimize/simplify.hpp"
#include "passes/optimize/sink_addresses.hpp"
#include "passes/optimize/speculate_addresses.hpp"
#include "passes/optimize/unroll_loops.hpp"
#include "passes/optimize/unroll_partially.hpp"
#include "passes/workarounds/bypasses.hpp"
#include "passes/workarounds/final_repeats.hpp"
#include "support/random_ir.hpp"
#include "support/run_passes.hpp"

namespace kiln::passes {
namespace {

/// `--gtest_shuffle` moves on to other programs, with `--gtest_repeat` for a long search.
void expect_meaning_kept(const std::function<void(ir::Module&)>& pass,
                         std::uint32_t programs = 150) {
  const std::uint32_t first =
      GTEST_FLAG_GET(shuffle) ? ::testing::UnitTest::GetInstance()->random_seed() * programs : 0;
  for (std::uint32_t seed = first; seed < first + programs; ++seed) {
    SCOPED_TRACE(seed);
    const ir::Module before = testing::random_module(seed);
    ir::Module after = before;
    pass(after);
    ir::validate(after);
    ASSERT_EQ(testing::observe(after), testing::observe(before)) << ir::print(before) << "became\n"
                                                                 << ir::print(after);
  }
}

TEST(RandomPrograms, Simplify) { expect_meaning_kept(simplify); }
TEST(RandomPrograms, RemoveDeadCode) { expect_meaning_kept(remove_dead_code); }
TEST(RandomPrograms, InlineCalls) { expect_meaning_kept(inline_calls); }
TEST(RandomPrograms, UnrollLoops) { expect_meaning_kept(unroll_loops); }
TEST(RandomPrograms, UnrollPartially) { expect_meaning_kept(unroll_partially); }
TEST(RandomPrograms, PromoteLocals) { expect_meaning_kept(promote_locals); }
TEST(RandomPrograms, ForwardLoads) { expect_meaning_kept(forward_loads); }
TEST(RandomPrograms, RemoveDeadStores) { expect_meaning_kept(remove_dead_stores); }
TEST(RandomPrograms, PromoteInLoops) {
  int changed = 0;
  expect_meaning_kept([&](ir::Module& module) {
    testing::run_passes(clean_up, module);
    hoist_invariants(module);
    changed += promote_in_loops(module);
  });
  EXPECT_GT(changed, 10);
}
TEST(RandomPrograms, HoistInvariants) { expect_meaning_kept(hoist_invariants); }
TEST(RandomPrograms, AddBypasses) {
  expect_meaning_kept([](ir::Module& module) { add_bypasses(module, /*most_forks=*/2); });
}

TEST(RandomPrograms, ExposeOffsets) { expect_meaning_kept(expose_offsets); }
TEST(RandomPrograms, SpeculateAddresses) { expect_meaning_kept(speculate_addresses); }
TEST(RandomPrograms, OverlapIterations) {
  for (const std::uint32_t words_in_flight : {0, 128}) {
    expect_meaning_kept([&](ir::Module& module) { overlap_iterations(module, words_in_flight); });
  }
}
TEST(RandomPrograms, SinkAddresses) {
  int changed = 0;
  expect_meaning_kept([&](ir::Module& module) { changed += sink_addresses(module); });
  EXPECT_GT(changed, 10);
}
TEST(RandomPrograms, TryShortDivisions) { expect_meaning_kept(try_short_divisions); }
TEST(RandomPrograms, MultiplyForConstantDivisors) {
  int changed = 0;
  expect_meaning_kept([&](ir::Module& module) {
    testing::run_passes(optimize, module);
    changed += multiply_for_constant_divisors(module, 32);
  });
  EXPECT_GT(changed, 10);
}

TEST(RandomPrograms, MergeAccesses) {
  expect_meaning_kept([](ir::Module& module) { merge_accesses(module, 16); });
}

TEST(RandomPrograms, LowerWideIntegers) {
  expect_meaning_kept([](ir::Module& module) {
    narrow_divisions(module);
    lower_wide_integers(module, /*has_high_product=*/false);
    testing::run_passes(clean_up, module);
  });
}

TEST(RandomPrograms, WholePipeline) {
  const auto pipeline = [](ir::Module& module) {
    testing::run_passes(optimize, module);
    merge_accesses(module, 16);
    testing::run_passes(optimize, module);  // Again, so that every pass meets merged accesses.
  };
  expect_meaning_kept(pipeline, 400);
}

TEST(RandomPrograms, TextAndBinaryForms) {
  expect_meaning_kept(
      [](ir::Module& module) { module = ir::decode(ir::encode(ir::parse(ir::print(module)))); });
}

TEST(RandomPrograms, LowerSwitches) {
  expect_meaning_kept([](ir::Module& module) { testing::run_passes(lower_switches, module); });
}

TEST(RandomPrograms, GuardDivisions) {
  expect_meaning_kept([](ir::Module& module) { guard_divisions(module, true); });
}

void lower_jumps_and_expect_none_far(ir::Module& module) {
  testing::run_passes(lower_far_jumps, module);
  for (const ir::Function& function : module.functions) {
    const JumpForms forms(function);
    const auto is_far = [&](const ir::Instruction& each) {
      return is_jump(each.op) && forms.form(each) == JumpForm::far;
    };
    EXPECT_FALSE(function.contains(is_far)) << ir::print(module);
  }
}

TEST(RandomPrograms, LowerFarJumps) { expect_meaning_kept(lower_jumps_and_expect_none_far); }

// Optimising leaves `unreachable` after constructs, which gives jumps other forms.
TEST(RandomPrograms, LowerFarJumpsOfOptimizedCode) {
  expect_meaning_kept([](ir::Module& module) {
    testing::run_passes(optimize, module);
    end_loops_with_repeats(module);
    lower_jumps_and_expect_none_far(module);
  });
}

}  // namespace
}  // namespace kiln::passes
