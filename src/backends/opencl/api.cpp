#include "backends/opencl/api.hpp"

#include "kiln/error.hpp"
#include "os/shared_library.hpp"
#include "support/format.hpp"

namespace kiln::opencl {

Api::Api(const std::string& loader_path) {
  const os::SharedLibrary library(loader_path, "the OpenCL loader");
#define KILN_FIND(name) library.find(name, #name);
  KILN_OPENCL_FUNCTIONS(KILN_FIND)
#undef KILN_FIND
}

std::string describe(cl_int status) {
#define KILN_NAME(name) \
  case name: return format(#name " ({})", status)
  switch (status) {
    KILN_NAME(CL_DEVICE_NOT_FOUND);
    KILN_NAME(CL_DEVICE_NOT_AVAILABLE);
    KILN_NAME(CL_COMPILER_NOT_AVAILABLE);
    KILN_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    KILN_NAME(CL_OUT_OF_RESOURCES);
    KILN_NAME(CL_OUT_OF_HOST_MEMORY);
    KILN_NAME(CL_BUILD_PROGRAM_FAILURE);
    KILN_NAME(CL_MAP_FAILURE);
    KILN_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    KILN_NAME(CL_INVALID_VALUE);
    KILN_NAME(CL_INVALID_PLATFORM);
    KILN_NAME(CL_INVALID_DEVICE);
    KILN_NAME(CL_INVALID_CONTEXT);
    KILN_NAME(CL_INVALID_COMMAND_QUEUE);
    KILN_NAME(CL_INVALID_MEM_OBJECT);
    KILN_NAME(CL_INVALID_BUILD_OPTIONS);
    KILN_NAME(CL_INVALID_ARG_SIZE);
    KILN_NAME(CL_INVALID_WORK_GROUP_SIZE);
    KILN_NAME(CL_INVALID_WORK_ITEM_SIZE);
    KILN_NAME(CL_INVALID_OPERATION);
    KILN_NAME(CL_INVALID_BUFFER_SIZE);
    default: return format("error {}", status);
  }
#undef KILN_NAME
}

bool means_no_room(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
         status == CL_INVALID_BUFFER_SIZE;
}

void check(cl_int status, std::string_view action) {
  if (status == CL_SUCCESS) return;
  const std::string message = format("OpenCL could not {}: {}", action, describe(status));
  if (means_no_room(status)) throw OutOfMemory(message);
  throw DeviceError(message);
}

}  // namespace kiln::opencl
