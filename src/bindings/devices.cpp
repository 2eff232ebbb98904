// The C interface's accelerators and memory.
#include <optional>
#include <utility>

#include "bindings/conversions.hpp"
#include "bindings/outcome.hpp"
#include "kiln/context.hpp"

using namespace kiln;
using namespace kiln::bindings;

namespace {

template <class T>
std::optional<T> setting(std::int32_t value) {
  return value == -1 ? std::nullopt : std::optional(static_cast<T>(value));
}

kiln_device describe(const Device& device) {
  const DeviceProperties& properties = device.properties();
  std::uint32_t missing = 0;
  for (const Feature feature : properties.missing_features)
    missing |= 1U << static_cast<int>(feature);
  return {properties.memory_bytes,
          static_cast<std::int32_t>(device.backend()),
          static_cast<std::int32_t>(properties.kind),
          properties.compute_units,
          properties.warp_size,
          properties.max_group_size,
          static_cast<std::int32_t>(properties.shared_bytes_per_group),
          missing,
          device.name().c_str()};
}

Task<> open(kiln_options given, kiln_accelerator** opened, kiln_device* device) {
  const Context context({.backend = setting<Backend>(given.backend),
                         .wasm_workers = setting<int>(given.wasm_workers),
                         .disk_cache = setting<bool>(given.disk_cache)});
  const AcceleratorOptions options{.checked = setting<bool>(given.checked),
                                   .fast_math = setting<bool>(given.fast_math),
                                   .reproducible_math = setting<bool>(given.reproducible_math),
                                   .doubles = setting<DoubleMode>(given.doubles),
                                   .stack_bytes = setting<std::int64_t>(given.stack_bytes),
                                   .heap_bytes = setting<std::int64_t>(given.heap_bytes)};
  Accelerator accelerator = co_await context.create_accelerator_async(options);
  *opened = new kiln_accelerator{std::move(accelerator)};
  *device = describe((*opened)->accelerator.device());
}

std::size_t count_of(const kiln_view& view) {
  return static_cast<std::size_t>(view.extent[0] * view.extent[1] * view.extent[2]);
}

}  // namespace

kiln_outcome* kiln_open(const kiln_options* options, kiln_accelerator** opened,
                        kiln_device* device) {
  return attempt([&] { return open(*options, opened, device); });
}

void kiln_close(kiln_accelerator* accelerator) { delete accelerator; }

kiln_outcome* kiln_synchronize(kiln_accelerator* accelerator) {
  return attempt([&] { return accelerator->stream().synchronize_async(); });
}

kiln_outcome* kiln_flush(kiln_accelerator* accelerator) {
  return attempt([&] { accelerator->stream().flush(); });
}

kiln_outcome* kiln_allocate(kiln_accelerator* accelerator, std::int64_t bytes, int is_zeroed,
                            std::uint64_t* buffer) {
  return attempt([&] {
    *buffer = accelerator->stream().allocate(detail::shape_of(bytes), 1, is_zeroed != 0);
  });
}

void kiln_free(std::uint64_t buffer) { detail::StreamHandle::free(buffer); }

kiln_outcome* kiln_write(kiln_accelerator* accelerator, const kiln_view* to, const void* from) {
  return attempt([&] { accelerator->stream().write(region_from(*to), from, count_of(*to)); });
}

kiln_outcome* kiln_read(kiln_accelerator* accelerator, void* to, const kiln_view* from) {
  return attempt([&] {
    return accelerator->stream().read_async(to, count_of(*from), region_from(*from), {});
  });
}

kiln_outcome* kiln_copy(kiln_accelerator* accelerator, const kiln_view* to, const kiln_view* from) {
  return attempt([&] { accelerator->stream().copy(region_from(*to), region_from(*from)); });
}
