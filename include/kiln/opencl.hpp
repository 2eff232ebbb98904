// Sharing memory and queues with other OpenCL code. This needs no OpenCL header, and its types are
// theirs. No handle that it gives is retained for the caller. Each function throws InvalidArgument
// for an object of another back end.
#pragma once

#include <cstddef>

#include "kiln/detail/native_access.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): Khronos's names
struct _cl_command_queue;
struct _cl_context;
struct _cl_mem;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace kiln::opencl {

/// A place in a cl_mem.
struct NativeBuffer {
  _cl_mem* memory = nullptr;
  std::size_t byte_offset = 0;
};

/// The accelerator's cl_context, in which what kiln is to borrow must be made.
inline _cl_context* native_context(const kiln::Queue& queue) {
  return static_cast<_cl_context*>(detail::NativeAccess::context(queue, Backend::opencl));
}

/// A cl_command_queue. Work given to it is in order with the queue's own.
inline _cl_command_queue* native_queue(const kiln::Queue& queue) {
  return static_cast<_cl_command_queue*>(detail::NativeAccess::queue(queue, Backend::opencl));
}

/// Where the first element of a buffer or view is.
NativeBuffer native_buffer(detail::OnDevice auto&& elements) {
  const detail::NativeMemory place = detail::NativeAccess::memory(elements, Backend::opencl);
  return {static_cast<_cl_mem*>(place.object), static_cast<std::size_t>(place.offset)};
}

/// A stream that gives its work to `queue`, an in-order queue that must outlive it.
[[nodiscard]] inline kiln::Stream borrow_stream(const Accelerator& gpu, _cl_command_queue* queue) {
  return detail::NativeAccess::borrow_queue(gpu, Backend::opencl, queue);
}

/// A buffer over memory that stays the caller's, and must outlast the work that uses it. It may not
/// overlap another buffer of the accelerator.
template <class T>
[[nodiscard]] kiln::Buffer<T> borrow_buffer(const kiln::Queue& queue, NativeBuffer start,
                                            detail::IntegerLike auto count) {
  return detail::NativeAccess::borrow_memory<T>(queue, Backend::opencl,
                                                {start.memory, start.byte_offset}, count);
}

}  // namespace kiln::opencl
