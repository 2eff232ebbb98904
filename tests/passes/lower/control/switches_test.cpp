#include "ir/interpret.hpp"
#include "passes/lower/control/switch_searches.hpp"
#include "passes/lower/control/switch_trees.hpp"
#include "support/format.hpp"
#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using testing::expect_rewrite;
using testing::expect_unchanged;

TEST(SearchSwitches, JumpsToTheEndOfABlockForEachRegion) {
  expect_rewrite(search_switches, R"(
    function @f(%n: i32) -> (i32) {
      %r: i32 = switch_on ^s %n [case 9 0, case 2 1, case 5 0] {
        exit ^s i32 10
      } {
        exit ^s i32 20
      } {
        exit ^s i32 30
      }
      ret %r
    })",
                 R"(
    function @f(%n: i32) -> (i32) {
      %r: i32 = block ^s {
        block ^default {
          block ^second {
            block ^first {
              %is_2: bool = eq %n, i32 2
              if_else ^2 %is_2 { exit ^second } { exit ^2 }
              %is_5: bool = eq %n, i32 5
              if_else ^5 %is_5 { exit ^first } { exit ^5 }
              %is_9: bool = eq %n, i32 9
              if_else ^9 %is_9 { exit ^first } { exit ^9 }
              exit ^default
            }
            exit ^s i32 10
          }
          exit ^s i32 20
        }
        exit ^s i32 30
      }
      ret %r
    })");
}

TEST(SearchSwitches, TakesOneWithNoCases) {
  expect_rewrite(search_switches, R"(
    function @f(%n: i32) {
      switch_on ^s %n { exit ^s }
      ret
    })",
                 R"(
    function @f(%n: i32) {
      block ^s {
        block ^default { exit ^default }
        exit ^s
      }
      ret
    })");
}

TEST(SplitLongSwitches, SearchesAmongTheRegions) {
  expect_rewrite([](ir::Module& module) { split_long_switches(module.functions[module.entry], 2); },
                 R"(
    entry function @f(%n: i32) -> (i32) {
      switch_on ^s %n [case 2 0, case 5 1] { ret i32 10 } { ret i32 20 } { ret i32 30 }
      unreachable
    })",
                 R"(
    entry function @f(%n: i32) -> (i32) {
      block ^s {
        block ^search {
          %is_low: bool = ult %n, i32 5
          if_else ^half %is_low {
            %is_2: bool = eq %n, i32 2
            if_else ^2 %is_2 { ret i32 10 } { exit ^2 }
            exit ^half
          } {
            %is_5: bool = eq %n, i32 5
            if_else ^5 %is_5 { ret i32 20 } { exit ^5 }
            exit ^half
          }
          exit ^search
        }
        ret i32 30
      }
      unreachable
    })");
}

/// Scattered over all of i32, in no order.
std::uint32_t value_of_case(std::uint32_t index) { return index * 0x9E37'79B9; }

/// Returns the number of the region that runs. Each but the last has two cases.
std::string switch_of(std::uint32_t regions) {
  std::string cases;
  std::string bodies;
  for (std::uint32_t index = 0; index < 2 * (regions - 1); ++index) {
    cases += format("{}case {} {}", index == 0 ? "" : ", ", value_of_case(index), index / 2);
  }
  for (std::uint32_t region = 0; region < regions; ++region) {
    bodies += format(" {{ exit ^s i32 {} }}", region);
  }
  return format(
      "entry function @f(%n: i32) -> (i32) {{ %r: i32 = switch_on ^s %n [{}]{}\n ret %r }}", cases,
      bodies);
}

TEST(SplitHugeSwitches, StartsAbove256Regions) {
  expect_unchanged(split_huge_switches, switch_of(256));
  const auto split = [](ir::Module& module) {
    split_long_switches(module.functions[module.entry], 2);
  };
  expect_rewrite(split_huge_switches, switch_of(257), testing::text_after(split, switch_of(257)));
}

TEST(LowerSwitches, FindsEveryCaseAndNoOtherValue) {
  for (const std::uint32_t regions : {2U, 3U, 4U, 7U, 40U, 257U}) {
    ir::Module module = ir::parse(switch_of(regions));
    testing::run_passes(lower_switches, module);
    EXPECT_FALSE(module.functions[module.entry].contains(ir::Op::switch_on));
    ir::Interpreter interpreter(module);
    const auto region_for = [&](std::uint32_t value) {
      return interpreter.call(module.entry, {{ir::Type::i32, value}})[0].bits;
    };
    for (std::uint32_t index = 0; index < 2 * (regions - 1); ++index) {
      ASSERT_EQ(region_for(value_of_case(index)), index / 2) << regions;
      ASSERT_EQ(region_for(value_of_case(index) - 1), regions - 1) << regions;
    }
  }
}

}  // namespace
}  // namespace kiln::passes
