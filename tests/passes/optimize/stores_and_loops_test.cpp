// The passes that take stores away, and accesses out of loops.
#include "passes/optimize/forward_loads.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/promote_in_loops.hpp"
#include "passes/optimize/promote_locals.hpp"
#include "passes/optimize/remove_dead_stores.hpp"
#include "support/format.hpp"
#include "support/ir_testing.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

/// %a and %alias point into one buffer, and %b into another.
std::string kernel(std::string_view body) {
  return format(R"(
      variable @a buffer size 0 align 1
      variable @b buffer size 0 align 1
      noinline function @get(%p: ptr) -> (i32) {{
        %v: i32 = load %p [align 4]
        ret %v
      }}
      noinline function @set(%p: ptr) {{
        store %p, i32 7 [align 4]
        ret
      }}
      entry function @main(%c: bool, %x: i32, %y: i32, %p: ptr, %q: ptr) -> (i32) {{
        %a: ptr = within @a %p [align 4]
        %alias: ptr = within @a %q [align 4]
        %b: ptr = within @b %q [align 4]
        {}
      }})",
                body);
}

void expect_after(const auto& pass, std::string_view before, std::string_view after) {
  testing::expect_rewrite(testing::cleaned_after(pass), kernel(before),
                          testing::text_after(clean_up, kernel(after)));
}

void expect_kept(const auto& pass, std::string_view body) { expect_after(pass, body, body); }

TEST(ForwardLoads, DropsAStoreOfWhatIsThere) {
  expect_after(forward_loads, "%v: i32 = load %a [align 4]\nstore %a, %v [align 4]\nret %v",
               "%v: i32 = load %a [align 4]\nret %v");
  expect_kept(forward_loads, R"(%v: i32 = load %a [align 4]
                                store %alias, %x [align 4]
                                store %a, %v [align 4]
                                ret %v)");
}

TEST(ForwardLoads, LooksPastACallThatWritesElsewhere) {
  constexpr std::string_view text = "store %a, %x [align 4]\ncall @set {}\n{}";
  constexpr std::string_view reload = "%v: i32 = load %a [align 4]\nret %v";
  expect_after(forward_loads, format(text, "%b", reload), format(text, "%b", "ret %x"));
  expect_kept(forward_loads, format(text, "%alias", reload));
}

std::string overwritten_after(std::string_view middle) {
  return format("store %a, %x [align 2, width 2]\n{}\nstore %a, %y [align 4]\nret %x", middle);
}

TEST(RemoveDeadStores, LooksPastWhatCannotReadThem) {
  for (const char* middle : {"store %alias, %x [align 4]", "%v: i32 = call @get %b",
                             "if_else ^if %c { store %b, %x [align 4]\n exit ^if } { exit ^if }"}) {
    expect_after(remove_dead_stores, overwritten_after(middle),
                 format("{}\nstore %a, %y [align 4]\nret %x", middle));
  }
}

TEST(RemoveDeadStores, KeepsWhatMayBeSeen) {
  for (const char* middle :
       {"%v: i32 = load %alias [align 4]\nstore %b, %v [align 4]", "%v: i32 = call @get %alias",
        "fence [release]", "if_else ^if %c { ret %y } { exit ^if }"}) {
    expect_kept(remove_dead_stores, overwritten_after(middle));
  }
  expect_kept(remove_dead_stores,
              "store %a, %x [align 4]\nstore %a, %y [align 2, width 2]\nret %x");
}

void promote(ir::Module& module) {
  promote_in_loops(module);
  promote_locals(module);
}

/// `work` may use the counter %i.
std::string loop_with(std::string_view work) {
  return format(R"(
      loop ^l i32 0 (%i: i32) {{
        {}
        %next: i32 = add %i, i32 1
        %more: bool = slt %next, %y
        if_else ^again %more {{ repeat ^l %next }} {{ exit ^again }}
        exit ^l
      }}
      ret %x)",
                work);
}

constexpr std::string_view accumulation = R"(
    %old: i32 = load %a [align 4]
    %new: i32 = add %old, %i
    store %a, %new [align 4])";

TEST(PromoteInLoops, LoadsBeforeAndStoresAfter) {
  expect_after(promote, loop_with(accumulation), R"(
      %first: i32 = load %a [align 4]
      %last: i32 = loop ^l i32 0, %first (%i: i32, %old: i32) {
        %new: i32 = add %old, %i
        %next: i32 = add %i, i32 1
        %more: bool = slt %next, %y
        if_else ^again %more { repeat ^l %next, %new } { exit ^again }
        exit ^l %new
      }
      store %a, %last [align 4]
      ret %x)");
}

TEST(PromoteInLoops, LeavesAPlaceThatSomethingElseMayUse) {
  for (const char* other : {"%wide: i64 = sext %i\n%at: ptr = offset %alias, %wide\n"
                            "store %at, %x [align 1, width 1]",
                            "call @set %alias", "%v: i32 = call @get %alias", "fence [acquire]"}) {
    expect_kept(promote, loop_with(format("{}\n{}", accumulation, other)));
  }
}

TEST(PromoteInLoops, LeavesAPlaceThatMayNeverBeAccessed) {
  expect_kept(promote,
              loop_with(format("if_else ^if %c {{ {}\n exit ^if }} {{ exit ^if }}", accumulation)));
  expect_kept(promote,
              loop_with(format("if_else ^if %c {{ ret %y }} {{ exit ^if }}\n{}", accumulation)));
}

}  // namespace
}  // namespace kiln::passes
