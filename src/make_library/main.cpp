// A step of kiln's own build: make_library OUTPUT.cpp BITCODE...
#include <deque>
#include <iostream>

#include "builtins/subset.hpp"
#include "frontend/compiler.hpp"
#include "ir/binary.hpp"
#include "support/files.hpp"

int main(int count, char** arguments) try {
  std::deque<std::string> files;
  std::vector<kiln::frontend::Unit> units;
  for (int index = 2; index < count; ++index) {
    files.push_back(kiln::read_file(arguments[index]).value_or(""));
    units.push_back({arguments[index], files.back()});
  }
  const std::string bytes =
      kiln::ir::encode(kiln::frontend::compile_library(std::move(units), "kiln_builtin_"));
  kiln::write_file(arguments[1], kiln::builtins::library_source(bytes));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
