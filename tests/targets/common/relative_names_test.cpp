#include "targets/common/relative_names.hpp"

#include <gtest/gtest.h>

#include <random>

namespace kiln::targets {
namespace {

TEST(RelativeNames, CountBackFromTheLatestDefinition) {
  EXPECT_EQ(with_relative_names("let v7 = 0; let v8 = v7 + v5; v8.x"),
            "let v999993 = 0; let v999999 = v1 + v3; v0.x");
}

TEST(RelativeNames, AreUndoneForAnyBytes) {
  const std::string_view parts[] = {"let v", "var v", "v", "0", "1", "999", "1000", " ", "\xff"};
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string code;
    for (int part = 0; part < 30; ++part) code += parts[random() % std::size(parts)];
    EXPECT_EQ(with_absolute_names(with_relative_names(code)), code);
  }
}

}  // namespace
}  // namespace kiln::targets
