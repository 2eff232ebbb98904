#include "runtime/launches/warm_up.hpp"

#include "runtime/tasks/event_loop.hpp"

namespace kiln::runtime {
namespace {

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own what it uses
Task<> compile_after_yielding(std::shared_ptr<OpenDevice> device, Variant& variant) {
  const std::unique_ptr<Queue> queue = device->engine->create_queue();
  std::unique_ptr<Marker> marker = queue->mark();
  co_await Reached{{}, *marker};
  device->kernels.program(variant);
  // The browser compiles off the page's thread, and holds later commands back until it is done.
  marker = queue->mark();
  co_await Reached{{}, *marker};
}

}  // namespace

Task<> warm_up(const std::shared_ptr<OpenDevice>& device, Variant& variant) {
  return compile_after_yielding(device, variant);
}

}  // namespace kiln::runtime
