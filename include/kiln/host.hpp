// Sharing memory with the `cpu` and `debug` back ends, with no copy. Each function throws
// InvalidArgument for an object of another back end.
#pragma once

#include "kiln/detail/native_access.hpp"

namespace kiln::host {

/// The address of the first element of a buffer or view. Synchronize before using it.
auto* native_pointer(detail::OnDevice auto&& elements) {
  return detail::NativeAccess::pointer(elements, Backend::cpu);
}

/// A buffer over memory that stays the caller's, and must outlast the work that uses it. It may not
/// overlap another buffer of the accelerator.
template <class T>
[[nodiscard]] Buffer<T> borrow_buffer(const Queue& queue, T* data, detail::IntegerLike auto count) {
  return detail::NativeAccess::borrow_pointer(queue, Backend::cpu, data, count);
}

}  // namespace kiln::host
