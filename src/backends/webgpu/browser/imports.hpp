// The functions of this folder's JavaScript. A Handle is an object's number, and one that is
// returned is a share, to be released. Text that is returned is from malloc. Sizes are doubles.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

#include "backends/webgpu/gpu.hpp"

namespace kiln::webgpu {

struct Description {
  std::uint32_t is_software;
  std::uint32_t buffer_bytes;
  std::uint32_t storage_bindings;
  std::uint32_t uniform_bytes;
  std::uint32_t shared_bytes;
  std::uint32_t group_threads;
  std::uint32_t subgroup_size;
  std::uint32_t has_f16;
};

enum class FailureKind : std::uint32_t { device_error, out_of_memory, invalid_argument };

extern "C" {
void kiln_webgpu_release(Handle object);

Handle kiln_webgpu_find();
Handle kiln_webgpu_open();
Handle kiln_webgpu_adopt(Handle device);
bool kiln_webgpu_is_settled(Handle request);
char* kiln_webgpu_refusal(Handle request);
char* kiln_webgpu_describe(Handle request, Description* description);

Handle kiln_webgpu_create_queue(Handle request);
void kiln_webgpu_close_queue(Handle queue);
Handle kiln_webgpu_device(Handle queue);
Handle kiln_webgpu_device_queue(Handle queue);
bool kiln_webgpu_is_lost(Handle queue);
char* kiln_webgpu_loss(Handle queue);

Handle kiln_webgpu_create_buffer(Handle queue, double bytes, std::uint32_t usage);
void kiln_webgpu_destroy_buffer(Handle queue, Handle buffer);
Handle kiln_webgpu_hold_buffer(Handle buffer, double* size_and_usage);
Handle kiln_webgpu_vet_buffer(Handle queue, Handle buffer);
Handle kiln_webgpu_create_pipeline(Handle queue, const char* name, const char* source,
                                   const Binding* bindings, std::size_t count);
Handle kiln_webgpu_create_bind_group(Handle queue, Handle pipeline, const BoundRange* ranges);

void kiln_webgpu_dispatch(Handle queue, Handle pipeline, Handle bind_group,
                          const std::byte* arguments, std::size_t bytes, std::uint32_t x,
                          std::uint32_t y, std::uint32_t z);
void kiln_webgpu_copy(Handle queue, Handle to, double to_offset, Handle from, double from_offset,
                      double bytes);
void kiln_webgpu_clear(Handle queue, Handle buffer, double offset, double bytes);
void kiln_webgpu_write(Handle queue, Handle to, double offset, const std::byte* from,
                       std::size_t bytes);
Handle kiln_webgpu_read(Handle queue, Handle from, double offset, double bytes);
void kiln_webgpu_fetch(Handle copy, double offset, std::byte* to, double bytes);
void kiln_webgpu_drop_copy(Handle copy);

void kiln_webgpu_flush(Handle queue);
bool kiln_webgpu_has_clock(Handle queue);
Handle kiln_webgpu_fence(Handle queue, bool is_timed);
bool kiln_webgpu_poll(Handle fence, double* seconds_and_errors);
std::size_t kiln_webgpu_error_count(Handle queue);
char* kiln_webgpu_error(Handle queue, std::size_t index, FailureKind* kind);
}

inline Object take(Handle share) { return {share, kiln_webgpu_release}; }

inline std::string take(char* text) {
  const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
  return text;
}

}  // namespace kiln::webgpu
