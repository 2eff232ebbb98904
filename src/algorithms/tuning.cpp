// The algorithms' form and numbers for each kind of device.
#include "kiln/algorithms/detail/tuning.hpp"

#include <algorithm>
#include <array>

namespace kiln::detail {
namespace {

/// For any GPU with groups of 256 threads and 32 KiB of shared memory. Its shuffles may be
/// emulated, so a scan has fewer iterations.
constexpr TilesTuning portable_tiles{
    .most_groups = 1024,
    .most_shared_bins = 4096,
    .reduce = {.threads = 256, .run_bytes = 16, .iterations = 8},
    .computed_reduce = {.threads = 256, .run_bytes = 16, .iterations = 4},
    .scan = {.threads = 256, .run_bytes = 16, .iterations = 4},
    .marked_scan = {.threads = 256, .run_bytes = 16, .iterations = 2},
    .rank = {.threads = 256, .iterations = 8},
    .histogram = {.threads = 256, .run_bytes = 16, .iterations = 4},
    .segments = {.threads = 128, .run_bytes = 16, .iterations = 4},
    .loose_ends = {.threads = 256, .run_bytes = 16, .iterations = 1},
    .most_placed = 1 << 21,
    .most_staged_bytes = 8192,
    .segments_in_block = 8192,
    .sort_keys = {.threads = 256, .thread_bytes = 112},
    .sort_pairs = {.threads = 256, .thread_bytes = 112},
};

/// For a GPU's interface on the host, where a kernel takes longer to compile than to run.
constexpr TilesTuning software_tiles{
    .most_groups = 1024,
    .most_shared_bins = 4096,
    .reduce = {.threads = 256, .run_bytes = 16, .iterations = 1},
    .computed_reduce = {.threads = 256, .run_bytes = 16, .iterations = 1},
    .scan = {.threads = 256, .run_bytes = 16, .iterations = 1},
    .marked_scan = {.threads = 256, .run_bytes = 8, .iterations = 1},
    .rank = {.threads = 256, .iterations = 2},
    .histogram = {.threads = 256, .run_bytes = 16, .iterations = 1},
    .segments = {.threads = 128, .run_bytes = 8, .iterations = 2},
    .loose_ends = {.threads = 256, .run_bytes = 16, .iterations = 1},
    .most_placed = 1 << 21,
    .most_staged_bytes = 8192,
    .segments_in_block = 2048,
    .sort_keys = {.threads = 256, .thread_bytes = 16},
    .sort_pairs = {.threads = 256, .thread_bytes = 32},
};

/// Measured on sm_90.
constexpr TilesTuning cuda_tiles{
    .looks_back = true,
    .most_groups = 528,
    .most_shared_bins = 8192,
    .reduce = {.threads = 512, .run_bytes = 16, .iterations = 8},
    .computed_reduce = {.threads = 256, .run_bytes = 16, .iterations = 4},
    .scan = {.threads = 512, .run_bytes = 16, .iterations = 8},
    .marked_scan = {.threads = 128, .run_bytes = 16, .iterations = 8},
    .rank = {.threads = 256, .iterations = 32},
    .histogram = {.threads = 512, .run_bytes = 16, .iterations = 4},
    .segments = {.threads = 128, .run_bytes = 4, .iterations = 16},
    .loose_ends = {.threads = 256, .run_bytes = 16, .iterations = 1},
    .most_placed = 1 << 21,
    .most_staged_bytes = 16384,
    .segments_in_block = 16384,
    .sort_keys = {.threads = 256, .thread_bytes = 128},
    .sort_pairs = {.threads = 256, .thread_bytes = 256},
};

/// A run of floats is a chain of slow operations, so it is short enough for a core to overlap with
/// the next. One of integers is vectorised, and so gains by its length.
constexpr RunTuning core_runs{
    .reduce_run = 32, .integer_reduce_run = 128, .reduce_lanes = 16, .scan_run = 32};

/// WebGL stores quickly only at a thread's own index, so it pays to read an element several times.
constexpr RunTuning webgl_runs{
    .reduce_run = 16, .integer_reduce_run = 16, .scan_run = 8, .scans_gather = true};

/// For elements that are too large for tiles, and for a GPU that lacks what tiles need.
constexpr RunTuning gpu_runs{
    .reduce_run = 16, .integer_reduce_run = 16, .scan_run = 16, .group_runs = 64};

constexpr PyramidTuning core_pyramid{.bits = 8, .batch = 128, .most_lanes = 16};
constexpr PyramidTuning webgl_pyramid{.bits = 4};
constexpr PyramidTuning gpu_pyramid{.bits = 7, .threads = 128, .most_lanes = 32, .columns = 4};

constexpr PassesTuning any_passes{.hint_spacing = 4};

/// Only wasm folds in pieces, with a thread in each lane of one vector.
constexpr int wasm_vector_lanes = 4;

/// Several chunks for each core even out the work when one core is late. With a unit that was a
/// power of two, keys that count up would all contend for a few sets of the cache.
ChunksTuning chunks_for(const Device& device) {
  const DeviceProperties& properties = device.properties();
  return {.chunks = 4 * properties.compute_units,
          .unit = 17 * 256,
          .cores = properties.compute_units,
          .fold_piece = device.backend() == Backend::wasm ? 17 << 10 : 0,
          .fold_lanes = wasm_vector_lanes};
}

bool suits_tiles(const Device& device) {
  constexpr std::array needed{Feature::shared_memory, Feature::barriers, Feature::warps,
                              Feature::atomic_reductions, Feature::atomics};
  const DeviceProperties& properties = device.properties();
  return properties.max_group_size >= 256 && properties.shared_bytes_per_group >= 32'000 &&
         std::ranges::all_of(needed, [&](Feature feature) { return device.supports(feature); });
}

bool runs_on_cores(const Device& device) {
  const DeviceKind kind = device.properties().kind;
  return kind == DeviceKind::cpu || kind == DeviceKind::debug ||
         (kind == DeviceKind::software && device.backend() == Backend::opencl);
}

/// Beside its tile, a sort keeps 64 bytes of counts for each thread, and less than 4 KiB of the
/// rest.
SortTuning fitted(SortTuning sort, const Device& device) {
  const std::int64_t room = (device.properties().shared_bytes_per_group - 4096) / sort.threads - 64;
  return {sort.threads, static_cast<int>(std::min<std::int64_t>(sort.thread_bytes, room))};
}

TilesTuning tiles_for(const Device& device) {
  const bool is_cuda = device.backend() == Backend::cuda && device.supports(Feature::atomics_64);
  const bool is_gpu = device.properties().kind == DeviceKind::gpu;
  TilesTuning tiles = is_cuda ? cuda_tiles : is_gpu ? portable_tiles : software_tiles;
  tiles.sort_keys = fitted(tiles.sort_keys, device);
  tiles.sort_pairs = fitted(tiles.sort_pairs, device);
  return tiles;
}

const RunTuning& runs_for(const Device& device) {
  if (runs_on_cores(device)) return core_runs;
  return device.backend() == Backend::webgl ? webgl_runs : gpu_runs;
}

const PyramidTuning& pyramid_for(const Device& device) {
  if (runs_on_cores(device)) return core_pyramid;
  return device.backend() == Backend::webgl ? webgl_pyramid : gpu_pyramid;
}

}  // namespace

Tuning tuning_for(const Device& device) {
  const Form form = runs_on_cores(device) ? Form::chunks
                    : suits_tiles(device) ? Form::tiles
                                          : Form::passes;
  return {.form = form,
          .tiles = tiles_for(device),
          .runs = runs_for(device),
          .chunks = chunks_for(device),
          .pyramid = pyramid_for(device),
          .passes = any_passes,
          .ordering = ordering_tuning_for(device)};
}

}  // namespace kiln::detail
