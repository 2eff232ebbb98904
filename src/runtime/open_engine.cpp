#include "runtime/open_engine.hpp"

#include "kiln/error.hpp"
#include "support/format.hpp"

namespace kiln::runtime {

void OpenEngine::check_usable_after_fork() const {
  if (engine->is_host()) return;
  throw DeviceLost(
      format("the accelerator on {} was opened before this process was forked, and its driver has "
             "stayed with the parent. Fork before the first use of kiln, or use cpu in the child",
             to_string(description)));
}

void OpenEngine::check_takes_work() const {
  check_usable();
  if (!is_retired()) return;
  throw DeviceError(
      format("{} takes no more work: the program is exiting, and the driver's globals may be "
             "gone. Finish before main returns, or use cpu",
             to_string(description)));
}

}  // namespace kiln::runtime
