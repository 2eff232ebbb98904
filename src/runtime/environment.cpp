#include "runtime/environment.hpp"

#include <algorithm>
#include <charconv>
#include <string>

#include "kiln/error.hpp"
#include "os/process.hpp"
#include "support/byte_count.hpp"
#include "support/format.hpp"
#include "support/names.hpp"

namespace kiln::runtime {
namespace {

bool is_on(const char* variable, const char* verb) {
  const std::string value = os::environment_variable(variable).value_or("0");
  if (value == "0" || value == "1") return value == "1";
  throw InvalidArgument(format("{} is '{}': use 1 to {}, or 0 not to", variable, value, verb));
}

std::vector<std::string_view> split_at_commas(std::string_view rest) {
  std::vector<std::string_view> words;
  while (!rest.empty()) {
    words.push_back(rest.substr(0, rest.find(',')));
    rest.remove_prefix(std::min(words.back().size() + 1, rest.size()));
  }
  return words;
}

}  // namespace

std::optional<Backend> backend_from_environment() {
  const auto value = os::environment_variable("KILN_BACKEND");
  if (!value) return {};
  if (const auto backend = backend_named(*value)) return backend;
  throw BackendUnavailable(format("KILN_BACKEND is '{}', which is no back end: use one of {}",
                                  *value, join(backend_names, ", ")));
}

std::optional<std::vector<LogTopic>> log_topics_from_environment() {
  const auto value = os::environment_variable("KILN_LOG");
  if (!value) return {};
  if (value == "1" || value == "all") return usual_log_topics();
  std::vector<LogTopic> topics;
  if (value == "0") return topics;
  for (const std::string_view word : split_at_commas(*value)) {
    const auto topic = find_named<LogTopic>(log_topic_names, word);
    if (!topic) {
      throw InvalidArgument(
          format("KILN_LOG has '{}', which is no topic: use 1 for the usual ones, 0 for none, or "
                 "some of {}",
                 word, join(log_topic_names, ",")));
    }
    topics.push_back(*topic);
  }
  return topics;
}

bool checking_from_environment() { return is_on("KILN_CHECK", "check"); }

bool caching_from_environment() {
  return !os::environment_variable("KILN_CACHE") || is_on("KILN_CACHE", "keep compiled kernels");
}

bool fast_math_from_environment() { return is_on("KILN_FAST_MATH", "approximate"); }

bool reproducible_math_from_environment() {
  return is_on("KILN_REPRODUCIBLE_MATH", "get the same bits on every back end");
}

DoubleMode doubles_from_environment() {
  const auto value = os::environment_variable("KILN_DOUBLES");
  if (!value) return DoubleMode::exact;
  if (const auto mode = find_named<DoubleMode>(double_mode_names, *value)) return *mode;
  throw InvalidArgument(
      format("KILN_DOUBLES is '{}': use one of {}", *value, join(double_mode_names, ", ")));
}

bool wgmma_from_environment() {
  return !os::environment_variable("KILN_WGMMA") ||
         is_on("KILN_WGMMA", "multiply tiles with wgmma");
}

std::optional<bool> coarsening_from_environment() {
  if (!os::environment_variable("KILN_COARSEN")) return {};
  return is_on("KILN_COARSEN", "give threads several indices");
}

std::optional<bool> auto_specializing_from_environment() {
  if (!os::environment_variable("KILN_AUTO_SPECIALIZE")) return {};
  return is_on("KILN_AUTO_SPECIALIZE", "compile for each launch's sizes");
}

void add_quirks_from_environment(targets::Quirks& quirks) {
  const std::string value = os::environment_variable("KILN_DISTRUST").value_or("");
  for (const std::string_view word : split_at_commas(value)) {
    bool* quirk = word == "fma"       ? &quirks.alters_fma
                  : word == "doubles" ? &quirks.alters_doubles
                  : word == "halves"  ? &quirks.alters_halves
                                      : nullptr;
    if (quirk == nullptr) {
      throw InvalidArgument(format("KILN_DISTRUST has '{}': use some of fma,doubles,halves", word));
    }
    *quirk = true;
  }
}

std::optional<int> debug_warp_size_from_environment() {
  const auto value = os::environment_variable("KILN_DEBUG_WARP_SIZE");
  if (!value) return {};
  for (int size = 1; size <= largest_warp; size *= 2) {
    if (value == std::to_string(size)) return size;
  }
  throw InvalidArgument(format("KILN_DEBUG_WARP_SIZE is '{}': use a power of two from 1 to {}",
                               *value, largest_warp));
}

std::optional<int> wasm_workers_from_environment() {
  const auto value = os::environment_variable("KILN_WASM_WORKERS");
  if (!value) return {};
  for (int count = 1; count <= most_wasm_workers; ++count) {
    if (value == std::to_string(count)) return count;
  }
  throw InvalidArgument(
      format("KILN_WASM_WORKERS is '{}': use a number from 1 to {}", *value, most_wasm_workers));
}

std::optional<std::int64_t> bytes_from_environment(const char* variable) {
  const auto value = os::environment_variable(variable);
  return value ? std::optional(parse_byte_count(variable, *value)) : std::nullopt;
}

std::optional<int> max_variants_from_environment() {
  const auto value = os::environment_variable("KILN_MAX_VARIANTS");
  if (!value) return {};
  int count = 0;
  const auto [rest, error] = std::from_chars(value->data(), value->data() + value->size(), count);
  if (error == std::errc{} && *rest == '\0' && count >= 0) return count;
  throw InvalidArgument(format("KILN_MAX_VARIANTS is '{}': use a count, such as 64", *value));
}

std::optional<bool> cuda_aware_mpi_from_environment() {
  if (!os::environment_variable("KILN_MPI_CUDA_AWARE")) return {};
  return is_on("KILN_MPI_CUDA_AWARE", "give MPI device pointers");
}

std::vector<LogTopic> usual_log_topics() {
  return {LogTopic::devices, LogTopic::compile, LogTopic::code, LogTopic::launch};
}

}  // namespace kiln::runtime
