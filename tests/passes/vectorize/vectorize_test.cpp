// The vectoriser by the text before and after it, and by the choices that it makes.
#include "passes/vectorize/vectorize.hpp"

#include <gmock/gmock.h>

#include "passes/optimize/optimize.hpp"
#include "passes/vectorize/lower_vectors.hpp"
#include "support/format.hpp"
#include "support/ir_testing.hpp"

namespace kiln::passes {
namespace {

using namespace ir;
using testing::expect_rewrite;
using ::testing::HasSubstr;
using ::testing::Not;

void with_masks(Module& module) {
  testing::run_passes(vectorize, module,
                      VectorTarget{.lanes = 4, .has_masked_accesses = true, .ignores_cost = true});
}

void for_plain_pairs(Module& module) {
  lower_vectors(module, {.lanes = 2, .computes = [](Op op, Type, Type) { return op != Op::sqrt; }});
  testing::run_passes(clean_up, module);
}

TEST(Vectorize, KeepsUniformValuesAndBranchesScalar) {
  expect_rewrite(with_masks, R"(
      entry function @k(%p: ptr, %first: i32, %scale: ptr) {
        %n: i32 = lane
        %i: i32 = add %first, %n [no_signed_wrap]
        %wide: i64 = sext %i
        %bytes: i64 = shl %wide, i32 2
        %item: ptr = offset %p, %bytes
        %a: f32 = load %scale [align 4]
        %is_positive: bool = flt f32 0, %a
        if_else ^positive %is_positive {
          %x: f32 = load %item [align 4]
          %y: f32 = fmul %x, %a
          store %item, %y [align 4]
          exit ^positive
        } { exit ^positive }
        ret
      })",
                 R"(
      entry function @k(%0: ptr, %1: i32, %2: ptr) {
        %3: i64 = sext %1
        %4: i64 = shl %3, i32 2
        %5: ptr = offset %0, %4
        %6: f32 = load %2 [align 4]
        %7: bool = flt f32 0, %6
        if_else ^0 %7 {
          %8: f32x4 = load_lanes %5, boolx4 true [align 4]
          %9: f32x4 = broadcast %6
          %10: f32x4 = fmul %8, %9
          store_lanes %5, boolx4 true, %10 [align 4]
          exit ^0
        } {
          exit ^0
        }
        ret
      })");
}

TEST(Vectorize, RunsALoopUntilItsLastLaneLeaves) {
  expect_rewrite(with_masks, R"(
      entry function @k(%p: ptr) {
        %n: i32 = lane
        %start: f32 = signed_to_float %n
        %iterations: i32 = loop ^l %start, i32 0 (%x: f32, %count: i32) {
          %is_done: bool = flt f32 100, %x
          if_else ^done %is_done { exit ^l %count } { exit ^done }
          %next: f32 = mad %x, %x, f32 1
          %more: i32 = add %count, i32 1
          repeat ^l %next, %more
        }
        store %p, %iterations [align 4]
        ret
      })",
                 R"(
      entry function @k(%0: ptr) {
        %1: i32x4 = lane_numbers
        %2: f32x4 = signed_to_float %1
        %3: i32x4 = loop ^0 %2, i32 0, boolx4 true, i32x4 0 (%4: f32x4, %5: i32, %6: boolx4, %7: i32x4) {
          %8: boolx4 = flt f32x4 100, %4
          %9: boolx4 = bit_and %8, %6
          %10: i32x4 = broadcast %5
          %11: i32x4 = select %9, %10, %7
          %12: boolx4 = bit_xor %8, boolx4 true
          %13: boolx4 = bit_and %12, %6
          %14: i32 = mask_bits %13
          %15: bool = eq %14, i32 0
          if_else ^1 %15 {
            exit ^0 %11
          } {
            exit ^1
          }
          %16: f32x4 = mad %4, %4, f32x4 1
          %17: i32 = add %5, i32 1
          repeat ^0 %16, %17, %13, %11
        }
        %18: i32 = extract %3, i32 0
        store %0, %18 [align 4]
        ret
      })");
}

TEST(Vectorize, TestsAStrideThatIsOnlyLikely) {
  expect_rewrite(with_masks, R"(
      entry function @k(%p: ptr, %first: i32) {
        %n: i32 = lane
        %i: i32 = add %first, %n
        %wide: i64 = zext %i
        %item: ptr = offset %p, %wide
        store %item, i32 0 [align 1, width 1]
        ret
      })",
                 R"(
      entry function @k(%0: ptr, %1: i32) {
        %2: i32x4 = broadcast %1
        %3: i32x4 = lane_numbers
        %4: i32x4 = add %2, %3
        %5: i64x4 = zext %4
        %6: i64 = zext %1
        %7: i32 = add %1, i32 3
        %8: bool = ule %1, %7
        %9: ptrx4 = broadcast %0
        %10: ptrx4 = offset %9, %5
        %11: ptr = offset %0, %6
        if_else ^0 %8 {
          store_lanes %11, boolx4 true, i32x4 0 [align 1, width 1]
          exit ^0
        } {
          store_lanes %10, boolx4 true, i32x4 0 [align 1, width 1]
          exit ^0
        }
        ret
      })");
}

TEST(Vectorize, PassesAMaskToAFunction) {
  expect_rewrite(with_masks, R"(
      noinline function @put(%p: ptr, %value: i32) {
        store %p, %value [align 4]
        ret
      }
      entry function @k(%p: ptr) {
        %n: i32 = lane
        %wide: i64 = sext %n
        %bytes: i64 = shl %wide, i32 2
        %item: ptr = offset %p, %bytes
        %is_wanted: bool = ne %n, i32 2
        if_else ^wanted %is_wanted {
          call @put %item, i32 7
          exit ^wanted
        } { exit ^wanted }
        ret
      })",
                 R"(
      noinline function @put(%0: ptr, %1: i32, %2: boolx4) {
        %3: i32x4 = broadcast %1
        store_lanes %0, %2, %3 [align 4]
        ret
      }
      entry function @k(%0: ptr) {
        %1: i32x4 = lane_numbers
        %2: boolx4 = ne %1, i32x4 2
        block ^0 {
          %3: i32 = mask_bits %2
          %4: bool = eq %3, i32 0
          if_else ^1 %4 {
            exit ^0
          } {
            exit ^1
          }
          call @put %0, i32 7, %2
          exit ^0
        }
        ret
      })");
}

TEST(Vectorize, ExchangesBetweenLanes) {
  expect_rewrite(with_masks, R"(
      entry function @k(%p: ptr) {
        %n: i32 = lane
        %square: i32 = mul %n, %n
        %other: i32 = bit_xor %n, i32 1
        %got: i32 = read_lane %square, %other
        %is_more: bool = slt %square, %got
        %votes: i64 = ballot %is_more
        store %p, %votes [align 8]
        ret
      })",
                 R"(
      entry function @k(%0: ptr) {
        %1: i32x4 = lane_numbers
        %2: i32x4 = mul %1, %1
        %3: i32x4 = bit_xor %1, i32x4 1
        %4: i32x4 = permute %2, %3
        %5: boolx4 = slt %2, %4
        %6: i32 = mask_bits %5
        %7: i64 = zext %6
        store %0, %7 [align 8]
        ret
      })");
}

TEST(Vectorize, CountsWithOneAtomic) {
  expect_rewrite(with_masks, R"(
      entry function @k(%p: ptr) {
        %old: i32 = atomic add %p, i32 3 [align 4]
        ret
      })",
                 R"(
      entry function @k(%0: ptr) {
        %1: i32 = atomic add %0, i32 12 [align 4]
        ret
      })");
}

TEST(Vectorize, InterleavesLocalArrays) {
  expect_rewrite(with_masks, R"(
      variable @array local size 64 align 4
      entry function @k(%bytes: i64) {
        %n: i32 = lane
        %array: ptr = address @array
        %item: ptr = offset %array, %bytes
        store %item, %n [align 4]
        ret
      })",
                 R"(
      variable @array local size 256 align 16
      entry function @k(%0: i64) {
        %1: ptr = address @array
        %2: i64 = shl %0, i32 2
        %3: ptr = offset %1, %2
        %4: i32x4 = lane_numbers
        store_lanes %3, boolx4 true, %4 [align 4]
        ret
      })");
}

TEST(LowerVectors, NeverTouchesAnInactiveLanesItem) {
  expect_rewrite(for_plain_pairs, R"(
      entry function @k(%p: ptr, %mask: boolx2, %values: f32x2) {
        store_lanes %p, %mask, %values [align 4]
        ret
      })",
                 R"(
      entry function @k(%0: ptr, %1: boolx2, %2: f32x2) {
        %3: i32 = mask_bits %1
        block ^0 {
          %4: bool = eq %3, i32 3
          if_else ^1 %4 {
            store_lanes %0, boolx2 true, %2 [align 4]
            exit ^0
          } {
            exit ^1
          }
          %5: i32 = bit_and %3, i32 1
          %6: bool = ne %5, i32 0
          if_else ^2 %6 {
            %7: f32 = extract %2, i32 0
            store %0, %7 [align 4]
            exit ^2
          } {
            exit ^2
          }
          %8: i32 = bit_and %3, i32 2
          %9: bool = ne %8, i32 0
          if_else ^3 %9 {
            %10: ptr = offset %0, i64 4
            %11: f32 = extract %2, i32 1
            store %10, %11 [align 4]
            exit ^3
          } {
            exit ^3
          }
          exit ^0
        }
        ret
      })");
}

TEST(LowerVectors, ComputesWhatTheTargetLacksLaneByLane) {
  expect_rewrite(for_plain_pairs, R"(
      entry function @k(%x: f32x2) -> (f32x2) {
        %square: f32x2 = fmul %x, %x
        %root: f32x2 = sqrt %square
        ret %root
      })",
                 R"(
      entry function @k(%0: f32x2) -> (f32x2) {
        %1: f32x2 = fmul %0, %0
        %2: f32 = extract %1, i32 0
        %3: f32 = sqrt %2
        %4: f32x2 = insert f32x2 0, i32 0, %3
        %5: f32 = extract %1, i32 1
        %6: f32 = sqrt %5
        %7: f32x2 = insert %4, i32 1, %6
        ret %7
      })");
}

/// A kernel whose `body` has the buffer as %data, and its thread's index and word as %i and %item.
Module kernel(std::string_view body, std::optional<std::array<std::uint32_t, 3>> group = {}) {
  Module module = parse(format(R"(
      variable @arguments arguments size 8 align 8
      entry function @k() {{
        %arguments: ptr = address @arguments
        %data: ptr = load %arguments [align 8]
        %i: i32 = {} x
        %wide: i64 = sext %i
        %bytes: i64 = shl %wide, i32 2
        %item: ptr = offset %data, %bytes
        {}
        ret
      }})",
                               group ? "thread_index" : "launch_index", body));
  module.group_size = group;
  return module;
}

std::uint32_t lanes_for(Module module, bool ignores_cost = false) {
  return testing::run_passes(
      lower_to_vector_rows, module,
      VectorTarget{.lanes = 16, .has_masked_accesses = true, .ignores_cost = ignores_cost}, 8,
      CounterRules{});
}

constexpr const char* fill = "store %item, %i [align 4]";

TEST(VectorRows, AreUsedOnlyWhereTheyPay) {
  EXPECT_EQ(lanes_for(kernel(fill)), 16U);
  EXPECT_EQ(lanes_for(kernel("%old: i32 = atomic smax %item, %i [align 4]")), 1U);
}

TEST(VectorRows, AreNeverUsedForALoopThatMayWaitForALock) {
  EXPECT_EQ(lanes_for(kernel(R"(
      loop ^spin {
        %held: i32 = atomic exchange %data, i32 1 [align 4]
        %is_held: bool = ne %held, i32 0
        if_else ^held %is_held { repeat ^spin } { exit ^spin }
        unreachable
      }
      store %data, i32 0 [align 4, volatile])"),
                      true),
            1U);
}

TEST(VectorRows, AreNotUsedIfTheyWouldBeSlowToCompile) {
  std::string scatters;
  for (int count = 0; count < 100; ++count) scatters += "store %item, %i [align 1, width 1]\n";
  EXPECT_EQ(lanes_for(kernel(scatters), true), 1U);
}

TEST(VectorRows, FitShortRowsOfAGroup) {
  EXPECT_EQ(lanes_for(kernel(fill, {{8, 8, 1}}), true), 8U);
  EXPECT_EQ(lanes_for(kernel(fill, {{24, 1, 1}}), true), 16U);
  EXPECT_EQ(lanes_for(kernel("%n: i32 = lane\n store %item, %n [align 4]", {{8, 8, 1}}), true), 8U);
}

TEST(VectorRows, HoldAWholeWarpIfItsShufflesKeepInStep) {
  const auto lanes_with = [](std::string_view body, std::array<std::uint32_t, 3> group) {
    Module module = kernel(body, group);
    const VectorTarget target{
        .lanes = 8, .has_masked_accesses = true, .joins_registers = true, .ignores_cost = true};
    return testing::run_passes(lower_to_vector_rows, module, target, 8, CounterRules{});
  };
  const std::string shuffle =
      "%got: i32 = shuffle_up %i, i32 1, i32 32\n store %item, %got [align 4]";
  EXPECT_EQ(lanes_with(shuffle, {100, 1, 1}), 32U);
  EXPECT_EQ(lanes_with(shuffle, {32, 8, 1}), 32U);
  EXPECT_EQ(lanes_with(shuffle, {16, 16, 1}), 8U);
  EXPECT_EQ(lanes_with(fill, {32, 8, 1}), 8U);
  const std::string in_uneven_loop = format(R"(
      loop ^l %i (%left: i32) {{
        {}
        %next: i32 = add %left, i32 -32
        %more: bool = slt i32 0, %next
        if_else ^a %more {{ repeat ^l %next }} {{ exit ^l }}
        unreachable
      }}
      barrier)",
                                            shuffle);
  EXPECT_EQ(lanes_with(in_uneven_loop, {64, 1, 1}), 8U);
}

TEST(VectorRows, NeedNoTestOfAnIndexThatWrapsAsAddressesDo) {
  const auto text_with = [](std::uint32_t pointer_bytes) {
    Module module = kernel(R"(
        %first: i32 = load %data [align 4]
        %sum: i32 = add %first, %i
        %far: i64 = sext %sum
        %byte: ptr = offset %data, %far
        store %byte, %i [align 1, width 1])");
    module.pointer_bytes = pointer_bytes;
    testing::run_passes(lower_to_vector_rows, module,
                        VectorTarget{.lanes = 4, .has_masked_accesses = true}, 8, CounterRules{});
    return print(module);
  };
  EXPECT_THAT(text_with(8), HasSubstr("ptrx4"));
  EXPECT_THAT(text_with(4), Not(HasSubstr("ptrx4")));
}

}  // namespace
}  // namespace kiln::passes
