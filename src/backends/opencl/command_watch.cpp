#include "backends/opencl/command_watch.hpp"

#include <utility>

namespace kiln::opencl {

std::uint64_t CommandWatch::count() {
  const std::lock_guard lock(mutex_);
  return ended_ + events_.size();
}

cl_int CommandWatch::take_failure(std::uint64_t count) {
  const std::lock_guard lock(mutex_);
  if (ended_ < count) drop_ended();
  return failed_command_ < count ? std::exchange(failure_, CL_SUCCESS) : CL_SUCCESS;
}

void CommandWatch::add(cl_event event) {
  constexpr std::size_t few = 32;
  const std::lock_guard lock(mutex_);
  if (events_.size() >= most_events_) {
    drop_ended();
    most_events_ = events_.size() + few;
  }
  events_.emplace_back(event, api_.clReleaseEvent);
}

void CommandWatch::drop_ended() {
  auto next = events_.begin();
  for (; next != events_.end(); ++next, ++ended_) {
    cl_int state = CL_COMPLETE;
    const cl_int status = api_.clGetEventInfo(next->get(), CL_EVENT_COMMAND_EXECUTION_STATUS,
                                              sizeof state, &state, nullptr);
    if (status != CL_SUCCESS) state = status;
    if (state > CL_COMPLETE) break;
    if (state == CL_COMPLETE || failure_ != CL_SUCCESS) continue;
    failure_ = state;
    failed_command_ = ended_;
  }
  events_.erase(events_.begin(), next);
}

}  // namespace kiln::opencl
