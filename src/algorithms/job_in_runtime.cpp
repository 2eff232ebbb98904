// What a job asks of the run time directly. The npm package's planner does without it.
#include "kiln/algorithms/detail/job.hpp"
#include "kiln/error.hpp"
#include "runtime/launches/launches.hpp"
#include "runtime/memory/buffer_table.hpp"
#include "runtime/streams/stream.hpp"
#include "runtime/tasks/blocking.hpp"

namespace kiln::detail {

void Job::check_alive(const Region& region) const {
  if (region.origin.handle == 0) return;
  try {
    runtime::find_buffer(region.origin.handle, handle_of(on_.queue()).get().device());
  } catch (const InvalidArgument& error) {
    refuse(error.what());
  }
}

void Job::expect_in_bounds(const KernelCall& call) const {
  try {
    check_launch(handle_of(on_.queue()), call);
  } catch (const InvalidArgument& error) {
    refuse(error.what());
  }
}

void require_blocking(const char* name, const char* async_form) {
  runtime::require_blocking({name, async_form});
}

}  // namespace kiln::detail
