#pragma once

#include <sstream>

#include "kilnc/shell.hpp"
#include "support/format.hpp"

namespace kiln::testing {

inline std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

/// The outcome of building rejected.cpp must have each error that a comment in that file asks for.
inline void expect_each_broken_rule(const Outcome& outcome, const std::filesystem::path& folder) {
  using ::testing::AllOf, ::testing::Contains, ::testing::HasSubstr, ::testing::StartsWith;
  EXPECT_NE(outcome.status, 0);
  EXPECT_FALSE(exists(folder / "rejected"));

  const std::vector<std::string> messages = lines_of(outcome.output);
  const std::vector<std::string> source = lines_of(*read_file(folder / "rejected.cpp"));
  constexpr std::string_view marker = "// error: ";
  for (std::size_t index = 0; index < source.size(); ++index) {
    const std::size_t found = source[index].find(marker);
    if (found == std::string::npos) continue;
    const std::string place = format("rejected.cpp:{}: error: kernel 'lambda at ", index + 1);
    const std::string cause = source[index].substr(found + marker.size());
    EXPECT_TRUE(::testing::Value(messages, Contains(AllOf(StartsWith(place), HasSubstr(cause)))))
        << place << "... " << cause;
  }
  EXPECT_THAT(outcome.output,
              ::testing::ContainsRegex("from the kernel:\n +lambda  .rejected.cpp:[0-9]+.\n"
                                       " +noisy_sum  .rejected.cpp:[0-9]+.\n"
                                       " +noise  .*help: draw from kiln::Random"));
}

}  // namespace kiln::testing
