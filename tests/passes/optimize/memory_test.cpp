// The passes that remove, move and merge accesses.
#include "passes/optimize/delay_stores.hpp"
#include "passes/optimize/expose_offsets.hpp"
#include "passes/optimize/forward_loads.hpp"
#include "passes/optimize/hoist_invariants.hpp"
#include "passes/optimize/merge_accesses.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/promote_locals.hpp"
#include "passes/optimize/speculate_addresses.hpp"
#include "passes/optimize/widen_loads.hpp"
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
      variable @local local size 16 align 8
      entry function @main(%c: bool, %x: i32, %y: i32, %p: ptr, %q: ptr) -> (i32) {{
        %a: ptr = within @a %p [align 16]
        %alias: ptr = within @a %q [align 4]
        %b: ptr = within @b %q [align 16]
        %local: ptr = address @local
        {}
      }})",
                body);
}

/// Compares after a clean-up, so that the tests need not spell out dead code.
void expect_after(const auto& pass, std::string_view before, std::string_view after) {
  testing::expect_rewrite(testing::cleaned_after(pass), kernel(before),
                          testing::text_after(clean_up, kernel(after)));
}

void expect_kept(const auto& pass, std::string_view body) { expect_after(pass, body, body); }

TEST(PromoteLocals, CarriesValuesThroughLoops) {
  expect_after(promote_locals, R"(
      store %local, %x [align 4]
      loop ^l {
        %old: i32 = load %local [align 4]
        %new: i32 = add %old, %y
        store %local, %new [align 4]
        if_else ^if %c { exit ^l } { repeat ^l }
        unreachable
      }
      %r: i32 = load %local [align 4]
      ret %r)",
               R"(
      %r: i32 = loop ^l %x (%old: i32) {
        %new: i32 = add %old, %y
        if_else ^if %c { exit ^l %new } { repeat ^l %new }
        unreachable
      }
      ret %r)");
}

TEST(PromoteLocals, ReadsPartOfWhatWasStored) {
  expect_after(promote_locals, R"(
      store %local, i64 0x0807060504030201 [align 8]
      %at: ptr = offset %local, i64 3
      %r: i32 = load %at [align 1, width 2]
      ret %r)",
               "ret i32 0x0504");
}

TEST(PromoteLocals, LeavesWhatEscapesOrIsIndexedOrVolatile) {
  for (const char* use :
       {"store %a, %local [align 8]", "store %local, %y [align 4, volatile]",
        "%i: i64 = sext %y\n%at: ptr = offset %local, %i\nstore %at, %y [align 4]"}) {
    expect_kept(
        promote_locals,
        format("store %local, %x [align 4]\n{}\n%r: i32 = load %local [align 4]\nret %r", use));
  }
}

std::string reloads_after(std::string_view middle) {
  return format("store %a, %x [align 4]\n{}\n%r: i32 = load %a [align 4]\nret %r", middle);
}

TEST(ForwardLoads, LooksPastStoresThatCannotOverlap) {
  for (const char* middle :
       {"store %b, %y [align 4]", "%n: ptr = offset %a, i64 4\nstore %n, %y [align 4]",
        "if_else ^if %c {\nstore %b, %y [align 4]\nexit ^if } { exit ^if }"}) {
    expect_after(forward_loads, reloads_after(middle),
                 format("store %a, %x [align 4]\n{}\nret %x", middle));
  }
}

TEST(ForwardLoads, StopsAtWhatMayChangeTheValue) {
  for (const char* middle :
       {"store %alias, %y [align 4]", "%n: ptr = offset %a, i64 3\nstore %n, %y [align 1, width 1]",
        "%old: i32 = atomic read %b, %y [align 4, acquire]",
        "%v: i32 = load %b [align 4, volatile]",
        "if_else ^if %c {\nstore %a, %y [align 4]\nexit ^if } { exit ^if }"}) {
    expect_kept(forward_loads, reloads_after(middle));
  }
}

TEST(ForwardLoads, MindsAStoreLaterInALoop) {
  expect_kept(forward_loads, R"(
      store %a, %x [align 4]
      loop ^l {
        %r: i32 = load %a [align 4]
        if_else ^if %c { ret %r } { exit ^if }
        store %alias, %y [align 4]
        repeat ^l
      }
      unreachable)");
}

TEST(ForwardLoads, MarksBuffersThatAreNeverWritten) {
  expect_after(forward_loads, "store %a, %x [align 4]\n%r: i32 = load %b [align 4]\nret %r",
               "store %a, %x [align 4]\n%r: i32 = load %b [align 4, read_only]\nret %r");
}

TEST(HoistInvariants, MovesOnlyWhatIsSafeAndInvariant) {
  expect_after(hoist_invariants, R"(
      loop ^l %x (%i: i32) {
        %sure: i32 = load %b [align 4, read_only]
        %changing: i32 = load %a [align 4]
        if_else ^if %c { ret %changing } { exit ^if }
        %guarded: i32 = load %q [align 4, read_only]
        %step: i32 = mul %sure, %y
        %next: i32 = add %i, %step
        store %a, %next, %guarded [align 4]
        repeat ^l %next
      }
      unreachable)",
               R"(
      %sure: i32 = load %b [align 4, read_only]
      %step: i32 = mul %sure, %y
      loop ^l %x (%i: i32) {
        %changing: i32 = load %a [align 4]
        if_else ^if %c { ret %changing } { exit ^if }
        %guarded: i32 = load %q [align 4, read_only]
        %next: i32 = add %i, %step
        store %a, %next, %guarded [align 4]
        repeat ^l %next
      }
      unreachable)");
}

std::string stores_to_previous(std::string_view attributes) {
  return format(R"(
      %index: i32 = add %x, i32 -1 {}
      %wide: i64 = sext %index
      %bytes: i64 = shl %wide, i32 2
      %at: ptr = offset %a, %bytes
      store %at, %y [align 4]
      ret %y)",
                attributes);
}

TEST(ExposeOffsets, MovesAConstantOutOfAnIndex) {
  expect_after(expose_offsets, stores_to_previous("[no_signed_wrap]"), R"(
      %wide: i64 = sext %x
      %bytes: i64 = shl %wide, i32 2
      %base: ptr = offset %a, %bytes
      %at: ptr = offset %base, i64 -4
      store %at, %y [align 4]
      ret %y)");
}

TEST(ExposeOffsets, NeedsNoPromiseOfASmallIndex) {
  expect_after(expose_offsets, R"(
      %small: i32 = bit_and %x, i32 31
      %index: i32 = add %small, i32 3
      %bytes: i64 = sext %index
      %at: ptr = offset %a, %bytes
      store %at, %y [align 1]
      ret %y)",
               R"(
      %small: i32 = bit_and %x, i32 31
      %bytes: i64 = sext %small
      %base: ptr = offset %a, %bytes
      %at: ptr = offset %base, i64 3
      store %at, %y [align 1]
      ret %y)");
}

TEST(ExposeOffsets, LeavesAnIndexThatMayWrap) {
  expect_kept(expose_offsets, stores_to_previous(""));
}

TEST(ExposeOffsets, TakesSuchAnIndexApartWhereAddressesWrap) {
  expect_after(expose_wrapping_offsets, stores_to_previous(""), R"(
      %wide: i64 = sext %x
      %bytes: i64 = shl %wide, i32 2
      %base: ptr = offset %a, %bytes
      %at: ptr = offset %base, i64 -4
      store %at, %y [align 4]
      ret %y)");
}

void merge(ir::Module& module) { merge_accesses(module, 16); }

TEST(MergeAccesses, JoinsAlignedNeighboursInAnyOrder) {
  expect_after(merge, R"(
      %a1: ptr = offset %a, i64 4
      %b1: ptr = offset %b, i64 4
      %second: i32 = load %a1 [align 4]
      store %b, %second [align 4]
      %first: i32 = load %a [align 4]
      store %b1, %first [align 4]
      ret %x)",
               R"(
      %first: i32, %second: i32 = load %a [align 16]
      store %b, %second, %first [align 16]
      ret %x)");
}

TEST(MergeAccesses, PrefersFourItemsWithinTheLimit) {
  const std::string_view before = R"(
      %a1: ptr = offset %a, i64 4
      %a2: ptr = offset %a, i64 8
      %a3: ptr = offset %a, i64 12
      store %a, %x [align 4]
      store %a1, %y [align 4]
      store %a2, %x [align 4]
      store %a3, %x [align 4]
      ret %x)";
  expect_after(merge, before, "store %a, %x, %y, %x, %x [align 16]\nret %x");
  expect_after([](ir::Module& module) { merge_accesses(module, 8); }, before,
               "%a2: ptr = offset %a, i64 8\nstore %a, %x, %y [align 8]\nstore %a2, %x, %x [align "
               "8]\nret %x");
}

TEST(MergeAccesses, PacksNarrowStoresThatFillAWord) {
  const auto halves = [](const std::string& second_width) {
    return R"(
      %a1: ptr = offset %a, i64 2
      store %a1, %y [align 2, width )" +
           second_width + R"(]
      store %a, %x [align 16, width 2]
      ret %x)";
  };
  expect_after(merge, halves("2"), R"(
      %low: i32 = bit_and %x, i32 65535
      %cut: i32 = bit_and %y, i32 65535
      %high: i32 = shl %cut, i32 16
      %word: i32 = bit_or %low, %high
      store %a, %word [align 16]
      ret %x)");
  expect_kept(merge, halves("1"));
}

TEST(MergeAccesses, NeedsAlignmentAndAClearPath) {
  expect_kept(
      merge,
      "%n: ptr = offset %alias, i64 4\nstore %alias, %x [align 4]\nstore %n, %y [align 4]\nret %x");
  expect_kept(merge, R"(
      %a1: ptr = offset %a, i64 4
      store %a, %x [align 16]
      %r: i32 = load %alias [align 4]
      store %a1, %y [align 4]
      ret %r)");
}

TEST(DelayStores, PassesLoadsOfOtherBytes) {
  expect_after(delay_stores, R"(
      store %a, %x [align 4]
      %a1: ptr = offset %a, i64 4
      %first: i32 = load %a1 [align 4]
      store %a1, %first [align 4]
      %second: i32 = load %b [align 4]
      ret %second)",
               R"(
      %a1: ptr = offset %a, i64 4
      %first: i32 = load %a1 [align 4]
      %second: i32 = load %b [align 4]
      store %a, %x [align 4]
      store %a1, %first [align 4]
      ret %second)");
}

TEST(DelayStores, StopsAtWhatCouldSeeThem) {
  expect_kept(delay_stores, "store %a, %x [align 4]\n%r: i32 = load %alias [align 4]\nret %r");
  expect_kept(delay_stores, "store %a, %x [align 4]\nfence\n%r: i32 = load %b [align 4]\nret %r");
  expect_kept(delay_stores,
              "store %a, %x [align 4]\n%r: i32 = load %b [align 4, volatile]\nret %r");
  // The first may not pass the second, which must stay.
  expect_kept(delay_stores, R"(
      store %b, %x [align 4]
      store %a, %y [align 4]
      %r: i32 = load %alias [align 4]
      ret %r)");
}

TEST(SpeculateAddresses, MovesWhatLeadsToAnAddressAndNoAccess) {
  constexpr std::string_view address = "%wide: i64 = sext %x\n%place: ptr = offset %a, %wide";
  const auto guarded = [](std::string_view before, std::string_view inside) {
    return format(R"(
        %is_inside: bool = slt %x, %y
        {}
        if_else ^g %is_inside {{
          {}
          %sum: i32 = add %x, %y
          %index: i32 = load %place [align 4]
          %far: i64 = sext %index
          %target: ptr = offset %b, %far
          store %target, %sum [align 4]
          exit ^g
        }} {{ exit ^g }}
        ret %x)",
                  before, inside);
  };
  expect_after(speculate_addresses, guarded("", address), guarded(address, ""));
}

std::string two_bytes(std::string_view pointer, int second, std::string_view promise) {
  return format(R"(
      %one: i32 = load {0} [align 1, width 1{2}]
      %next: ptr = offset {0}, i64 {1}
      %two: i32 = load %next [align 1, width 1{2}]
      %r: i32 = add %one, %two
      ret %r)",
                pointer, second, promise);
}

TEST(WidenLoads, SharesAWord) {
  expect_after(widen_loads, two_bytes("%a", 2, ", read_only"), R"(
      %word: i32 = load %a [align 4, read_only]
      %one: i32 = bit_and %word, i32 255
      %high: i32 = lshr %word, i32 16
      %two: i32 = bit_and %high, i32 255
      %r: i32 = add %one, %two
      ret %r)");
}

TEST(WidenLoads, LeavesLoneBytesAndThoseBesideAnothersStores) {
  expect_kept(widen_loads, two_bytes("%a", 4, ", read_only"));
  expect_kept(widen_loads, two_bytes("%a", 2, ""));
  expect_kept(widen_loads, two_bytes("%p", 2, ", read_only"));
}

}  // namespace
}  // namespace kiln::passes
