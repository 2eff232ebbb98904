// What a driver must know of a kernel that has been lowered for a shader language.
//
// Shaders have no addresses, so a launch lays its buffers out in a 32-bit space of its own. A
// driver's Memory::address() is a tag above the offset in the device's object, as in
// image/tagged_pointer.hpp, and `write_arguments` turns each such pointer into an address.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "image/launch_abi.hpp"

namespace kiln::shader {

/// Follows the LaunchHeader in a shader's arguments. After it comes the address of each buffer.
struct ShaderHeader {
  std::array<std::uint32_t, 3> groups;  ///< Of the grid, before any folding.
  std::uint32_t first_group = 0;        ///< Of a dispatch that is one slice of the grid.
  std::uint32_t zero = 0;               ///< For `opaque_zero`.
};

constexpr std::uint32_t shader_header_offset(std::uint32_t header_offset) {
  return header_offset + sizeof(LaunchHeader);
}
constexpr std::uint32_t buffer_starts_offset(std::uint32_t header_offset) {
  return shader_header_offset(header_offset) + sizeof(ShaderHeader);
}

struct LaunchPlan {
  /// One object of the device's, which views of the launch share.
  struct Buffer {
    /// Where the arguments hold pointers into it. Never empty. They may all be null, for empty
    /// views, and the driver then binds anything.
    std::vector<std::uint32_t> pointers;
    bool is_accessed = false;  ///< If not, it needs no binding.
    bool is_written = false;
  };

  std::string kernel_name;
  std::vector<Buffer> buffers;  ///< The fault record's among them, if the kernel traps or prints.
  std::string constants;        ///< All constant variables. A multiple of 16 bytes, or empty.
  std::uint32_t argument_bytes = 0;  ///< A multiple of 16.

  /// See passes/lower/memory/scratch.hpp. If groups take room there, the grid is run in slices.
  bool has_scratch = false;
  std::uint64_t scratch_for_group = 0;

  std::uint32_t first_buffer_address = 0;
  bool mixes_addresses =
      false;  ///< Whether the kernel could tell if buffers' addresses overlapped.

  /// Fills `to`, of `argument_bytes`, from a launch's `arguments`, for one grid. `sizes` are those
  /// of the objects behind `buffers`. Throws UnsupportedFeature if they must fit in 4 GiB together,
  /// and do not.
  void write_arguments(std::span<std::byte> to, std::span<const std::byte> arguments,
                       std::uint32_t header_offset, const ShaderHeader& grid,
                       std::span<const std::uint64_t> sizes) const;
};

/// The most that one buffer can hold, whatever the device allows.
inline constexpr std::uint64_t largest_buffer = (std::uint64_t{1} << 32) - (std::uint64_t{1} << 24);

}  // namespace kiln::shader
