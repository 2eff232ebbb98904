// A page has a formatter of its own, which must agree with {fmt}.
#include "support/format.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <string>

namespace kiln {
namespace {

TEST(Formatting, TakesTheOptionsThatKilnUses) {
  EXPECT_EQ(format("{{{}}} {} {} {}", "a", std::string("b"), 'c', true), "{a} b c true");
  EXPECT_EQ(format("{1} {0} {1}", INT64_MIN, UINT64_MAX),
            "18446744073709551615 -9223372036854775808 18446744073709551615");
  EXPECT_EQ(format("{:#x} {:02x} {:08X}", 0xFFFF'FFFFU, 10, 0xABCU), "0xffffffff 0a 00000ABC");
  EXPECT_EQ(format("{:9}|{:11.3f}|{:.1f}", 42, 1.0 / 3, 2.0), "       42|      0.333|2.0");
}

TEST(Formatting, KeepsEveryBitOfAFloat) {
  for (const double value : {0.1, 1e22, 1.0 / 3, 0x1.fffffep127, 0x1.0000000000001p-1000}) {
    EXPECT_EQ(std::stod(format("{}", value)), value);
  }
  for (const float value : {0.1F, 16777215.0F, std::numeric_limits<float>::max()}) {
    EXPECT_EQ(std::stof(format("{}", value)), value);
  }
}

}  // namespace
}  // namespace kiln
