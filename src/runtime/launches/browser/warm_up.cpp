#include "runtime/launches/warm_up.hpp"

#include "runtime/tasks/event_loop.hpp"

namespace kiln::runtime {
namespace {

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own what it uses
Task<> compile_in_turns(std::shared_ptr<OpenDevice> device, Variant& variant) {
  const std::unique_ptr<Queue> queue = device->engine->create_queue();
  std::unique_ptr<Marker> turn = queue->mark();
  co_await Reached{{}, *turn};
  device->kernels.program(variant);
  // The browser compiles off the page's thread, and holds later commands back until it is done.
  turn = queue->mark();
  co_await Reached{{}, *turn};
}

}  // namespace

Task<> warm_up(const std::shared_ptr<OpenDevice>& device, Variant& variant) {
  return compile_in_turns(device, variant);
}

}  // namespace kiln::runtime
