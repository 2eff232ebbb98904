// Sharing memory and streams with other CUDA code. This needs no CUDA header, and its types are
// theirs. Each function throws InvalidArgument for an object of another back end.
#pragma once

#include "kiln/detail/native_access.hpp"

struct CUctx_st;
struct CUstream_st;

namespace kiln::cuda {

/// A CUcontext: the device's primary context, which the CUDA runtime uses too.
inline CUctx_st* native_context(const Queue& queue) {
  return static_cast<CUctx_st*>(detail::NativeAccess::context(queue, Backend::cuda));
}

/// A CUstream or cudaStream_t. Work given to it is in order with the queue's own.
inline CUstream_st* native_stream(const Queue& queue) {
  return static_cast<CUstream_st*>(detail::NativeAccess::queue(queue, Backend::cuda));
}

/// The device pointer to the first element of a buffer or view.
auto* native_pointer(detail::OnDevice auto&& elements) {
  return detail::NativeAccess::pointer(elements, Backend::cuda);
}

/// A stream that gives its work to `stream`, which must outlive it. Null is CUDA's default stream.
[[nodiscard]] inline kiln::Stream borrow_stream(const Accelerator& gpu, CUstream_st* stream) {
  return detail::NativeAccess::borrow_queue(gpu, Backend::cuda, stream);
}

/// A buffer over device memory that stays the caller's, and must outlast the work that uses it.
/// It may not overlap another buffer of the accelerator.
template <class T>
[[nodiscard]] Buffer<T> borrow_buffer(const Queue& queue, T* data, detail::IntegerLike auto count) {
  return detail::NativeAccess::borrow_pointer(queue, Backend::cuda, data, count);
}

}  // namespace kiln::cuda
