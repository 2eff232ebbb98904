#include "backends/cuda/api.hpp"

#include "backends/cuda/failure.hpp"
#include "kiln/error.hpp"
#include "os/shared_library.hpp"
#include "support/format.hpp"

namespace kiln::cuda {
namespace {

std::string describe(const Api& functions, Status status) {
  const char* name = nullptr;
  const char* text = nullptr;
  functions.error_name(status, &name);
  functions.error_text(status, &text);
  if (name == nullptr || text == nullptr) return format("error {}", static_cast<int>(status));
  return format("{} ({})", text, name);
}

Api find_functions() {
  const os::SharedLibrary library(os::library_name("libcuda.so.1", "nvcuda.dll"),
                                  "NVIDIA's driver");
  Api found{};
  library.find(found.init, "cuInit");
  library.find(found.driver_version, "cuDriverGetVersion");
  library.find(found.error_name, "cuGetErrorName");
  library.find(found.error_text, "cuGetErrorString");
  library.find(found.device_count, "cuDeviceGetCount");
  library.find(found.device, "cuDeviceGet");
  library.find(found.device_name, "cuDeviceGetName");
  library.find(found.device_memory, "cuDeviceTotalMem_v2");
  library.find(found.device_attribute, "cuDeviceGetAttribute");
  library.find(found.retain_primary_context, "cuDevicePrimaryCtxRetain");
  library.find(found.release_primary_context, "cuDevicePrimaryCtxRelease_v2");
  library.find(found.current_context, "cuCtxGetCurrent");
  library.find(found.push_context, "cuCtxPushCurrent_v2");
  library.find(found.pop_context, "cuCtxPopCurrent_v2");
  library.find(found.synchronize_context, "cuCtxSynchronize");
  library.find(found.enable_peer_access, "cuCtxEnablePeerAccess");
  library.find(found.allocate, "cuMemAlloc_v2");
  library.find(found.free, "cuMemFree_v2");
  library.find(found.free_memory, "cuMemGetInfo_v2");
  library.find(found.allocate_pinned, "cuMemHostAlloc");
  library.find(found.free_pinned, "cuMemFreeHost");
  library.find(found.pointer_attribute, "cuPointerGetAttribute");
  library.find(found.create_event, "cuEventCreate");
  library.find(found.destroy_event, "cuEventDestroy_v2");
  library.find(found.record_event, "cuEventRecord");
  library.find(found.query_event, "cuEventQuery");
  library.find(found.synchronize_event, "cuEventSynchronize");
  library.find(found.elapsed_time, "cuEventElapsedTime");
  library.find(found.load_module, "cuModuleLoadDataEx");
  library.find(found.unload_module, "cuModuleUnload");
  library.find(found.find_function, "cuModuleGetFunction");
  library.find(found.set_function_attribute, "cuFuncSetAttribute");
  library.find(found.create_stream, "cuStreamCreate");
  library.find(found.destroy_stream, "cuStreamDestroy_v2");
  library.find(found.synchronize_stream, "cuStreamSynchronize");
  library.find(found.query_stream, "cuStreamQuery");
  library.find(found.stream_context, "cuStreamGetCtx");
  library.find(found.wait_for_event, "cuStreamWaitEvent");
  library.find(found.copy_to_device, "cuMemcpyHtoDAsync_v2");
  library.find(found.copy_to_host, "cuMemcpyDtoHAsync_v2");
  library.find(found.copy_on_device, "cuMemcpyDtoDAsync_v2");
  library.find(found.copy_pitched, "cuMemcpy2DAsync_v2");
  library.find(found.fill, "cuMemsetD8Async");
  library.find(found.launch, "cuLaunchKernel");
  library.find(found.create_graph, "cuGraphCreate");
  library.find(found.destroy_graph, "cuGraphDestroy");
  library.find(found.add_copy_node, "cuGraphAddMemcpyNode");
  library.find(found.add_fill_node, "cuGraphAddMemsetNode");
  library.find(found.add_kernel_node, "cuGraphAddKernelNode");
  library.find(found.instantiate_graph, "cuGraphInstantiate_v2");
  library.find(found.destroy_runnable_graph, "cuGraphExecDestroy");
  library.find(found.launch_graph, "cuGraphLaunch");

  constexpr int first_with_libraries = 12'000;
  if (int version = 0;
      found.driver_version(&version) == Status::success && version >= first_with_libraries) {
    library.find(found.load_library, "cuLibraryLoadData");
    library.find(found.unload_library, "cuLibraryUnload");
    library.find(found.find_kernel, "cuLibraryGetKernel");
    library.find(found.function_of_kernel, "cuKernelGetFunction");
  }
  return found;
}

Api start_driver() {
  const Api functions = find_functions();
  if (const Status status = functions.init(0); status != Status::success) {
    throw BackendUnavailable(
        format("NVIDIA's driver did not start: {}", describe(functions, status)));
  }
  return functions;
}

}  // namespace

const Api& api() {
  static const Api functions = start_driver();
  return functions;
}

std::string describe(Status status) { return describe(api(), status); }

void check(Status status, std::string_view action) {
  if (status == Status::success) return;
  throw_failure(status, format("CUDA could not {}: {}", action, describe(status)));
}

void check_work(Status status) {
  if (status == Status::success) return;
  throw_failure(status, format("work on the GPU failed: {}", describe(status)));
}

}  // namespace kiln::cuda
