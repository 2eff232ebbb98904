// A benchmark's command line and exit status.
#pragma once

#include <algorithm>
#include <cstdio>
#include <exception>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

using Names = std::vector<std::string>;

/// The parts that the command line names, or all if it names none. Throws if one is unknown.
inline Names chosen_parts(int count, char** arguments, const Names& all) {
  const Names named(arguments + 1, arguments + count);
  for (const std::string& name : named) {
    if (std::ranges::count(all, name) > 0) continue;
    std::string message = "there is no '" + name + "' to run; choose from";
    for (const std::string& known : all) message += " " + known;
    throw std::runtime_error(message);
  }
  return named.empty() ? all : named;
}

/// Runs a benchmark that returns whether its results were right. The status is 0 if they were, 1 if
/// not, and 2 if it threw.
inline int exit_status(const std::function<bool()>& benchmark) {
  try {
    return benchmark() ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 2;
  }
}

}  // namespace bench
