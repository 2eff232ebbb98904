/* The run time as other languages see it. It knows no C++ types and throws nothing.
 *
 * A call that can fail or take time gives an outcome. That is null if it has succeeded already, and
 * otherwise goes to kiln_finish. Whatever the call writes to must last until then.
 *
 * In a kernel's arguments, a view starts with its buffer and its offset, as a kiln_view does. Then
 * comes, by its kind in image/description.hpp:
 *
 *   pointer             nothing
 *   view, of one axis   the extent as an int64_t
 *   strided_view        the extent as an int64_t, and the stride as an int32_t
 *   view, of more       for each axis, the extent and the stride as two int32_t
 */
#pragma once

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): it is C */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_accelerator kiln_accelerator;
typedef struct kiln_kernel kiln_kernel;
typedef struct kiln_module kiln_module;
typedef struct kiln_outcome kiln_outcome;

/* From KILN_ERROR on, each is the exception of that name in <kiln/error.hpp>. */
typedef enum kiln_status {
  KILN_DONE,
  KILN_PENDING, /* Only in a page, which is told when to ask again. */
  KILN_AGAIN,   /* The call did nothing but prepare, and is to be repeated. */
  KILN_ERROR,
  KILN_INVALID_ARGUMENT,
  KILN_OUT_OF_MEMORY,
  KILN_BACKEND_UNAVAILABLE,
  KILN_UNSUPPORTED_FEATURE,
  KILN_MISSING_KERNEL,
  KILN_KERNEL_FAULT,
  KILN_DEVICE_ERROR,
  KILN_DEVICE_LOST,
} kiln_status;

/* Waits, except in a page. Unless it gives KILN_PENDING, the outcome is gone. */
kiln_status kiln_finish(kiln_outcome* outcome);
/* Of the latest error that this thread has finished. */
const char* kiln_message(void);

/* Each is as in ContextOptions or AcceleratorOptions, or -1 if it is not set. */
typedef struct kiln_options {
  int32_t backend;
  int32_t disk_cache;
  int32_t wasm_workers;
  int32_t checked;
  int32_t fast_math;
  int32_t reproducible_math;
  int32_t doubles;
  int32_t stack_bytes;
  int32_t heap_bytes;
} kiln_options;

/* As in DeviceProperties. */
typedef struct kiln_device {
  int64_t memory_bytes;
  int32_t backend;
  int32_t kind;
  int32_t compute_units;
  int32_t warp_size;
  int32_t max_group_size;
  int32_t shared_bytes_per_group;
  uint32_t missing_features; /* A bit for each. */
  const char* name;          /* It lasts as long as the accelerator. */
} kiln_device;

kiln_outcome* kiln_open(const kiln_options* options, kiln_accelerator** opened,
                        kiln_device* device);
void kiln_close(kiln_accelerator* accelerator);
kiln_outcome* kiln_synchronize(kiln_accelerator* accelerator);
kiln_outcome* kiln_flush(kiln_accelerator* accelerator);

/* The axes that it lacks have an extent of 1. */
typedef struct kiln_view {
  uint64_t buffer;
  int64_t offset; /* In bytes. */
  int64_t extent[3];
  int64_t stride[3]; /* In elements. */
  int32_t rank;
  int32_t element_size;
} kiln_view;

kiln_outcome* kiln_allocate(kiln_accelerator* accelerator, int64_t bytes, int is_zeroed,
                            uint64_t* buffer);
void kiln_free(uint64_t buffer);
/* The host's side has the elements row by row. A write is done with it on return. */
kiln_outcome* kiln_write(kiln_accelerator* accelerator, const kiln_view* to, const void* from);
kiln_outcome* kiln_read(kiln_accelerator* accelerator, void* to, const kiln_view* from);
kiln_outcome* kiln_copy(kiln_accelerator* accelerator, const kiln_view* to, const kiln_view* from);

/* Copies an encoded KernelTable. Modules and their kernels last as long as the process. */
kiln_outcome* kiln_load(const char* table, const kiln_module** module);
kiln_outcome* kiln_find_kernel(const kiln_module* module, const char* name, kiln_kernel** kernel,
                               int32_t* argument_bytes);

typedef struct kiln_grid {
  int64_t extent[3]; /* Of indices, or else of groups. */
  int64_t group[3];
  int64_t shared_bytes;
  int32_t rank;
  int32_t group_rank; /* Zero for a launch over an extent. */
  int32_t has_long_index;
} kiln_grid;

/* Both are done with the arguments on return. Only a launch in a page can give KILN_AGAIN. */
kiln_outcome* kiln_launch(kiln_accelerator* accelerator, kiln_kernel* kernel, const kiln_grid* grid,
                          const void* arguments);
kiln_outcome* kiln_warm_up(kiln_accelerator* accelerator, kiln_kernel* kernel,
                           const kiln_grid* grid, const void* arguments);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */
