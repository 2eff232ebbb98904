#include <gmock/gmock.h>

#include <string>

#include "frontend/llvm_testing.hpp"
#include "support/format.hpp"

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;

/// Halves its argument until that is odd or zero, in a loop that it leaves as Clang's `break` does.
ir::Module halving(std::string_view end_of_scope) {
  return straightened_and_translated(format(R"(
      define i32 @f(i32 %start) {{
      entry:
        %n = alloca i32
        %local = alloca i32
        %destination = alloca i32
        store i32 %start, ptr %n
        br label %body
      body:
        %old = load i32, ptr %n
        %is_odd = trunc i32 %old to i1
        %is_zero = icmp eq i32 %old, 0
        %ends = or i1 %is_odd, %is_zero
        br i1 %ends, label %breaks, label %halves
      breaks:
        store i32 3, ptr %destination
        br label %cleanup
      halves:
        %half = lshr i32 %old, 1
        store i32 %half, ptr %n
        store i32 0, ptr %destination
        br label %cleanup
      cleanup:
        {}
        %where = load i32, ptr %destination
        switch i32 %where, label %body [ i32 3, label %end
                                         i32 4, label %entry_again ]
      entry_again:
        ret i32 -1
      end:
        %result = load i32, ptr %n
        ret i32 %result
      }})",
                                            end_of_scope));
}

bool has_switch(const ir::Module& module) {
  return module.functions[module.find_function("f")].contains(ir::Op::switch_on);
}

constexpr std::string_view lifetime_end = "call void @llvm.lifetime.end.p0(ptr %local)";

TEST(ScopeExits, GoStraightToTheirTargets) {
  const ir::Module module = halving(lifetime_end);
  EXPECT_FALSE(has_switch(module));
  EXPECT_THAT(results_of(module, {40}), ElementsAre(5));
}

TEST(ScopeExits, StillPassWhatAScopeDestroys) {
  const ir::Module module = halving(std::string(lifetime_end) + R"(
        %before = load i32, ptr %n
        %after = add i32 %before, 2
        store i32 %after, ptr %n)");
  EXPECT_THAT(results_of(module, {6}), ElementsAre(7));
}

TEST(ScopeExits, AreNotTheUsersOwnSwitches) { EXPECT_TRUE(has_switch(halving(""))); }

}  // namespace
}  // namespace kiln::testing
