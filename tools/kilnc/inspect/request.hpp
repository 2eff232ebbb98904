#pragma once

#include <optional>
#include <string>

#include "kilnc/command_line.hpp"
#include "targets/offline.hpp"

namespace kiln::kilnc {

extern const char* const inspect_usage;

/// What the words after `kilnc inspect` ask for.
struct InspectRequest {
  /// Throws for words that mean nothing, or that conflict.
  explicit InspectRequest(const Words& words);

  Words files;
  std::optional<std::string> kernel;
  bool has_backend = false;
  targets::OfflineOptions options;
  bool lists_passes = false;
  std::optional<std::string> after;
};

}  // namespace kiln::kilnc
