// No desktop driver opens in the background, so these never suspend and may take references.
#include "kiln/context.hpp"

namespace kiln {

Task<Context> Context::create_async(const ContextOptions& options, const char* kernel_table) {
  co_return Context(options, kernel_table);
}

Task<Accelerator> Context::create_accelerator_async(const AcceleratorOptions& options) const {
  co_return create_accelerator(options);
}

Task<Accelerator> Context::create_accelerator_async(Backend backend,
                                                    const AcceleratorOptions& options) const {
  co_return create_accelerator(backend, options);
}

Task<Accelerator> Context::create_accelerator_async(const Device& device,
                                                    const AcceleratorOptions& options) const {
  co_return create_accelerator(device, options);
}

}  // namespace kiln
