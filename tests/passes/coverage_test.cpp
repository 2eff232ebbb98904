#include <gtest/gtest.h>
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include "passes/pass.hpp"

namespace kiln::passes {
namespace {

void for_each_line(const char* folder, const char* extension, auto visit) {
  const auto root = std::filesystem::path(KILN_SOURCE_DIR) / folder;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    if (entry.path().extension() != extension) continue;
    std::ifstream file(entry.path());
    for (std::string line; std::getline(file, line);) visit(line);
  }
}

TEST(Passes, AreEachNamedByATest) {
  constexpr std::string_view macro = "KILN_PASS(";
  std::set<std::string> untested;
  for_each_line("src", ".hpp", [&](std::string_view line) {
    if (!line.starts_with(macro)) return;
    line.remove_prefix(macro.size());
    untested.emplace(unqualified(line.substr(0, line.find_first_of(",)"))));
  });
  ASSERT_FALSE(untested.empty());

  for (const char* folder : {"tests/builtins", "tests/passes", "tests/targets"}) {
    for_each_line(folder, ".cpp", [&](std::string line) {
      if (line.starts_with("#include")) return;
      std::ranges::replace_if(
          line, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
      std::istringstream words(line);
      for (std::string word; words >> word;) untested.erase(word);
    });
  }
  for (const std::string& pass : untested) ADD_FAILURE() << pass << " needs a test on IR text";
}

}  // namespace
}  // namespace kiln::passes
