// The part of the CUDA driver API that kiln uses. Building needs no toolkit, and running no driver.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace kiln::cuda {

enum class Status : int {  // NOLINT(performance-enum-size): the driver's type
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  unsupported_ptx_version = 222,
  not_ready = 600,
  peer_access_already_enabled = 704,
};

enum class Attribute : int {  // NOLINT(performance-enum-size): the driver's type
  max_threads_per_block = 1,
  warp_size = 10,
  multiprocessor_count = 16,
  compute_capability_major = 75,
  compute_capability_minor = 76,
  max_shared_memory_per_block_on_request = 97,
};

enum class FunctionAttribute : int {  // NOLINT(performance-enum-size): the driver's type
  max_dynamic_shared_bytes = 8,
};

enum class JitOption : int {  // NOLINT(performance-enum-size): the driver's type
  error_log = 5,
  error_log_size = 6,
};

enum class PointerAttribute : int {  // NOLINT(performance-enum-size): the driver's type
  device_pointer = 3,
};

inline constexpr unsigned non_blocking_stream = 1;

using Address = std::uint64_t;
using ContextHandle = struct OpaqueContext*;
using EventHandle = struct OpaqueEvent*;
using FunctionHandle = struct OpaqueFunction*;
using GraphHandle = struct OpaqueGraph*;
using KernelHandle = struct OpaqueKernel*;
using LibraryHandle = struct OpaqueLibrary*;
using ModuleHandle = struct OpaqueModule*;
using NodeHandle = struct OpaqueNode*;
using RunnableGraphHandle = struct OpaqueRunnableGraph*;
using StreamHandle = struct OpaqueStream*;

/// The stream that the driver keeps for each thread.
inline StreamHandle thread_stream() { return reinterpret_cast<StreamHandle>(2); }

/// One side of a pitched copy.
struct CopySide {
  static constexpr int on_host = 1;
  static constexpr int on_device = 2;

  std::size_t x = 0;
  std::size_t y = 0;
  int memory = on_device;
  const std::byte* host = nullptr;
  Address device = 0;
  void* array = nullptr;
  std::size_t pitch = 0;
};

struct PitchedCopy {
  CopySide from;
  CopySide to;
  std::size_t width;
  std::size_t height;
};

struct CopyNode {
  struct Side {
    std::array<std::size_t, 3> start{};
    std::size_t level = 0;
    int memory = CopySide::on_device;
    const void* host = nullptr;
    Address device = 0;
    void* array = nullptr;
    void* reserved = nullptr;
    std::size_t pitch = 0;
    std::size_t rows = 0;
  };

  Side from;
  Side to;
  std::size_t width;
  std::size_t height;
  std::size_t depth = 1;
};

struct FillNode {
  Address to;
  std::size_t pitch = 0;
  unsigned value = 0;
  unsigned element_size = 1;
  std::size_t width;
  std::size_t height = 1;
};

struct KernelNode {
  FunctionHandle function;
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> group;
  unsigned shared_bytes;
  void** parameters;
  void** extra = nullptr;
};

struct Api {
  Status (*init)(unsigned flags);
  Status (*driver_version)(int* version);
  Status (*error_name)(Status status, const char** name);
  Status (*error_text)(Status status, const char** text);

  Status (*device_count)(int* count);
  Status (*device)(int* device, int ordinal);
  Status (*device_name)(char* name, int capacity, int device);
  Status (*device_memory)(std::size_t* bytes, int device);
  Status (*device_attribute)(int* value, Attribute attribute, int device);

  Status (*retain_primary_context)(ContextHandle* context, int device);
  Status (*release_primary_context)(int device);
  Status (*current_context)(ContextHandle* context);
  Status (*push_context)(ContextHandle context);
  Status (*pop_context)(ContextHandle* context);
  Status (*synchronize_context)();
  Status (*enable_peer_access)(ContextHandle peer, unsigned flags);

  Status (*allocate)(Address* address, std::size_t bytes);
  Status (*free)(Address address);
  Status (*free_memory)(std::size_t* free, std::size_t* total);
  Status (*allocate_pinned)(void** data, std::size_t bytes, unsigned flags);
  Status (*free_pinned)(void* data);
  Status (*pointer_attribute)(void* value, PointerAttribute attribute, Address address);

  Status (*create_event)(EventHandle* event, unsigned flags);
  Status (*destroy_event)(EventHandle event);
  Status (*record_event)(EventHandle event, StreamHandle stream);
  Status (*query_event)(EventHandle event);
  Status (*synchronize_event)(EventHandle event);
  Status (*elapsed_time)(float* milliseconds, EventHandle start, EventHandle end);

  Status (*load_module)(ModuleHandle* module, const void* image, unsigned option_count,
                        JitOption* options, void** values);
  Status (*unload_module)(ModuleHandle module);
  Status (*find_function)(FunctionHandle* function, ModuleHandle module, const char* name);
  Status (*set_function_attribute)(FunctionHandle function, FunctionAttribute attribute, int value);

  // These are null before CUDA 12.
  Status (*load_library)(LibraryHandle* library, const void* image, JitOption* options,
                         void** values, unsigned option_count, int* library_options,
                         void** library_values, unsigned library_option_count);
  Status (*unload_library)(LibraryHandle library);
  Status (*find_kernel)(KernelHandle* kernel, LibraryHandle library, const char* name);
  Status (*function_of_kernel)(FunctionHandle* function, KernelHandle kernel);

  Status (*create_stream)(StreamHandle* stream, unsigned flags);
  Status (*destroy_stream)(StreamHandle stream);
  Status (*synchronize_stream)(StreamHandle stream);
  Status (*query_stream)(StreamHandle stream);
  Status (*stream_context)(StreamHandle stream, ContextHandle* context);
  Status (*wait_for_event)(StreamHandle stream, EventHandle event, unsigned flags);
  Status (*copy_to_device)(Address to, const void* from, std::size_t bytes, StreamHandle stream);
  Status (*copy_to_host)(void* to, Address from, std::size_t bytes, StreamHandle stream);
  Status (*copy_on_device)(Address to, Address from, std::size_t bytes, StreamHandle stream);
  Status (*copy_pitched)(const PitchedCopy* copy, StreamHandle stream);
  Status (*fill)(Address to, unsigned char value, std::size_t bytes, StreamHandle stream);
  Status (*launch)(FunctionHandle function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned group_x, unsigned group_y, unsigned group_z, unsigned shared_bytes,
                   StreamHandle stream, void** parameters, void** extra);

  Status (*create_graph)(GraphHandle* graph, unsigned flags);
  Status (*destroy_graph)(GraphHandle graph);
  Status (*add_copy_node)(NodeHandle* node, GraphHandle graph, const NodeHandle* after,
                          std::size_t after_count, const CopyNode* copy, ContextHandle context);
  Status (*add_fill_node)(NodeHandle* node, GraphHandle graph, const NodeHandle* after,
                          std::size_t after_count, const FillNode* fill, ContextHandle context);
  Status (*add_kernel_node)(NodeHandle* node, GraphHandle graph, const NodeHandle* after,
                            std::size_t after_count, const KernelNode* kernel);
  Status (*instantiate_graph)(RunnableGraphHandle* runnable, GraphHandle graph, NodeHandle* culprit,
                              char* log, std::size_t log_size);
  Status (*destroy_runnable_graph)(RunnableGraphHandle runnable);
  Status (*launch_graph)(RunnableGraphHandle runnable, StreamHandle stream);
};

/// Loads and starts the driver on first use. Throws BackendUnavailable if it cannot.
const Api& api();

/// The driver's name and words for a status.
std::string describe(Status status);

/// Throws OutOfMemory or DeviceError unless `status` is success. `action` follows "could not".
void check(Status status, std::string_view action);

/// The same for the status of a wait, which tells of work that was queued earlier.
void check_work(Status status);

}  // namespace kiln::cuda
