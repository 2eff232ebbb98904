#include "passes/combine/combine_atomics.hpp"

#include <gtest/gtest.h>

#include <random>
#include <string>

#include "ir/text.hpp"
#include "ir/validate.hpp"
#include "passes/lower/grid/launch_index.hpp"
#include "passes/optimize/optimize.hpp"
#include "support/format.hpp"
#include "support/image_kernels.hpp"
#include "support/run_passes.hpp"

namespace kiln::passes {
namespace {

using namespace ir;
using namespace kiln::testing;

constexpr GroupShape group{8, 2, 1};

/// `%v` is the index's own word, `%bin` one of 16 words of `%out`, and `%second` its second word.
Module counting(std::string_view body) {
  return elementwise(4, format(R"(
      %v: i32 = load %from [align 4]
      %f: f32 = signed_to_float %x
      %low: i32 = bit_and %v, i32 60
      %far: i64 = zext %low
      %bin: ptr = offset %out, %far
      %second: ptr = offset %out, i64 4
      {})",
                               body));
}

std::vector<Counters> counters_of(const Module& module, std::optional<std::uint64_t> room) {
  return find_counters(module, {[&](std::uint32_t) { return room; }, adds_floats_once(module)});
}

/// How many each of the Counters has.
std::vector<std::uint32_t> counts_in(std::string_view body,
                                     std::optional<std::uint64_t> room = 64) {
  std::vector<std::uint32_t> counts;
  for (const Counters& each : counters_of(counting(body), room)) counts.push_back(each.count);
  return counts;
}

using Counts = std::vector<std::uint32_t>;

TEST(FindCounters, FindsFixedPlacesAndShortArrays) {
  EXPECT_EQ(counts_in("%a: i32 = atomic add %out, %v [align 4]"), Counts{1});
  EXPECT_EQ(counts_in("%a: i32 = atomic umax %bin, %v [align 4]"), Counts{16});
  EXPECT_EQ(counts_in("%a: i32 = atomic umax %bin, %v [align 4]", std::nullopt), Counts{});
  EXPECT_EQ(counts_in(R"(%a: i32 = atomic smin %out, %v [align 4]
                         %b: f32 = atomic fadd %second, %f [align 4])"),
            (Counts{1, 1}));
}

TEST(FindCounters, LeavesWhatAThreadCouldSee) {
  for (const char* body :
       {"%a: i32 = atomic add %out, %v [align 4]\nstore %from, %a [align 4]",
        "%a: i32 = atomic exchange %out, %v [align 4]",
        "%a: i32 = atomic add %out, %v [align 4, release]",
        "%a: i32 = atomic add %out, %v [align 4]\nfence [sequential]",
        "%a: i32 = atomic add %out, %v [align 4]\n%b: i32 = load %bin [align 4]",
        "%a: i32 = atomic add %out, %v [align 4]\n%b: i32 = atomic smax %out, %v [align 4]",
        "%a: f32 = atomic fadd %out, %f [align 4]\n%b: f32 = atomic fadd %bin, %f [align 4]"}) {
    EXPECT_EQ(counts_in(body), Counts{}) << body;
  }
}

/// Some updates with one operation, of which some are conditional and some follow a return.
Module random_counting(std::uint32_t seed) {
  std::minstd_rand random(seed + 1);
  const auto pick = [&](std::initializer_list<const char*> choices) {
    return choices.begin()[random() / 16 % choices.size()];
  };
  const char* op = pick({"add", "bit_and", "bit_or", "bit_xor", "smin", "smax", "umin", "umax"});
  std::string body;
  for (unsigned n = 0, count = 1 + seed % 4; n < count; ++n) {
    const std::string update =
        format("%r{}: i32 = atomic {} {}, {} [align 4]", n, op,
               pick({"%out", "%second", "%bin", "%bin"}), pick({"%v", "%x", "%width"}));
    body += format("%m{0}: i32 = bit_and %v, i32 {1}\n%c{0}: bool = eq %m{0}, i32 0\n", n,
                   1 << (8 + n));
    body += format("if_else ^g{0} %c{0} {{ {1}\n{2} }} {{ exit ^g{0} }}\n", n, update,
                   random() % 3 == 0 ? "ret" : format("exit ^g{}", n));
  }
  return counting(body);
}

void expect_same_sums(const Module& plain, std::uint32_t rounds, std::uint64_t room) {
  const Image image{77, 3, 0, 0};
  const LaunchHeader range = over(77, 3);
  const auto expected = run_over_extent(plain, image, range);

  Module in_groups = plain;
  const CounterRules rules{[&](std::uint32_t) { return room; }, adds_floats_once(plain)};
  lower_launch_index_to_grid(in_groups, group, header);
  const std::vector<Counters> counters = find_counters(in_groups, rules);
  ASSERT_FALSE(counters.empty());
  combine_atomics(in_groups, counters, {16 << 10, group, rounds});
  validate(in_groups);
  EXPECT_TRUE(run_in_groups(in_groups, group, rounds * group[0], image, range) == expected)
      << print(in_groups);

  Module alone = plain;
  combine_atomics(alone, find_counters(alone, rules), {16 << 10});
  validate(alone);
  EXPECT_TRUE(run_over_extent(alone, image, range) == expected) << print(alone);
}

// With less room than the kernel uses, some updates land outside the copy.
TEST(CombineAtomics, KeepsWhatRandomKernelsDo) {
  constexpr std::uint32_t kernels = 60;
  for (std::uint32_t seed = first_seed(kernels); seed < first_seed(kernels) + kernels; ++seed) {
    SCOPED_TRACE(seed);
    expect_same_sums(random_counting(seed), 1 + seed % 3, seed % 5 == 0 ? 24 : 64);
  }
}

TEST(CombineAtomics, TakesTheExtremesOfFloats) {
  expect_same_sums(counting("%a: f32 = atomic fmin %bin, %f [align 4]"), 2, 64);
  expect_same_sums(counting("%a: f32 = atomic fmax %out, %f [align 4]"), 1, 64);
}

}  // namespace
}  // namespace kiln::passes
