// Accelerator's profiles.
#include "kiln/accelerator.hpp"
#include "kiln/error.hpp"
#include "runtime/profiling/profiler.hpp"
#include "runtime/streams/stream.hpp"
#include "runtime/tasks/event_loop.hpp"
#include "support/format.hpp"

namespace kiln {

using namespace runtime;

namespace {

Profiler& profiler_of(const OpenDevice& device) {
  if (device.profiler) return *device.profiler;
  throw InvalidArgument("this accelerator has no profile: create it with {.profile = true}");
}

Profile take_from(Profiler& profiler) {
  const ProfileData data = profiler.take();
  return {table_of(data), format("{}{}{}", trace_start, trace_events_of(data), trace_end)};
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own what it uses
Task<Profile> take_when_done(std::shared_ptr<OpenDevice> device, Profiler& profiler) {
  for (const auto& end : profiler.outstanding()) co_await Reached{{}, *end};
  co_return take_from(profiler_of(*device));
}

}  // namespace

Profile Accelerator::take_profile() const {
  Profiler& profiler = profiler_of(stream().device());
  require_blocking({"take_profile()", "take_profile_async()"});
  for (const auto& end : profiler.outstanding()) end->wait();
  return take_from(profiler);
}

Task<Profile> Accelerator::take_profile_async() const {
  return take_when_done(stream().shared_device(), profiler_of(stream().device()));
}

}  // namespace kiln
