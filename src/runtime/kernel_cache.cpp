#include "runtime/kernel_cache.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "image/launch_abi.hpp"
#include "ir/binary.hpp"
#include "passes/analysis/features.hpp"
#include "passes/analysis/reached_operations.hpp"
#include "runtime/launch_arguments.hpp"
#include "support/format.hpp"

namespace kiln::runtime {
namespace {

using Clock = std::chrono::steady_clock;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

/// Large enough that it gets the group which a back end likes best.
Extent ample_extent(int rank) {
  Extent extent{1, 1, 1};
  std::fill_n(extent.begin(), rank, 1 << 20);
  return extent;
}

LaunchShape usual_shape(const Engine& engine, const DeviceProperties& device, int rank) {
  if (rank > 0) return {rank, engine.group_for(ample_extent(rank))};
  const auto threads = static_cast<std::uint32_t>(std::min(256, device.max_group_size));
  return {.rank = 1, .group = {threads, 1, 1}, .over_groups = true};
}

}  // namespace

LaunchShape KernelCache::shape_for(const RegisteredKernel& kernel, const Groups& groups) {
  const std::lock_guard lock(mutex_);
  std::optional<std::uint64_t>& bytes = by_kernel_[&kernel].static_shared_bytes;
  if (!bytes) bytes = static_shared_bytes(ir::decode(kernel.image.ir));
  return checked_shape(groups, *bytes, device_, engine_.group_axis_limits());
}

Variant& KernelCache::find(const RegisteredKernel& kernel, const LaunchShape& shape,
                           const LaunchArguments& arguments, Purpose purpose) {
  const std::string_view fingerprint = engine_.needs_ir() ? arguments.fingerprint() : "";

  const std::lock_guard lock(mutex_);
  Variants& known = by_kernel_[&kernel];
  auto& by_fingerprint = known.by_shape_and_fingerprint[shape];
  auto found = by_fingerprint.find(fingerprint);
  if (found == by_fingerprint.end()) {
    Variant& added = add(kernel, shape, arguments.specialization());
    found = by_fingerprint.emplace(fingerprint, &added).first;
  }
  if (purpose == Purpose::launch) known.latest = found->second;
  return *found->second;
}

Variant& KernelCache::latest(const RegisteredKernel& kernel, int rank) {
  const std::lock_guard lock(mutex_);
  Variant*& variant = by_kernel_[&kernel].latest;
  if (variant == nullptr) {
    variant = &add(kernel, usual_shape(engine_, device_, rank),
                   general_specialization(kernel.image.layout));
  }
  return *variant;
}

Variant& KernelCache::numbered(std::uint32_t number) {
  const std::lock_guard lock(mutex_);
  return *variants_.at(number);
}

Variant& KernelCache::add(const RegisteredKernel& kernel, const LaunchShape& shape,
                          passes::Specialization specialization) {
  if (shape.over_groups) {
    specialization.group = {shape.group, static_cast<std::uint32_t>(device_.warp_size),
                            shape.dynamic_shared_bytes};
  }
  const auto number = static_cast<std::uint32_t>(variants_.size());
  std::unique_ptr<Variant> variant(new Variant{shape, kernel, number, std::move(specialization)});
  return *variants_.emplace_back(std::move(variant));
}

const std::string& KernelCache::source(Variant& variant) {
  const std::lock_guard lock(variant.mutex);
  return generated(variant);
}

const Program& KernelCache::program(Variant& variant) {
  const std::lock_guard lock(variant.mutex);
  if (variant.program) return *variant.program;
  const std::string& text = generated(variant);
  const auto start = Clock::now();
  variant.program = engine_.load(*variant.code, text);
  variant.code.reset();
  log_.write(LogTopic::compile,
             format("{}: the driver loaded variant {} in {:.3f} ms", variant.kernel.image.name,
                    variant.number, milliseconds_since(start)));
  return *variant.program;
}

const std::string& KernelCache::generated(Variant& variant) {
  if (variant.source) return *variant.source;
  const auto start = Clock::now();
  const KernelImage& image = variant.kernel.image;
  auto code = std::make_unique<KernelCode>();
  code->name = image.name;
  code->host_entry = variant.kernel.host_entry;
  code->fast_math = options_.fast_math;
  code->doubles = options_.doubles;
  code->coarsening = variant.coarsening;
  code->group = variant.group;
  code->header_offset = header_offset(image.layout.size);
  code->rank = variant.rank;
  code->over_groups = variant.over_groups;
  code->dynamic_shared_bytes = variant.dynamic_shared_bytes;
  code->warp_size = device_.warp_size;
  if (engine_.needs_ir()) {
    code->module = ir::decode(options_.checked ? image.checked_ir : image.ir);
    passes::specialize(code->module, variant.specialization);
    variant.prints = passes::functions_reaching(code->module, ir::Op::print)[code->module.entry];
    variant.uses_float_pairs =
        options_.doubles == DoubleMode::float_pair && passes::find_features(code->module).doubles;
  }
  const std::string& text = variant.source.emplace(engine_.generate(*code));
  variant.sites.assign(code->module.sites.begin(), code->module.sites.end());
  variant.code = std::move(code);

  log_.write(LogTopic::compile, format("{}: generated variant {} from IR in {:.3f} ms", image.name,
                                       variant.number, milliseconds_since(start)));
  if (log_.wants(LogTopic::code)) {
    log_.write(LogTopic::code, format("{}, variant {}:\n{}", image.name, variant.number, text));
  }
  return text;
}

}  // namespace kiln::runtime
