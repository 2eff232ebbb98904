#include "runtime/kernels/pass_log.hpp"

#include "ir/text.hpp"
#include "support/format.hpp"

namespace kiln::runtime {

PassLog::PassLog(Log& log, std::string_view kernel, std::uint32_t variant)
    : log_(log), title_(format("{}, variant {}", kernel, variant)) {}

passes::Observer PassLog::observer() {
  if (!log_.wants_passes()) return {};
  return [this](const passes::Report& report) { note(report); };
}

void PassLog::note(const passes::Report& report) {
  log_.write(LogTopic::passes, format("{}: {}", title_, describe(report)));
  if (!log_.wants(LogTopic::ir) || (log_.only_pass() && log_.only_pass() != report.pass)) return;
  log_.write(LogTopic::ir,
             format("{}, after {}:\n{}", title_, report.pass, ir::print(report.module)));
  has_shown_ir_ = true;
}

void PassLog::finish() const {
  const std::optional<std::string>& pass = log_.only_pass();
  if (!pass || has_shown_ir_) return;
  log_.write(
      LogTopic::ir,
      format("{}: no pass named '{}' ran. The topic `passes` lists those that do", title_, *pass));
}

}  // namespace kiln::runtime
