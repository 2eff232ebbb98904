#pragma once

#include <bitset>
#include <mutex>
#include <string_view>
#include <vector>

#include "kiln/log.hpp"
#include "runtime/names.hpp"

namespace kiln::runtime {

/// Safe to use from any thread.
class Log {
 public:
  /// Without a callback, messages go to the standard error stream.
  Log(const std::vector<LogTopic>& topics, LogCallback callback);

  /// Ask first where making the message has a cost.
  bool wants(LogTopic topic) const { return topics_[static_cast<std::size_t>(topic)]; }
  void write(LogTopic topic, std::string_view message);

 private:
  std::bitset<log_topic_names.size()> topics_;
  LogCallback callback_;
  std::mutex mutex_;
};

}  // namespace kiln::runtime
