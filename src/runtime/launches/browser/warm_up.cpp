#include "runtime/launches/warm_up.hpp"

#include "runtime/tasks/event_loop.hpp"

namespace kiln::runtime {
namespace {

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own what it uses
Task<> compile_in_worker(std::shared_ptr<OpenDevice> device, Variant& variant) {
  if (const auto code = device->kernels.start_generating(variant)) co_await Reached{{}, *code};
  device->kernels.program(variant);
  // The browser compiles off the page's thread too, and holds later commands back until it is done.
  const std::unique_ptr<Queue> queue = device->engine->create_queue();
  const std::unique_ptr<Marker> marker = queue->mark();
  co_await Reached{{}, *marker};
}

}  // namespace

Task<> warm_up(const std::shared_ptr<OpenDevice>& device, Variant& variant) {
  return compile_in_worker(device, variant);
}

}  // namespace kiln::runtime
