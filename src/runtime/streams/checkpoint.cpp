#include "runtime/streams/checkpoint.hpp"

#include <utility>

#include "kiln/error.hpp"
#include "runtime/streams/stream.hpp"
#include "runtime/tasks/event_loop.hpp"

namespace kiln::runtime {
namespace {

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own what it uses
Task<> finish(detail::StartWhenAwaited /*tag*/, std::shared_ptr<const Checkpoint> point) {
  co_await Reached{{}, *point->marker};
  point->wait();
}

}  // namespace

bool Checkpoint::is_reached() const {
  if (!marker->is_reached()) return false;
  stream->timeline()->pass(number);
  return true;
}

void Checkpoint::wait() const {
  try {
    marker->wait();
  } catch (const OutOfMemory&) {
    // A browser tells only now that a buffer has no memory, and no later one may get its place.
    stream->device().pool.trim();
    throw;
  }
  stream->timeline()->pass(number);
  if (const auto fault = stream->timeline()->take_fault(number)) throw KernelFault(*fault);
}

Task<> wait_async(std::shared_ptr<const Checkpoint> point) { return finish({}, std::move(point)); }

}  // namespace kiln::runtime
