#include "bindings/outcome.hpp"

#include <memory>
#include <string>
#include <utility>

#include "bindings/conversions.hpp"
#include "runtime/tasks/blocking.hpp"

/// The page's JavaScript defines it. An outcome that was pending is no longer.
extern "C" void kiln_outcome_is_ready(kiln_outcome* outcome);

// NOLINTNEXTLINE(readability-identifier-naming): C's name for it
struct kiln_outcome {
  kiln_status status = KILN_PENDING;
  std::string message{};
  kiln::Task<> watcher{};
};

namespace kiln::bindings {
namespace {

thread_local std::string latest_message;

Task<> watch(Task<> work, kiln_status success, kiln_outcome& outcome) {
  try {
    co_await work;
    outcome.status = success;
  } catch (const std::exception& error) {
    outcome.status = status_of(error);
    outcome.message = error.what();
  }
  if constexpr (runtime::in_page) kiln_outcome_is_ready(&outcome);
}

}  // namespace

kiln_outcome* outcome_of(const std::exception& error) {
  return new kiln_outcome{status_of(error), error.what()};
}

kiln_outcome* outcome_of(Task<> work, kiln_status success) {
  auto* outcome = new kiln_outcome;
  outcome->watcher = watch(std::move(work), success, *outcome);
  return outcome;
}

}  // namespace kiln::bindings

kiln_status kiln_finish(kiln_outcome* outcome) {
  if (outcome == nullptr) return KILN_DONE;
  if (outcome->status == KILN_PENDING) {
    if constexpr (kiln::runtime::in_page) {
      return KILN_PENDING;
    } else {
      kiln::run(std::move(outcome->watcher));
    }
  }
  const std::unique_ptr<kiln_outcome> owner(outcome);
  if (outcome->status >= KILN_ERROR) kiln::bindings::latest_message = std::move(outcome->message);
  return outcome->status;
}

const char* kiln_message() { return kiln::bindings::latest_message.c_str(); }
