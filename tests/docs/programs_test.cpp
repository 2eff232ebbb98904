// Runs the examples, and the manual's whole programs, which extract.py gathers.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <kiln/error.hpp>
#include <string>
#include <vector>

#include "support/scoped_variable.hpp"

struct Program {
  const char* name;
  int (*main)();
  std::vector<std::string> prints;  ///< From its `// Prints:` comments.
};

#include "programs.inc"

namespace kiln::testing {
namespace {

using Examples = ::testing::TestWithParam<Program>;
INSTANTIATE_TEST_SUITE_P(, Examples, ::testing::ValuesIn(programs),
                         [](const auto& test) { return test.param.name; });

TEST_P(Examples, SucceedAndPrintWhatTheySay) {
  const char* const chosen = std::getenv("KILN_BACKEND");
  const ScopedVariable backend("KILN_BACKEND", chosen != nullptr ? chosen : "cpu");
  const ScopedVariable png("KILN_PNG", "/dev/null");
  ::testing::internal::CaptureStdout();
  int status = -1;
  std::string refusal;
  EXPECT_NO_THROW(
      try { status = GetParam().main(); } catch (const UnsupportedFeature& error) {
        refusal = error.what();
      });
  const std::string output = ::testing::internal::GetCapturedStdout();
  if (chosen != nullptr && !refusal.empty()) GTEST_SKIP() << refusal;
  EXPECT_EQ(status, 0) << output << refusal;
  for (const std::string& text : GetParam().prints) EXPECT_THAT(output, ::testing::HasSubstr(text));
}

}  // namespace
}  // namespace kiln::testing
