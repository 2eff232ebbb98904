// Names, messages and printed strings are text, whatever a compiler or a page would make of them.
#undef NDEBUG

#include <cassert>
#include <cstdio>

#include "support/backends.hpp"

#define KILN_AWKWARD "*/ }; ) \" ' ` ${x} \\ {0} {{ {} <script><b> \u00e9\u2028\n#error"

namespace kiln::testing {
namespace {

using AwkwardText = OnEachBackend;
KILN_ON_EACH_BACKEND(AwkwardText);

/// Its name holds that of the file below.
void launch_awkwardly_named(Accelerator& gpu, View<int> out, std::string& source);

TEST_P(AwkwardText, InAKernelsNameReachesMessagesButNotCode) {
  auto out = gpu.allocate<int>(2);
  std::string source;
  launch_awkwardly_named(gpu, out, source);
  EXPECT_THAT([&] { gpu.synchronize(); }, throws<KernelFault>(KILN_AWKWARD ".cpp"));
  EXPECT_THAT(out.download(), ::testing::ElementsAre(1, 0));
  for (const char* part : {"#error", "<b>", "${x}"}) {
    EXPECT_THAT(source, ::testing::Not(::testing::HasSubstr(part)));
  }
}

TEST_P(AwkwardText, IsPrintedAsItIs) {
  ::testing::internal::CaptureStdout();
  EXPECT_NO_THROW(
      gpu.launch(1, [](Index1D i) { std::printf(KILN_AWKWARD " %d %s\n", i, KILN_AWKWARD); });
      gpu.synchronize());
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), KILN_AWKWARD " 0 " KILN_AWKWARD "\n");
}

TEST_P(AwkwardText, InAnAssertionIsQuotedAsItIs) {
  gpu.launch(1, [](Index1D i) { assert(i != int{0} && "{1} {{ %s"); });
  EXPECT_THAT([&] { gpu.synchronize(); }, throws<KernelFault>(R"(i != int{0} && "{1} {{ %s")"));
}

// These are named as the languages that kiln prints name something of their own.
[[gnu::noinline]] int kernel(int x) { return x + 1; }
[[gnu::noinline]] int gl_Position(int x) { return x * 2; }  // NOLINT(readability-identifier-naming)
[[gnu::noinline]] int größe(int x) { return x + 10; }       // NOLINT(readability-identifier-naming)
constexpr int uniform[] = {3, 5, 8};
void barrier(Index1D i, View<int> out) { out[i] = größe(gl_Position(kernel(uniform[i]))); }

TEST_P(AwkwardText, MayBeAWordOfTheDevicesLanguage) {
  auto out = gpu.allocate<int>(3);
  gpu.launch<barrier>(3, out);
  EXPECT_THAT(out.download(), ::testing::ElementsAre(18, 22, 28));
}

#line 1 "*/ }; ) \" ' ` ${x} \\ {0} {{ {} <script><b> \u00e9\u2028\n#error.cpp"
void launch_awkwardly_named(Accelerator& gpu, View<int> out, std::string& source) {
  const auto loaded = gpu.load([out](Index1D i) {
    assert(i == 0);
    out[i] = 1;
  });
  loaded(2);
  source = loaded.source();
}

}  // namespace
}  // namespace kiln::testing
