#include "passes/optimize/overfetch.hpp"

#include <gmock/gmock.h>

#include "passes/lower/memory/flat_addresses.hpp"
#include "passes/lower/memory/words.hpp"
#include "support/image_kernels.hpp"
#include "support/pass_adapters.hpp"

namespace kiln::passes {
namespace {

using namespace ir;
using namespace kiln::testing;
using ::testing::ElementsAre;

std::vector<std::uint32_t> sizes_of(const Module& module, Op op) {
  const Function& entry = module.functions[module.entry];
  std::vector<std::uint32_t> sizes;
  entry.walk([&](const Instruction& access) {
    const bool counts = access.op == op && (op == Op::store || access.attributes.read_only);
    if (counts && access.attributes.space != Space::arguments)
      sizes.push_back(entry.accessed_bytes(access));
  });
  return sizes;
}

Module overfetched(Module module) {
  run_passes(clean_up, module);
  const auto expected = run_over_extent(module, {}, over(50, 1));
  overfetch(module);
  EXPECT_EQ(run_over_extent(module, {}, over(50, 1)), expected);
  return module;
}

constexpr std::string_view point = R"(
    %p: f32 = load %from [align 4, read_only]
    %at_q: ptr = offset %from, i64 4
    %q: f32 = load %at_q [align 4, read_only]
    %at_r: ptr = offset %from, i64 8
    %r: f32 = load %at_r [align 4, read_only]
    %sum: f32 = mad %p, %q, %r
    store %to, %sum [align 4])";

TEST(Overfetch, LoadsThreeWordsAsFourIfTheyAreAligned) {
  EXPECT_THAT(sizes_of(overfetched(elementwise(16, point)), Op::load), ElementsAre(16));
  EXPECT_THAT(sizes_of(overfetched(elementwise(12, point)), Op::load), ElementsAre(4, 4, 4));
}

TEST(Overfetch, LoadsARunOfBytesAsWords) {
  const Module module = overfetched(elementwise(7, R"(
      %a: i32 = load %from [align 1, width 1, read_only]
      %at_b: ptr = offset %from, i64 2
      %b: i32 = load %at_b [align 1, width 2, read_only]
      %at_c: ptr = offset %from, i64 5
      %c: i32 = load %at_c [align 1, width 1, read_only]
      %ab: i32 = add %a, %b
      %abc: i32 = mul %ab, %c
      store %to, %abc [align 1])"));
  EXPECT_THAT(sizes_of(module, Op::load), ElementsAre(8));
}

Module in_vectors(std::string_view stores, std::uint32_t alignment_of_views = 16) {
  Module module = elementwise(16, std::string(R"(
      %a: i32, %b: i32, %c: i32, %d: i32 = load %from [align 16, read_only]
      store %to, %d, %c, %b, %a [align 16]
      )")
                                      .append(stores));
  run_passes(clean_up, module);
  lower_to_flat_addresses(module, header, false);
  for (KnownView& view : module.variables[module.find_variable(Space::arguments)].views) {
    view.alignment = alignment_of_views;
  }
  lower_to_words(module, /*keeps_vectors=*/true);
  return module;
}

TEST(Vectors, AreStoredOnlyWhole) {
  EXPECT_THAT(sizes_of(in_vectors(""), Op::store), ElementsAre(16));
  EXPECT_THAT(sizes_of(in_vectors("store %out, %a, %b [align 8]"), Op::store),
              ElementsAre(8, 8, 8));
  const Module mixed = in_vectors("store %out, %a [align 4]");
  EXPECT_THAT(sizes_of(mixed, Op::store), ElementsAre(4, 4, 4, 4, 4));
  EXPECT_THAT(sizes_of(mixed, Op::load), ElementsAre(16));
}

TEST(Vectors, AreNoWiderThanTheViewsAreAligned) {
  EXPECT_THAT(sizes_of(in_vectors("", 8), Op::load), ElementsAre(8, 8));
}

}  // namespace
}  // namespace kiln::passes
