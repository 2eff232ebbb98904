// Back ends, and the devices that they find.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kiln/detail/library_abi.hpp"

namespace kiln {

/// A way to run kernels.
enum class Backend : std::uint8_t { cuda, opencl, webgpu, webgl, cpu, wasm, debug };

/// The enumerator's name, as KILN_BACKEND takes it.
std::string_view name(Backend backend);

/// The back end with that name, if there is one.
std::optional<Backend> backend_named(std::string_view name);

/// What does the work. An earlier kind is preferred.
enum class DeviceKind : std::uint8_t {
  gpu,       ///< Graphics or compute hardware.
  cpu,       ///< The host's cores, with code compiled for them.
  software,  ///< A GPU's interface, emulated on the host.
  debug,     ///< The host-compiled function, with every check on.
};

/// Something that a kernel may use and a device may lack.
enum class Feature : std::uint8_t {
  shared_memory,      ///< shared_array and dynamic_shared.
  barriers,           ///< The barriers, votes and broadcast of kiln::group.
  warps,              ///< The shuffles and votes of kiln::warp.
  atomic_reductions,  ///< Atomic add, min and max of 32-bit integers, with an unused result.
  atomics,            ///< All other atomic operations, and fences.
  atomics_64,         ///< Those of 64 bits, but for add, and, or and xor with an unused result.
  doubles,            ///< Arithmetic on doubles.
};

/// The enumerator's name.
std::string_view name(Feature feature);

/// How `webgpu` and `webgl`, which have no doubles, compute with them. Memory holds IEEE doubles in
/// each mode.
enum class DoubleMode : std::uint8_t {
  exact,        ///< IEEE 754 in integers, with the host's results.
  float_pair,   ///< The sum of two floats: about 48 bits, a float's range, and much faster.
  plain_float,  ///< One float.
};

struct DeviceProperties {
  std::string name;
  DeviceKind kind = DeviceKind::gpu;
  std::string architecture{};  ///< What code is generated for, such as "sm_90".
  std::string driver{};        ///< Its name and version, such as "CUDA 13.0".
  std::int64_t memory_bytes = 0;
  int compute_units = 1;   ///< Multiprocessors, or the host's threads.
  int warp_size = 1;       ///< 32 on a device that has warps, whatever its hardware.
  int max_group_size = 1;  ///< In threads.
  std::int64_t shared_bytes_per_group = 0;
  std::vector<Feature> missing_features{};

  bool operator==(const DeviceProperties&) const = default;
};

/// Describes a device. Context::create_accelerator opens it.
class Device {
 public:
  Device(Backend backend, std::size_t index, DeviceProperties properties)
      : backend_(backend), index_(index), properties_(std::move(properties)) {}

  Backend backend() const { return backend_; }
  /// Its place among the devices of its back end.
  std::size_t index() const { return index_; }
  const std::string& name() const { return properties_.name; }
  const DeviceProperties& properties() const { return properties_; }
  bool supports(Feature feature) const;

  bool operator==(const Device&) const = default;

 private:
  Backend backend_;
  std::size_t index_;
  DeviceProperties properties_;
};

/// One line for people, with the back end, the name and the properties.
std::string to_string(const Device& device);

std::ostream& operator<<(std::ostream& out, const Device& device);
std::ostream& operator<<(std::ostream& out, Backend backend);
std::ostream& operator<<(std::ostream& out, Feature feature);

}  // namespace kiln
