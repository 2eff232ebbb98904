#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "passes/runner.hpp"
#include "runtime/log.hpp"

namespace kiln::runtime {

/// Tells the log of the passes that compile one variant.
class PassLog {
 public:
  PassLog(Log& log, std::string_view kernel, std::uint32_t variant);

  /// Empty unless the log wants to hear.
  passes::Observer observer();

  /// Says so if the one pass that was asked for never ran.
  void finish() const;

 private:
  void note(const passes::Report& report);

  Log& log_;
  std::string title_;
  bool has_shown_ir_ = false;
};

}  // namespace kiln::runtime
