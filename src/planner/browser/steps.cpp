// A planner's way in, and its StreamHandle.
#include <optional>
#include <string>

#include "bindings/conversions.hpp"
#include "image/kernel_image.hpp"
#include "planner/browser/planner.hpp"

#define KILN_IMPORT(name) extern "C" [[clang::import_module("kiln"), clang::import_name(name)]]

/// Zero if it fails. JavaScript then has the error.
KILN_IMPORT("allocate") std::uint64_t kiln_plan_allocate(double bytes);
KILN_IMPORT("free") void kiln_plan_free(std::uint64_t buffer);
KILN_IMPORT("copy") void kiln_plan_copy(const kiln_view* to, const kiln_view* from);
KILN_IMPORT("launch")
void kiln_plan_launch(const char* kernel, const kiln_grid* grid, const void* arguments);
KILN_IMPORT("fail") void kiln_plan_fail(kiln_status status, const char* message);

namespace kiln {
namespace {

planner::Call call;
std::optional<Device> device_of_call;

struct PlanningQueue : Queue {
  PlanningQueue() : Queue({}) {}
};

Device device_from(const kiln_device& given) {
  DeviceProperties properties{.name = "",
                              .kind = static_cast<DeviceKind>(given.kind),
                              .memory_bytes = given.memory_bytes,
                              .compute_units = given.compute_units,
                              .warp_size = given.warp_size,
                              .max_group_size = given.max_group_size,
                              .shared_bytes_per_group = given.shared_bytes_per_group};
  for (std::uint32_t left = given.missing_features; left != 0; left &= left - 1) {
    properties.missing_features.push_back(static_cast<Feature>(std::countr_zero(left)));
  }
  return {static_cast<Backend>(given.backend), 0, std::move(properties)};
}

}  // namespace

// NOLINTBEGIN(readability-convert-member-functions-to-static): they are declared elsewhere
const Device& Queue::device() const { return device_of_call.value(); }

namespace detail {

runtime::Stream& StreamHandle::get() const { return *reinterpret_cast<runtime::Stream*>(&call); }

std::uint64_t StreamHandle::allocate(const Shape& extent, std::size_t element_size,
                                     bool /*zeroed*/) const {
  const std::uint64_t buffer = kiln_plan_allocate(
      static_cast<double>(extent.axes[0] * static_cast<std::int64_t>(element_size)));
  if (buffer == 0) throw OutOfMemory("an algorithm has no room for its scratch");
  return buffer;
}

void StreamHandle::free(std::uint64_t handle) noexcept {
  if (handle != 0) kiln_plan_free(handle);
}

void StreamHandle::copy(const Region& to, const Region& from) const {
  const kiln_view target = bindings::view_from(to);
  const kiln_view source = bindings::view_from(from);
  kiln_plan_copy(&target, &source);
}

void StreamHandle::launch(const KernelCall& launch) const {
  const auto [x, y, z] = launch.extent.axes;
  kiln_grid grid{{x, y, z}, {1, 1, 1}, 0, launch.extent.rank, 0, launch.index.is_long ? 1 : 0};
  if (const Groups* groups = launch.groups) {
    std::ranges::copy(shape_of(groups->size).axes, grid.group);
    grid.group_rank = groups->size.rank;
    grid.shared_bytes = groups->shared_bytes;
  }
  kiln_plan_launch(launch.kernel.type->name(), &grid, launch.arguments);
}

void Job::check_alive(const Region& /*region*/) const {}
// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace detail

extern "C" [[clang::export_name("table")]] const char* kiln_planner_table() {
  return kiln_embedded_kernels;
}

extern "C" [[clang::export_name("tableSize")]] std::size_t kiln_planner_table_size() {
  return table_bytes(kiln_embedded_kernels).size();
}

/// JavaScript fills it in, and then calls `plan`.
extern "C" [[clang::export_name("call")]] planner::Call* kiln_planner_call() { return &call; }

extern "C" [[clang::export_name("plan")]] void kiln_planner_plan() try {
  device_of_call = device_from(call.device);
  PlanningQueue queue;
  planner::plan(queue, call);
} catch (const std::exception& error) {
  kiln_plan_fail(bindings::status_of(error), error.what());
}

}  // namespace kiln
