// Kernels in IR text that read the buffer `in` and write the buffer `out`, and launches of them in
// the interpreter.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "image/divisors.hpp"
#include "image/launch_abi.hpp"
#include "ir/module.hpp"
#include "passes/group_shape.hpp"

namespace kiln::testing {

/// In the arguments, after a pointer to each buffer.
struct Image {
  std::int32_t width;
  std::int32_t height;
  std::int32_t pitch;
  std::int32_t shift;
};
inline constexpr std::uint32_t divisor_room = 32;
inline constexpr std::uint32_t header = divisor_room + room_for_divisors;

/// `body` has `%in`, `%out` and a value for each member of Image.
ir::Module kernel(std::string_view body, unsigned alignment = 16);

/// The same, where `%x` is the index, and `%from` and `%to` are its own elements.
ir::Module elementwise(int size, std::string_view body, unsigned alignment = 16);

inline LaunchHeader over(std::int64_t width, std::int64_t height) {
  return {{width, height, 1}, {}, 0, 0, 0};
}

/// What the buffers but `in` hold after a run of the entry for each index. They start as noise.
std::vector<std::string> run_over_extent(ir::Module module, Image image, const LaunchHeader& range,
                                         const DivisorPlan& divisors = {});

/// The same for an entry that is a thread of a grid, in which each group covers `step` along x.
std::vector<std::string> run_in_groups(ir::Module module, const passes::GroupShape& group,
                                       std::uint32_t step, Image image, const LaunchHeader& range);

/// `--gtest_shuffle` moves on to other kernels.
inline std::uint32_t first_seed(std::uint32_t count) {
  return GTEST_FLAG_GET(shuffle) ? ::testing::UnitTest::GetInstance()->random_seed() * count : 0;
}

}  // namespace kiln::testing
