// The shapes of a matrix product's tiles, for each kind of device.
#include <algorithm>
#include <bit>
#include <charconv>
#include <iterator>
#include <string_view>

#include "kiln/algorithms/detail/matmul/plan.hpp"
#include "runtime/environment.hpp"
#include "support/host_vectors.hpp"

namespace kiln::detail::matrix {
namespace {

using Choices = std::vector<MatmulTuning::Choice>;

constexpr TileShape shape(MatrixUnit unit, int rows, int columns, int warps, Steps steps,
                          int lanes = 32) {
  return {rows, columns, warps, lanes, static_cast<std::int32_t>(unit), steps};
}

bool has_wide_sums(Arithmetic arithmetic) {
  return arithmetic == Arithmetic::doubles || arithmetic == Arithmetic::widened;
}

// Each is a shape, its rate, its overhead and its fill. Those of GPUs were measured on sm_90, for
// floats of 16 bits where they serve several types.

Choices by_warpgroups() {
  constexpr MatrixUnit unit = MatrixUnit::warpgroups;
  return {{shape(unit, 128, 256, 8, {.stages = 4}), 3290, 330, 1},
          {shape(unit, 128, 128, 8, {.stages = 6}), 2800, 300, 1},
          {shape(unit, 64, 128, 4, {.stages = 4}), 1800, 300, 2},
          {shape(unit, 64, 64, 4, {.stages = 4}), 1250, 250, 2}};
}

/// A third stage is worth less than a second group on the core.
Choices by_warps(std::int64_t shared_bytes) {
  constexpr MatrixUnit unit = MatrixUnit::warps;
  return {{shape(unit, 128, 128, 4, {.stages = shared_bytes > 192 << 10 ? 3 : 2}), 1880, 250, 2},
          {shape(unit, 64, 64, 4, {.stages = 3}), 1050, 150, 2}};
}

/// For few rows, where memory is the limit.
Choices by_few_warps() {
  constexpr MatrixUnit unit = MatrixUnit::warps;
  return {{shape(unit, 32, 64, 2, {.stages = 4}), 850, 150, 3},
          {shape(unit, 16, 64, 1, {.stages = 4}), 500, 150, 4}};
}

Choices of_doubles(MatrixUnit unit) {
  return {{shape(unit, 128, 64, 4, {.stages = 3}), 240, 80, 2},
          {shape(unit, 64, 64, 4, {.stages = 3}), 228, 60, 2},
          {shape(unit, 32, 32, 2, {.stages = 4}), 150, 40, 4}};
}

Choices in_registers(bool is_wide) {
  constexpr MatrixUnit unit = MatrixUnit::registers;
  if (is_wide) {
    return {{shape(unit, 64, 64, 4, {.depth = 8}), 80, 40, 2},
            {shape(unit, 32, 32, 2, {.depth = 8}), 50, 30, 4}};
  }
  return {{shape(unit, 128, 64, 4, {.depth = 16}), 180, 40, 2},
          {shape(unit, 64, 64, 2, {.depth = 16}), 177, 40, 4},
          {shape(unit, 32, 32, 2, {.depth = 16}), 128, 30, 6}};
}

/// Slices of 16 take a shader compiler seconds longer, and run at half the speed.
Choices in_shaders(bool is_wide) {
  constexpr MatrixUnit unit = MatrixUnit::registers;
  if (is_wide) return in_registers(is_wide);
  return {{shape(unit, 128, 128, 4, {.depth = 8}), 98, 60, 2},
          {shape(unit, 64, 64, 2, {.depth = 8}), 96, 40, 4},
          {shape(unit, 32, 32, 2, {.depth = 8}), 60, 30, 6}};
}

/// Where a driver runs a GPU's code on the host, a kernel takes longer to compile than to run.
Choices in_software() { return {{shape(MatrixUnit::registers, 32, 32, 2, {.depth = 4}), 1}}; }

/// A group is one vector, and a block of sums takes three quarters of the registers or less.
Choices in_vectors(int lanes, bool is_wide) {
  const int block_rows = lanes == 16 && !is_wide ? 8 : 4;
  const int block_columns = lanes < 16 && is_wide ? 1 : 3;
  const Steps steps{
      .depth = is_wide ? 128 : 256, .block_rows = block_rows, .block_columns = block_columns};
  const auto choice = [&](int rows, int columns, double share) {
    return MatmulTuning::Choice{shape(MatrixUnit::vectors, rows, columns, 1, steps, lanes),
                                share * 6 * lanes, 32};
  };
  return {choice(256, 288, 1), choice(192, 192, 0.96), choice(96, 96, 0.85), choice(48, 48, 0.65)};
}

std::int64_t shared_bytes(const TileShape& tile, bool is_wide) {
  const std::int64_t breadth = tile.rows + tile.columns;
  const int sum_bytes = is_wide ? 8 : 4;
  if (tile.steps.block_rows > 0)
    return (tile.rows * std::int64_t{tile.columns} + breadth * (tile.steps.depth + 16)) * sum_bytes;
  if (tile.steps.stages > 0) return tile.steps.stages * breadth * 128;
  return (breadth + 8) * 2 * tile.steps.depth * sum_bytes;
}

/// As the compiler for `cuda` decides. If that finds less, the shapes still serve.
MatrixUnit unit_of(const Device& device) {
  if (device.backend() != Backend::cuda) return MatrixUnit::registers;
  const std::string_view digits = std::string_view(device.properties().architecture).substr(3);
  int capability = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), capability);
  if (capability == 90 && runtime::wgmma_from_environment()) return MatrixUnit::warpgroups;
  return capability >= 80 ? MatrixUnit::warps : MatrixUnit::registers;
}

Choices on_gpu(const Device& device, Arithmetic arithmetic) {
  if (device.backend() == Backend::webgpu) return in_shaders(has_wide_sums(arithmetic));
  const MatrixUnit unit = unit_of(device);
  if (unit == MatrixUnit::registers || arithmetic == Arithmetic::floats ||
      arithmetic == Arithmetic::widened) {
    return in_registers(has_wide_sums(arithmetic));
  }
  if (arithmetic == Arithmetic::doubles) return of_doubles(unit);
  Choices choices = unit == MatrixUnit::warpgroups
                        ? by_warpgroups()
                        : by_warps(device.properties().shared_bytes_per_group);
  std::ranges::copy(by_few_warps(), std::back_inserter(choices));
  for (auto& choice : choices) {
    choice.rate *= arithmetic == Arithmetic::bytes ? 2 : arithmetic == Arithmetic::tf32 ? 0.5 : 1;
  }
  return choices;
}

MatmulTuning for_cores(const Device& device, Arithmetic arithmetic) {
  const int cores = device.properties().compute_units;
  const auto lanes = static_cast<int>(host_vector_lanes());
  return {.tiles = in_vectors(lanes, has_wide_sums(arithmetic)),
          .cores = cores,
          .split_cost = 10'000,
          .byte_cost = 0.5,
          .thin_threads = lanes,
          .thin_groups = 4 * cores};
}

MatmulTuning for_gpu(const Device& device, Arithmetic arithmetic) {
  const bool is_hardware = device.properties().kind == DeviceKind::gpu;
  // WebGPU does not tell how many cores a device has.
  const int cores =
      is_hardware && device.backend() == Backend::webgpu ? 64 : device.properties().compute_units;
  // A thread of a thin product may need 256 bytes of shared memory, and a little more.
  const int thin_threads = static_cast<int>(std::min<std::uint64_t>(
      std::bit_floor(as_unsigned(device.properties().shared_bytes_per_group) / 384), 128));
  return {.tiles = is_hardware ? on_gpu(device, arithmetic) : in_software(),
          .cores = cores,
          .split_cost = 3000,
          .byte_cost = 0.001,
          .least_time_for_maps = 40'000,
          .thin_threads = thin_threads,
          .thin_groups = 8 * cores,
          .is_gpu = true};
}

}  // namespace

MatmulTuning matmul_tuning_for(const Device& device, Arithmetic arithmetic) {
  const DeviceProperties& properties = device.properties();
  if (properties.kind == DeviceKind::debug || !device.supports(Feature::warps)) return {};
  const bool is_on_cores = device.backend() == Backend::cpu || device.backend() == Backend::wasm;
  MatmulTuning tuning = is_on_cores ? for_cores(device, arithmetic) : for_gpu(device, arithmetic);
  std::erase_if(tuning.tiles, [&](const MatmulTuning::Choice& choice) {
    return shared_bytes(choice.shape, has_wide_sums(arithmetic)) >
           properties.shared_bytes_per_group;
  });
  return tuning;
}

}  // namespace kiln::detail::matrix
