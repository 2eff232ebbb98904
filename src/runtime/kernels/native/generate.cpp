// The part of KernelCache that gets a variant's code on the desktop.
#include "os/standard_floats.hpp"
#include "runtime/kernels/kernel_cache.hpp"
#include "runtime/kernels/native/kernel_store.hpp"
#include "runtime/kernels/pass_log.hpp"
#include "targets/orders/carry_out.hpp"

namespace kiln::runtime {

void KernelCache::generate(Variant& variant) {
  // Whoever asks to see the passes wants them to run.
  variant.was_kept = settings_.store && !log_.wants_passes() && settings_.store->restore(variant);
  if (variant.was_kept) return;

  const os::StandardFloats floats;
  const targets::Order order = order_for(variant);
  ir::Module module = targets::module_of(order);
  PassLog pass_log(log_, order.kernel.name, variant.number);
  passes::Runner runner(module, pass_log.observer());
  if (engine_.needs_ir()) variant.needs = targets::specialize(runner, order);
  variant.code = engine_.generate({runner, order.kernel, order.quirks, &variant.kernel,
                                   device_.warp_size, options_.thread_memory.stack});
  pass_log.finish();
}

}  // namespace kiln::runtime
