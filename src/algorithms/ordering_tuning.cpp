// The numbers of merges, sorts by comparison and top_k, for each kind of device.
#include "kiln/algorithms/detail/ordering_tuning.hpp"

namespace kiln::detail {
namespace {

/// For any GPU with groups of 256 threads and 32 KiB of shared memory.
constexpr OrderingTuning portable_gpu{
    .sort_keys = {.threads = 256, .thread_bytes = 64},
    .sort_pairs = {.threads = 256, .thread_bytes = 64},
    .merge_keys = {.threads = 256, .thread_bytes = 64},
    .merge_pairs = {.threads = 256, .thread_bytes = 64},
    .most_groups = 1024,
    .top_lanes = 32,
};

/// For a GPU's interface on the host, where a kernel takes longer to compile than to run.
constexpr OrderingTuning software_gpu{
    .sort_keys = {.threads = 256, .thread_bytes = 8},
    .sort_pairs = {.threads = 256, .thread_bytes = 16},
    .merge_keys = {.threads = 256, .thread_bytes = 8},
    .merge_pairs = {.threads = 256, .thread_bytes = 16},
    .most_groups = 1024,
    .top_lanes = 16,
};

/// Measured on sm_90.
constexpr OrderingTuning cuda_gpu{
    .sort_keys = {.threads = 256, .thread_bytes = 64},
    .sort_pairs = {.threads = 256, .thread_bytes = 128},
    .merge_keys = {.threads = 256, .thread_bytes = 64},
    .merge_pairs = {.threads = 256, .thread_bytes = 96},
    .most_groups = 1056,
    .compares_floats = true,
    .top_lanes = 32,
};

}  // namespace

OrderingTuning ordering_tuning_for(const Device& device) {
  const bool is_gpu = device.properties().kind == DeviceKind::gpu;
  OrderingTuning tuning = device.backend() == Backend::cuda ? cuda_gpu
                          : is_gpu                          ? portable_gpu
                                                            : software_gpu;
  tuning.least_chunk = 2048;
  tuning.most_chunk_bytes = 128 << 10;  // It and its copy stay in a core's second-level cache.
  return tuning;
}

}  // namespace kiln::detail
