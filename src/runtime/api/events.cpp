// Event, and Queue's part in it.
#include "kiln/error.hpp"
#include "kiln/event.hpp"
#include "kiln/queue.hpp"
#include "runtime/streams/checkpoint.hpp"
#include "runtime/streams/stream.hpp"
#include "runtime/tasks/blocking.hpp"
#include "support/format.hpp"

namespace kiln {
namespace {

void check_same_accelerator(const runtime::Checkpoint& event, const runtime::Stream& stream) {
  if (&event.stream->device() == &stream.device()) return;
  throw InvalidArgument(
      format("an event belongs to another accelerator, on {}. Only the host can wait for it: call "
             "its wait() or wait_async()",
             to_string(event.stream->device().description)));
}

}  // namespace

const runtime::Checkpoint& Event::point() const {
  if (!point_) {
    throw InvalidArgument("this event holds nothing: it was moved from, or never recorded");
  }
  return *point_;
}

bool Event::is_complete() const {
  if (point().is_reached()) return true;
  if constexpr (runtime::in_page) runtime::browser::note_fruitless_poll();
  return false;
}

void Event::wait() const {
  if (!runtime::can_block() && !is_complete()) {
    runtime::require_blocking({"Waiting for an event", "wait_async()"});
  }
  point().wait();
}

Task<> Event::wait_async() const {
  point();
  return runtime::wait_async(point_);
}

double Event::seconds_since(const Event& start) const {
  check_same_accelerator(start.point(), *point().stream);
  start.wait();
  wait();
  return point().marker->seconds_since(*start.point().marker);
}

Event Queue::record_event() { return Event(stream().record()); }

void Queue::wait_for(const Event& event) {
  check_same_accelerator(event.point(), stream());
  stream().wait_for(event.point());
}

}  // namespace kiln
