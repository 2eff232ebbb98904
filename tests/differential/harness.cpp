#include "differential/harness.hpp"

#include <algorithm>
#include <cstdio>
#include <map>
#include <random>
#include <string>
#include <utility>

namespace kiln::testing {
namespace {

std::string in_one_line(const std::exception& error) {
  std::string text = error.what();
  std::ranges::replace(text, '\n', ' ');
  return text;
}

std::string outcome_of(const RandomProgram& program, Accelerator& gpu) {
  if (program.is_large && gpu.device().properties().kind == DeviceKind::software)
    return "lacks a GPU, since a software driver takes minutes to compile it, or gives up";
  try {
    std::string line = "gave";
    for (const std::uint32_t word : program.run(gpu)) line += ' ' + std::to_string(word);
    return line;
  } catch (const UnsupportedFeature& error) {
    const std::string message = in_one_line(error);
    const bool is_stated = std::ranges::any_of(
        gpu.device().properties().missing_features,
        [&](Feature feature) { return message.find(name(feature)) != std::string::npos; });
    return (is_stated ? "lacks " : "refused ") + message;
  } catch (const std::exception& error) {
    return "failed " + in_one_line(error);
  }
}

}  // namespace

Words random_words(std::uint32_t seed, std::int64_t count) {
  std::mt19937 random(seed);
  Words words(count);
  for (std::uint32_t& word : words) {
    word = random();
    if (word % 4 == 0) word >>= random() % 32;  // Small numbers take other branches.
  }
  return words;
}

int run_programs(std::span<const RandomProgram> programs, std::span<char*> names) try {
  const Context context;
  std::map<std::pair<bool, bool>, Accelerator> opened;
  for (const RandomProgram& program : programs) {
    if (!names.empty() && std::ranges::find(names, program.name) == names.end()) continue;
    const std::pair key(program.checked, program.coarsen);
    if (!opened.contains(key)) {
      opened.emplace(key, context.create_accelerator({.checked = program.checked,
                                                      .coarsen = program.coarsen,
                                                      .auto_specialize = program.coarsen}));
    }
    const std::string outcome = outcome_of(program, opened.at(key));
    std::puts((std::string(program.name) + ' ' + outcome).c_str());
    if (outcome.starts_with("failed")) {
      std::puts("stopped");  // The device may be lost.
      break;
    }
    static_cast<void>(std::fflush(stdout));  // The next one may crash.
  }
  return 0;
} catch (const BackendUnavailable& error) {
  std::puts(("absent " + in_one_line(error)).c_str());
  return 1;
}

}  // namespace kiln::testing
