#pragma once

#include <bitset>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/log.hpp"
#include "support/names.hpp"

namespace kiln::runtime {

/// Safe to use from any thread.
class Log {
 public:
  /// Without a callback, messages go to the standard error stream.
  Log(const std::vector<LogTopic>& topics, LogCallback callback,
      std::optional<std::string> only_pass = {});

  /// Ask first where making the message has a cost.
  bool wants(LogTopic topic) const { return topics_[static_cast<std::size_t>(topic)]; }
  bool wants_passes() const { return wants(LogTopic::passes) || wants(LogTopic::ir); }
  const std::optional<std::string>& only_pass() const { return only_pass_; }

  void write(LogTopic topic, std::string_view message);

 private:
  std::bitset<log_topic_names.size()> topics_;
  std::optional<std::string> only_pass_;
  LogCallback callback_;
  std::mutex mutex_;
};

}  // namespace kiln::runtime
