// Between the C interface's types and the run time's.
#pragma once

#include <exception>
#include <new>

#include "bindings/c_interface.h"
#include "kiln/detail/transfer_types.hpp"
#include "kiln/error.hpp"

namespace kiln::bindings {

inline detail::Shape shape_from(const std::int64_t (&axes)[3], int rank) {
  return {{axes[0], axes[1], axes[2]}, rank};
}

inline detail::Region region_from(const kiln_view& view) {
  return {{view.buffer, view.offset},
          shape_from(view.extent, view.rank),
          shape_from(view.stride, view.rank).axes,
          static_cast<std::size_t>(view.element_size)};
}

inline kiln_view view_from(const detail::Region& region) {
  const auto [x, y, z] = region.extent.axes;
  return {region.origin.handle,
          region.origin.offset,
          {x, y, z},
          {region.stride[0], region.stride[1], region.stride[2]},
          region.extent.rank,
          static_cast<std::int32_t>(region.element_size)};
}

template <class Kind>
bool is_a(const std::exception& error) {
  return dynamic_cast<const Kind*>(&error) != nullptr;
}

inline kiln_status status_of(const std::exception& error) {
  if (is_a<InvalidArgument>(error)) return KILN_INVALID_ARGUMENT;
  if (is_a<OutOfMemory>(error) || is_a<std::bad_alloc>(error)) return KILN_OUT_OF_MEMORY;
  if (is_a<BackendUnavailable>(error)) return KILN_BACKEND_UNAVAILABLE;
  if (is_a<UnsupportedFeature>(error)) return KILN_UNSUPPORTED_FEATURE;
  if (is_a<MissingKernel>(error)) return KILN_MISSING_KERNEL;
  if (is_a<KernelFault>(error)) return KILN_KERNEL_FAULT;
  if (is_a<DeviceLost>(error)) return KILN_DEVICE_LOST;
  return is_a<DeviceError>(error) ? KILN_DEVICE_ERROR : KILN_ERROR;
}

}  // namespace kiln::bindings
