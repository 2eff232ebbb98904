#include "targets/common/scratch.hpp"

#include <algorithm>
#include <bit>

#include "passes/lower/grid/group_origin.hpp"
#include "passes/lower/grid/turns.hpp"
#include "passes/lower/memory/thread_memory.hpp"
#include "passes/optimize/optimize.hpp"

namespace kiln::targets {

using namespace passes;

std::optional<Scratch> scratch_for(const KernelImage& image, thread_memory::Sizes sizes,
                                   std::int64_t memory_bytes, int compute_units, bool is_gpu) {
  if (!image.layout.has_scratch) return {};
  constexpr std::int64_t most_bytes = 896 << 20;
  constexpr std::int64_t most_threads_on_core = 2048;
  const std::uint32_t each =
      (image.uses.stack ? sizes.stack : 0) + (image.uses.heap ? sizes.heap : 0);
  const std::int64_t cores = std::max(compute_units, 1);
  const std::int64_t resident = most_threads_on_core * cores;
  // A stack is much faster in local memory, where neighbouring threads' words lie side by side.
  if (is_gpu && !image.uses.heap && resident * each <= memory_bytes / 16) return {};
  std::int64_t threads =
      std::clamp<std::int64_t>(std::min(most_bytes, memory_bytes / 8) / each, 1, resident);
  // A core with one group more than the others would keep them waiting.
  if (const std::int64_t one_each = cores * Scratch::group_threads; threads > one_each)
    threads -= threads % one_each;
  return Scratch{image.layout.views.back(), each, static_cast<std::uint32_t>(threads)};
}

Tiling lower_to_threads_with_scratch(Runner& runner, const Kernel& kernel) {
  const Scratch scratch = kernel.scratch.value_or(Scratch{});
  Tiling tiling{kernel.group, {1, 1, 1}};
  if (kernel.over_groups) {
    runner.run<count_groups_from_origin>(kernel.header_offset);
  } else {
    tiling.step = tiling.group = {
        std::min(Scratch::group_threads, std::bit_floor(scratch.most_threads)), 1, 1};
    runner.run<take_indices_in_turns>(kernel.rank, tiling.group[0], kernel.header_offset);
  }
  runner.run<move_thread_memory_to_buffer>(scratch.view, tiling.group);
  clean_up(runner);
  tiling.most_groups = std::max(scratch.most_threads / threads_in(tiling.group), 1U);
  return tiling;
}

}  // namespace kiln::targets
