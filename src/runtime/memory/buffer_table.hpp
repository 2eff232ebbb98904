// The live buffers of all accelerators, by the handles that their views carry. No handle is used
// twice, so a view can never mistake a later buffer for its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "runtime/backend.hpp"
#include "runtime/open_engine.hpp"

namespace kiln::runtime {

class BufferUsers;

struct Allocation {
  std::shared_ptr<const OpenEngine> device;
  std::shared_ptr<Memory> memory;  ///< Null for an empty buffer.
  std::size_t bytes = 0;
  /// What the streams have noted about it. Stream::make_buffer sets it, and only streams read it.
  std::shared_ptr<BufferUsers> users{};
  bool holds_parameters = false;  ///< Whether it holds the values of a recording's Parameters.
};

/// Tells a handle from the address that a launch puts in its place.
constexpr std::uint64_t handle_mark = std::uint64_t{1} << 63;

/// The low 8 bits of the new handle are those of the buffer's address.
std::uint64_t add_buffer(Allocation allocation);
/// Throws InvalidArgument if it overlaps a buffer of its device: kernels are compiled on the
/// promise that no two do.
std::uint64_t add_borrowed_buffer(Allocation allocation);
void remove_buffer(std::uint64_t handle);

/// Counts buffers from 1 in the order of their allocation, for messages.
std::uint64_t buffer_number(std::uint64_t handle);

/// A share, so that another thread cannot free the memory from under a call that has found it.
/// Throws InvalidArgument if the buffer is gone or is not on `device`.
std::shared_ptr<const Allocation> find_buffer(std::uint64_t handle, const OpenEngine& device);
std::shared_ptr<const Allocation> find_buffer(std::uint64_t handle);
/// Null if it is gone.
std::shared_ptr<const Allocation> find_live_buffer(std::uint64_t handle);

struct SoughtBuffer {
  std::uint64_t handle;
  std::shared_ptr<const Allocation> allocation{};  ///< It stays null if the handle is zero.
};

/// The same for all the buffers of a launch, with the table locked only once.
void find_buffers(std::span<SoughtBuffer> buffers, const OpenEngine& device);

}  // namespace kiln::runtime
