#include "backends/webgpu/program.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "backends/common/grid.hpp"
#include "kiln/error.hpp"
#include "passes/lower/grid/folded_grid.hpp"
#include "passes/lower/memory/scratch.hpp"
#include "support/format.hpp"
#include "targets/webgpu/pipeline.hpp"

namespace kiln::webgpu {
namespace {

const GpuBuffer& buffer_behind(Session& session, const shader::LaunchPlan::Buffer& buffer,
                               std::span<const std::byte> arguments) {
  for (const std::uint32_t position : buffer.pointers) {
    std::uint64_t pointer = 0;
    std::memcpy(&pointer, &arguments[position], sizeof pointer);
    if (const runtime::Block* block = session.block_at(pointer)) {
      return static_cast<const GpuBuffer&>(*block);
    }
  }
  return session.buffer_for_empty_views();
}

void check_binding_count(std::span<const Binding> bindings, const Limits& limits,
                         const std::string& kernel) {
  const auto count = std::ranges::count_if(
      bindings, [](const Binding& binding) { return binding.kind != Binding::Kind::arguments; });
  if (std::cmp_less_equal(count, limits.storage_bindings)) return;
  throw UnsupportedFeature(
      format("kernel '{}' needs {} bindings, and this WebGPU device has {}. Its buffers are too "
             "large to share bindings of {} bytes: split the work among several launches",
             kernel, count, limits.storage_bindings, limits.buffer_bytes));
}

}  // namespace

LoadedShader::LoadedShader(Session& session, shader::LaunchPlan plan, runtime::GroupShape step,
                           const Target& target, const std::string& source)
    : session_(session),
      plan_(std::move(plan)),
      step_(step),
      arguments_(plan_.argument_bytes),
      sizes_(plan_.buffers.size()) {
  const auto lock = session_.lock();
  if (!has_uniform_arguments(plan_, target)) {
    large_arguments_ = session_.create_buffer(plan_.argument_bytes);
  }
  if (!plan_.constants.empty()) {
    constants_ = session_.create_buffer(plan_.constants.size());
    session_.gpu().write(constants_->object, 0, std::as_bytes(std::span(plan_.constants)));
  }
  const std::vector<Binding> layout = bindings();
  check_binding_count(layout, session_.limits, plan_.kernel_name);
  pipeline_ = session_.gpu().create_pipeline(plan_.kernel_name, source, layout);
}

std::vector<Binding> LoadedShader::bindings() const {
  using enum Binding::Kind;
  std::vector<Binding> all{{arguments_binding, large_arguments_ ? read_only : arguments}};
  if (constants_) all.push_back({constants_binding, read_only});
  if (plan_.has_scratch) all.push_back({scratch_binding, writable});
  for (std::uint32_t index = 0; index < plan_.buffers.size(); ++index) {
    if (!plan_.buffers[index].is_accessed) continue;
    all.push_back(
        {first_buffer_binding + index, plan_.buffers[index].is_written ? writable : read_only});
  }
  return all;
}

/// Also notes the sizes of the buffers.
Handle LoadedShader::bind(const runtime::Launch& launch, std::uint64_t scratch_bytes) const {
  ranges_.assign(
      1, large_arguments_ ? large_arguments_->range() : BoundRange{nullptr, plan_.argument_bytes});
  if (constants_) ranges_.push_back(constants_->range());
  if (plan_.has_scratch) ranges_.push_back(session_.scratch(scratch_bytes).range());
  for (std::size_t index = 0; index < plan_.buffers.size(); ++index) {
    const GpuBuffer& buffer = buffer_behind(session_, plan_.buffers[index], launch.arguments);
    sizes_[index] = buffer.bytes;
    if (plan_.buffers[index].is_accessed) ranges_.push_back(buffer.range());
  }
  return session_.bind_group(pipeline_.get(), ranges_);
}

void LoadedShader::dispatch(const runtime::Launch& launch) const {
  const auto dispatch_grid = [&](const backends::Grid& grid) {
    backends::write_to_header(grid, launch, launch.arguments);
    if (plan_.scratch_for_group != 0) return dispatch_in_slices(launch, grid.groups);
    dispatch(launch, bind(launch, passes::pool_bytes), {grid.groups}, fold_grid(grid.groups));
  };
  backends::for_each_grid(launch.extent, step_, dispatch_grid, most_groups);
}

void LoadedShader::dispatch_in_slices(const runtime::Launch& launch, const Groups& groups) const {
  const std::uint32_t all = groups[0] * groups[1] * groups[2];
  const auto at_once = static_cast<std::uint32_t>(
      std::min<std::uint64_t>({(most_scratch_bytes - passes::pool_bytes) / plan_.scratch_for_group,
                               all, passes::most_groups_on_axis}));
  Handle bind_group = bind(launch, passes::pool_bytes + at_once * plan_.scratch_for_group);
  for (std::uint32_t first = 0; first < all; first += at_once) {
    dispatch(launch, bind_group, {groups, first}, {std::min(at_once, all - first), 1, 1});
  }
}

void LoadedShader::dispatch(const runtime::Launch& launch, Handle bind_group,
                            const shader::ShaderHeader& header, const Groups& groups) const {
  plan_.write_arguments(arguments_, launch.arguments, launch.header_offset, header, sizes_);
  std::span<const std::byte> carried = arguments_;
  if (large_arguments_) {
    session_.gpu().write(large_arguments_->object, 0, std::exchange(carried, {}));
  }
  session_.gpu().dispatch(pipeline_.get(), bind_group, carried, groups);
}

}  // namespace kiln::webgpu
