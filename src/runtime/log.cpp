#include "runtime/log.hpp"

#include <cstdio>
#include <utility>

#include "support/format.hpp"

namespace kiln {

std::string_view name(LogTopic topic) {
  return log_topic_names.at(static_cast<std::size_t>(topic));
}

namespace runtime {
namespace {

void print(LogTopic topic, std::string_view message) {
  std::fputs(format("kiln {}: {}\n", name(topic), message).c_str(), stderr);
}

}  // namespace

Log::Log(const std::vector<LogTopic>& topics, LogCallback callback,
         std::optional<std::string> only_pass)
    : only_pass_(std::move(only_pass)), callback_(callback ? std::move(callback) : print) {
  for (const LogTopic topic : topics) topics_.set(static_cast<std::size_t>(topic));
}

void Log::write(LogTopic topic, std::string_view message) {
  if (!wants(topic)) return;
  const std::lock_guard lock(mutex_);
  callback_(topic, message);
}

}  // namespace runtime
}  // namespace kiln
