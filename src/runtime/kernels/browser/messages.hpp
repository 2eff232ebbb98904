// What a page and its compilers say to each other. Both are archived.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kiln/log.hpp"
#include "targets/common/order.hpp"

namespace kiln::runtime {

/// It follows the page's `compiler_identity`, so that a compiler of another build can say so.
struct CompilerRequest {
  targets::Order order;
  bool validates = false;  ///< As KILN_VALIDATE asks.

  // For a PassLog.
  std::vector<LogTopic> topics{};
  std::optional<std::string> only_pass{};
  std::uint32_t variant = 0;
};

struct CompilerReply {
  enum class Outcome : std::uint8_t { done, unsupported, out_of_memory, failed };
  struct LogLine {
    LogTopic topic;
    std::string text;
  };

  Outcome outcome = Outcome::done;
  std::string result{};  ///< The archived Product, or else a message.
  std::vector<LogLine> log{};
};

}  // namespace kiln::runtime
