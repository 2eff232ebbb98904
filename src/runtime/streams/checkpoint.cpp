#include "runtime/streams/checkpoint.hpp"

#include <utility>

#include "kiln/error.hpp"
#include "runtime/streams/stream.hpp"
#include "runtime/tasks/event_loop.hpp"

namespace kiln::runtime {
namespace {

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own what it uses
Task<> finish(detail::StartWhenAwaited /*tag*/, std::shared_ptr<const Checkpoint> point,
              Wait wait) {
  point->stream->device().check_usable();
  co_await Reached{{}, *point->marker};
  point->wait(wait);
}

}  // namespace

Moment Checkpoint::moment() const { return {stream->timeline(), number}; }

bool Checkpoint::is_reached() const {
  stream->device().check_usable();
  if (!marker->is_reached()) return false;
  pass();
  return true;
}

void Checkpoint::wait(const Wait& wait) const {
  reach();
  stream->throw_first_fault(number, past.get(), wait);
}

void Checkpoint::reach() const {
  stream->device().check_usable();
  try {
    marker->wait();
  } catch (const OutOfMemory&) {
    // A browser tells only now that a buffer has no memory, and no later one may get its place.
    stream->device().pool.trim();
    throw;
  } catch (const DeviceError&) {
    stream->device().has_failed = true;
    throw;
  }
  pass();
}

void Checkpoint::pass() const {
  stream->timeline()->pass(number);
  stream->timeline()->note_awaited(number);
  if (!past) return;
  past->pass();
  past->note_awaited();
}

Task<> wait_async(std::shared_ptr<const Checkpoint> point) {
  return finish({}, std::move(point), {});
}

}  // namespace kiln::runtime
