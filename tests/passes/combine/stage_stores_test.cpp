#include "passes/combine/stage_stores.hpp"

#include <gtest/gtest.h>

#include <random>
#include <string>

#include "ir/text.hpp"
#include "ir/validate.hpp"
#include "passes/lower/grid/launch_index.hpp"
#include "passes/optimize/merge_accesses.hpp"
#include "passes/optimize/optimize.hpp"
#include "support/format.hpp"
#include "support/image_kernels.hpp"
#include "support/run_passes.hpp"

namespace kiln::passes {
namespace {

using namespace ir;
using namespace kiln::testing;

constexpr GroupShape group{8, 2, 1};

/// `%element` is the index's own, in rows of `%pitch` elements.
Module over_elements(int bytes, std::string_view body) {
  return elementwise(4, format(R"(
      %v: i32 = load %from [align 4]
      %y: i32 = launch_index y
      %row: i32 = mul %y, %pitch [no_signed_wrap]
      %index: i32 = add %row, %x [no_signed_wrap]
      %long: i64 = sext %index
      %start: i64 = mul %long, i64 {}
      %element: ptr = offset %out, %start
      {})",
                               bytes, body));
}

std::string access(int name, int offset, std::string_view what) {
  return format("%p{0}: ptr = offset %element, i64 {1}\n{2} [align 4]\n", name + 100, offset,
                format(fmt::runtime(what), name + 100));
}
std::string store(int name, int offset) { return access(name, offset, "store %p{0}, %v"); }
std::string load(int name, int offset) {
  return access(name, offset, "%l{0}: i32 = load %p{0} [align 4]\nstore %from, %l{0}");
}

bool lower_and_stage(Module& module, std::uint32_t shared_bytes = 16 << 10) {
  lower_launch_index_to_grid(module, group, header);
  const bool changed = stage_stores(module, group, shared_bytes);
  validate(module);
  return changed;
}

bool is_staged(int bytes, const std::string& body, std::uint32_t shared_bytes = 16 << 10) {
  Module module = over_elements(bytes, body);
  return lower_and_stage(module, shared_bytes);
}

TEST(StageStores, TakesWideElementsThatAreStoredInPieces) {
  EXPECT_TRUE(is_staged(28, store(0, 0) + store(1, 8)));
  EXPECT_TRUE(is_staged(28, load(0, 0) + store(1, 0) + load(2, 4) + store(3, 4)));
  EXPECT_FALSE(is_staged(12, store(0, 0) + store(1, 8)));
  EXPECT_FALSE(is_staged(28, store(0, 8) + store(1, 8)));
  EXPECT_FALSE(is_staged(120, store(0, 0) + store(1, 116)));
  EXPECT_FALSE(is_staged(28, store(0, 0) + store(1, 8), 64));
}

TEST(StageStores, LeavesStoresThatLongWorkHides) {
  std::string work = "%w0: i32 = mul %v, %v\n";
  for (int n = 1; n <= 600; ++n) work += format("%w{}: i32 = mul %w{}, %v\n", n, n - 1);
  EXPECT_FALSE(is_staged(28, work + store(0, 0) + access(1, 8, "store %p{0}, %w600")));
}

TEST(StageStores, LeavesStoresThatSomethingWaitsFor) {
  EXPECT_FALSE(is_staged(28, store(0, 0) + store(1, 4) + load(2, 4)));
  EXPECT_FALSE(is_staged(28, store(0, 0) + store(1, 4) + "store %to, %x [align 4]"));
  EXPECT_FALSE(is_staged(28, store(0, 0) + store(1, 4) + "fence [sequential]"));
}

TEST(StageStores, KeepsWhatRandomKernelsDo) {
  constexpr std::uint32_t kernels = 80;
  std::uint32_t staged = 0;
  for (std::uint32_t seed = first_seed(kernels); seed < first_seed(kernels) + kernels; ++seed) {
    std::minstd_rand random(seed + 1);
    const auto below = [&](int limit) { return static_cast<int>(random() / 16 % limit); };
    const int words = 5 + below(12);
    std::string body;
    for (int n = 0; n < words; ++n) {
      body +=
          format("%w{0}: i32 = mul %v, i32 {1}\n%c{0}: bool = slt %w{0}, i32 0\n", n, 2 * n + 3);
      const int offset = 4 * (below(4) == 0 ? below(words) : n);
      const std::string step = access(n, offset, format("store %p{{0}}, %w{}", n));
      body += below(4) != 0 ? step
                            : format("if_else ^g{0} %c{0} {{ {1} {2} }} {{ exit ^g{0} }}\n", n,
                                     step, below(3) == 0 ? "ret" : format("exit ^g{}", n));
    }
    const Module plain = over_elements(4 * words, body);
    Module changed = plain;
    run_passes(optimize, changed);
    merge_accesses(changed, 16);
    if (!lower_and_stage(changed)) continue;
    ++staged;
    const Image image{0, 0, 23, 0};
    ASSERT_TRUE(run_in_groups(changed, group, group[0], image, over(21, 3)) ==
                run_over_extent(plain, image, over(21, 3)))
        << print(plain) << "became\n"
        << print(changed);
  }
  EXPECT_GT(staged, kernels / 2);
}

}  // namespace
}  // namespace kiln::passes
