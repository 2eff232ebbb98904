// The transforms' form and numbers for each kind of device.
#include "kiln/algorithms/detail/fourier/tuning.hpp"

#include <algorithm>

#include "support/host_vectors.hpp"

namespace kiln::detail::fourier {
namespace {

constexpr Tuning plain_passes{.form = Form::passes, .largest_radix = 8};

/// For any GPU with groups of 256 threads and 32 KiB of shared memory.
constexpr Tuning portable_gpu{.form = Form::tiles,
                              .largest_radix = 16,
                              .tile_bytes = 32 << 10,
                              .lines_across = 16,
                              .fewest_across = 8,
                              .threads = 128,
                              .most_threads = 256};

/// Measured on sm_90.
constexpr Tuning cuda_gpu{.form = Form::tiles,
                          .largest_radix = 16,
                          .tile_bytes = 64 << 10,
                          .lines_across = 32,
                          .fewest_across = 8,
                          .large_tile_bytes = 128 << 10,
                          .fewest_in_large_tile = 4,
                          .threads = 128,
                          .most_threads = 512};

/// A tile stays in a core's second cache, and a butterfly nearly in its registers.
Tuning for_cores() {
  return {.form = Form::chunks,
          .largest_radix = 8,
          .tile_bytes = 512 << 10,
          .lines_across = 64,
          .fewest_across = static_cast<int>(host_vector_lanes()),
          .lanes = static_cast<int>(host_vector_lanes())};
}

}  // namespace

Tuning tuning_for(const Device& device, std::size_t number_size) {
  const Form form = detail::tuning_for(device).form;
  // A butterfly of emulated doubles would take a shader compiler minutes.
  const bool may_emulate = number_size == sizeof(double) && device.backend() == Backend::webgpu;
  if (form == Form::passes || may_emulate) return plain_passes;

  Tuning tuning = form == Form::chunks                ? for_cores()
                  : device.backend() == Backend::cuda ? cuda_gpu
                                                      : portable_gpu;
  tuning.shared_bytes = static_cast<int>(device.properties().shared_bytes_per_group);
  const int room = tuning.shared_bytes / 4 * 3;  // The rest is for the gaps in a long line.
  for (int* bytes : {&tuning.tile_bytes, &tuning.large_tile_bytes}) *bytes = std::min(*bytes, room);
  return tuning;
}

}  // namespace kiln::detail::fourier
