#include "targets/common/inlined_size.hpp"

#include "kiln/error.hpp"
#include "passes/analysis/sizes.hpp"
#include "support/format.hpp"

namespace kiln::targets {

void check_inlined_size(const ir::Module& module, const Kernel& kernel) {
  constexpr std::uint64_t most_instructions = 4'000'000;
  const std::uint64_t size = passes::inlined_size(module);
  if (size <= most_instructions) return;
  throw UnsupportedFeature(
      format("kernel '{}' has {} operations once its calls are inlined, as this device's driver "
             "would, and the limit is {}. Turn repeated calls into loops, or split the kernel.",
             kernel.name, size, most_instructions));
}

}  // namespace kiln::targets
