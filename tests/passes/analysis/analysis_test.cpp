#include <gtest/gtest.h>

#include "ir/text.hpp"
#include "ir/validate.hpp"
#include "passes/analysis/counted_loop.hpp"
#include "passes/analysis/known_bits.hpp"
#include "passes/analysis/pointer_roots.hpp"
#include "passes/analysis/split_pointer.hpp"
#include "passes/analysis/trip_count.hpp"
#include "support/format.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

/// An entry that has `body` and then returns the pointer %result.
class Kernel {
 public:
  explicit Kernel(std::string_view body)
      : module(parse(format(R"(
      variable @arguments arguments size 16 align 8 view 0 @in align 32
      variable @in buffer size 0 align 1
      variable @out buffer size 0 align 1
      variable @a local size 64 align 16
      variable @b local size 64 align 16
      variable @text constant size 1 align 1 bytes "00"
      variable @table constant size 8 align 8 bytes "0000000000000000" pointer 0 @text
      function @memcpy(%to: ptr, %from: ptr)
      function @identity(%bits: i64) -> (i64) {{ ret %bits }}
      entry function @main(%c: bool, %n: i64) -> (ptr) {{
        %arguments: ptr = address @arguments
        %a: ptr = address @a
        %b: ptr = address @b
        %loaded: ptr = load %arguments [align 8]
        %in: ptr = within @in %loaded [align 32]
        {}
        ret %result
      }})",
                            body))) {}

  const Function& entry() const { return module.functions[module.entry]; }
  Value result() const { return entry().instructions[entry().body.back()].operands[0]; }
  Space space() const { return PointerRoots(module).space_of(module.entry, result()); }
  std::uint32_t alignment() const { return find_known_bits(module, entry())[result()].alignment(); }

  std::string roots(PointerRoots::Makers makers = PointerRoots::Makers::any) const {
    return join(PointerRoots(module, makers).of(module.entry, result()), " ",
                [&](VariableId id) { return module.variables[id].name; });
  }

  Module module;
};

TEST(PointerRoots, AnOffsetKeepsItsPointersRoots) {
  const Kernel kernel("%i: i64 = load %arguments [align 8]\n%result: ptr = offset %in, %i");
  EXPECT_EQ(kernel.roots(), "in");
  EXPECT_EQ(kernel.space(), Space::buffer);
}

TEST(PointerRoots, UnexplainedArgumentsMayBeAnyBuffer) {
  EXPECT_EQ(Kernel("%result: ptr = load %arguments [align 8]").roots(), "in out");
}

TEST(PointerRoots, MixedSpacesAreGeneric) {
  const Kernel kernel("%result: ptr = select %c, %a, %in");
  EXPECT_EQ(kernel.roots(), "in a");
  EXPECT_EQ(kernel.space(), Space::generic);
}

TEST(PointerRoots, NullHasNone) {
  EXPECT_EQ(Kernel("%result: ptr = select %c, null, null").roots(), "");
}

TEST(PointerRoots, FollowsLoops) {
  EXPECT_EQ(Kernel(R"(%result: ptr = loop ^l %a, %b (%p: ptr, %q: ptr) {
                        if_else ^if %c { exit ^l %p } { repeat ^l %q, %p }
                        unreachable
                      })")
                .roots(),
            "a b");
}

TEST(PointerRoots, FollowsIntegersCallsAndMemory) {
  EXPECT_EQ(Kernel(R"(%bits: i64 = bitcast %in
                      %same: i64 = call @identity %bits
                      %rounded: i64 = bit_and %same, i64 -16
                      store %a, %rounded [align 8]
                      %carrier: f64 = load %a [align 8]
                      store %b, %carrier [align 8]
                      %result: ptr = load %b [align 8])")
                .roots(),
            "in");
}

TEST(PointerRoots, FollowsRelocations) {
  EXPECT_EQ(Kernel("%t: ptr = address @table\n%result: ptr = load %t [align 8]").roots(), "text");
}

TEST(PointerRoots, ADeclaredFunctionMayCopyBetweenItsPointers) {
  EXPECT_EQ(Kernel("store %a, %in [align 8]\ncall @memcpy %b, %a\n%result: ptr = load %b [align 8]")
                .roots(),
            "in a b");
}

TEST(PointerRoots, NumbersHoldNoPointersOfTheKernelsOwn) {
  const Kernel kernel(R"(%second: ptr = offset %arguments, i64 8
                         %argument: i64 = load %second [align 8]
                         %element: i64 = load %in [align 8]
                         store %a, %argument [align 8]
                         store %a, %element [align 8]
                         store %a, %b [align 8]
                         %result: ptr = load %a [align 8])");
  EXPECT_EQ(kernel.roots(), "in out b");
  EXPECT_EQ(kernel.roots(PointerRoots::Makers::this_kernel), "b");
}

TEST(PointerRoots, AKernelsOwnPointerMayBeFoundInAnyBuffer) {
  const Kernel kernel(R"(%out: ptr = within @out %loaded
                         store %out, %out [align 8]
                         %result: ptr = load %in [align 8])");
  EXPECT_EQ(kernel.roots(PointerRoots::Makers::this_kernel), "out");
}

TEST(PointerRoots, KnowsWhatIsWritten) {
  const Kernel kernel(
      "%result: ptr = within @out %loaded\n%old: i32 = atomic add %result, i32 1 [align 4]");
  const PointerRoots roots(kernel.module);
  EXPECT_FALSE(roots.is_written({1}));
  EXPECT_TRUE(roots.is_written({2}));
}

TEST(KnownBits, ProveAlignment) {
  EXPECT_EQ(Kernel("%result: ptr = offset %in, i64 64").alignment(), 32U);
  EXPECT_EQ(Kernel("%result: ptr = offset %in, %n").alignment(), 1U);
  EXPECT_EQ(Kernel("%i: i64 = mul %n, i64 24\n%result: ptr = offset %in, %i").alignment(), 8U);
  EXPECT_EQ(Kernel("%result: ptr = select %c, %in, %a").alignment(), 16U);
}

TEST(KnownBits, FollowAStrideAroundALoop) {
  EXPECT_EQ(Kernel(R"(%result: ptr = loop ^l %in (%p: ptr) {
                        %next: ptr = offset %p, i64 8
                        if_else ^if %c { exit ^l %p } { repeat ^l %next }
                        unreachable
                      })")
                .alignment(),
            8U);
}

TEST(SplitPointer, StopsAtTheFirstVaryingOffset) {
  const Kernel kernel(
      "%p: ptr = offset %a, %n\n%q: ptr = offset %p, i64 12\n%result: ptr = offset %q, i64 -16");
  const auto [base, offset] = split_pointer(kernel.entry(), kernel.result());
  EXPECT_EQ(offset, -4);
  EXPECT_FALSE(addressed_variable(kernel.entry(), base));
  EXPECT_EQ(evident_root(kernel.entry(), kernel.result()), VariableId{3});
}

/// Of a loop that walks @a, eight bytes at a time, until it has gone `length`. 0 if unknown.
std::size_t iterations_to_walk(std::string_view length) {
  const Kernel kernel(format(R"(%end: ptr = offset %a, {}
                                %result: ptr = loop ^l %a (%p: ptr) {{
                                  %next: ptr = offset %p, i64 8
                                  %done: bool = eq %next, %end
                                  if_else ^if %done {{ exit ^l %p }} {{ repeat ^l %next }}
                                  unreachable
                                }})",
                             length));
  const Instruction& loop = *kernel.entry().definition(kernel.result());
  return TripCounter(kernel.entry()).count(loop, {100, 1000}).value_or(TripCount{}).iterations;
}

TEST(TripCount, CountsAPointerThatWalksAnArray) {
  EXPECT_EQ(iterations_to_walk("i64 64"), 8U);
  EXPECT_EQ(iterations_to_walk("i64 60"), 0U);
  EXPECT_EQ(iterations_to_walk("%n"), 0U);
}

/// A counted loop, whose guard is written after the closing branch and then moved before it.
bool is_counted_with_late_guard(std::string_view guards_jump) {
  Module module = parse(format(R"(
    entry function @f(%n: i32, %c: bool) {{
      loop ^l i32 0 (%i: i32) {{
        %next: i32 = add %i, i32 1
        %more: bool = ult %next, %n
        if_else ^closing %more {{ repeat ^l %next }} {{ exit ^closing }}
        if_else ^guard %c {{ {} }} {{ exit ^guard }}
        exit ^l
      }}
      ret
    }})",
                               guards_jump));
  Function& function = module.functions[module.entry];
  Instruction& loop = function.instructions[function.body[0]];
  std::swap(loop.regions[0][2], loop.regions[0][3]);
  validate(module);
  return as_counted_loop(function, loop).has_value();
}

TEST(CountedLoop, HasNoEarlyExitWhateverTheOrderOfHandles) {
  EXPECT_TRUE(is_counted_with_late_guard("exit ^guard"));
  EXPECT_FALSE(is_counted_with_late_guard("exit ^l"));
  EXPECT_FALSE(is_counted_with_late_guard("repeat ^l %next"));
}

}  // namespace
}  // namespace kiln::passes
