#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "image/launch_abi.hpp"
#include "support/backends.hpp"

namespace kiln::testing {
namespace {

using ::testing::HasSubstr;

class Printing : public OnEachBackend {
 protected:
  /// What `work` and a wait write to stdout.
  std::string output_of(auto work) {
    ::testing::internal::CaptureStdout();
    EXPECT_NO_THROW(work(); gpu.synchronize());
    return ::testing::internal::GetCapturedStdout();
  }
};
KILN_ON_EACH_BACKEND(Printing);

void print_numbers(Index1D /*i*/, int small, std::int64_t large, float real) {
  std::printf("%d %u %#x %hhd %hu %c|%lld %zx|", small, small, small, small, small, 'k',
              static_cast<long long>(large), static_cast<std::size_t>(large));
  std::printf("%f %+.2e %a|%*d|%-*.*f|100%% %s\n", real, real, real, 6, small, 8, 1, real, "sure");
  std::puts("{0} 50%");
  std::putchar('!');
}

TEST_P(Printing, FormatsAsTheHostDoes) {
  constexpr std::int64_t large = -(std::int64_t{3} << 40);
  const std::string expected = output_of([] { print_numbers(0, -300, large, 2.75F); });
  EXPECT_THAT(expected, HasSubstr("|  -300|2.8     |100% sure"));
  EXPECT_EQ(output_of([&] { gpu.launch<print_numbers>(1, -300, large, 2.75F); }), expected);
}

[[gnu::noinline]] void say(int value) { std::printf("<%d>", value); }

TEST_P(Printing, KeepsTheOrderOfLaunchesAndPrintsOnce) {
  const auto twice = [](Index1D, int value) {
    say(value);
    say(value + 1);
  };
  EXPECT_EQ(output_of([&] {
              gpu.launch(1, twice, 1);
              gpu.launch(Groups{.count = 1, .size = 4}, [] {
                if (group::index().x == 3) say(group::index().x);
              });
              gpu.launch(1, twice, 4);
            }),
            "<1><2><3><4><5>");
  EXPECT_EQ(output_of([&] { gpu.launch(1, twice, 7); }), "<7><8>");
  EXPECT_EQ(output_of([] {}), "");
}

TEST_P(Printing, GivesEachThreadAWholeLine) {
  constexpr int count = 2000;
  const std::string text =
      output_of([&] { gpu.launch(count, [](Index1D i) { std::printf("[%d %d]\n", i, -i); }); });
  EXPECT_EQ(std::ranges::count(text, '\n'), count);
  for (int i = 0; i < count; ++i) {
    ASSERT_THAT(text, HasSubstr("[" + std::to_string(i) + " " + std::to_string(-i) + "]\n"));
  }
}

TEST_P(Printing, LosesNeitherTheOutputNorAnEarlierFault) {
  const std::string text = output_of([&] {
    gpu.launch(1, [](Index1D) { std::abort(); });
    gpu.launch(1, [](Index1D i) { say(i); });
    EXPECT_THROW(gpu.synchronize(), KernelFault);
  });
  EXPECT_EQ(text, "<0>");
}

TEST_P(Printing, SaysHowMuchWasLost) {
  if (GetParam() == Backend::debug) GTEST_SKIP() << "debug prints directly, and loses nothing";
  constexpr int fitting = print_buffer_words / 3;
  const auto print_line = [](Index1D i) { std::printf("%d %d\n", i, i); };
  ::testing::internal::CaptureStderr();
  const std::string text = output_of([&] { gpu.launch(fitting + 123, print_line); });
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), HasSubstr(" 123 calls"));
  EXPECT_EQ(std::ranges::count(text, '\n'), fitting);
  EXPECT_EQ(output_of([&] { gpu.launch(1, print_line); }), "0 0\n");
}

}  // namespace
}  // namespace kiln::testing
