#include "runtime/kernels/kernel_cache.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "kiln/error.hpp"
#include "os/standard_floats.hpp"
#include "runtime/kernels/launch_arguments.hpp"
#include "runtime/kernels/native/kernel_store.hpp"
#include "runtime/native/background.hpp"
#include "runtime/profiling/profiler.hpp"
#include "runtime/tasks/blocking.hpp"
#include "support/format.hpp"
#include "targets/common/scratch.hpp"
#include "targets/common/specialization.hpp"

namespace kiln::runtime {
namespace {

/// Of each kind that a kernel falls back to, apart from the most general.
constexpr int most_fallbacks = 8;

double milliseconds_since(double start) { return (profile_clock() - start) * 1e3; }

Detail less_than(Detail detail) { return static_cast<Detail>(static_cast<int>(detail) - 1); }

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

std::string describe(const LanguageUse& uses, thread_memory::Sizes sizes) {
  std::vector<std::string> parts;
  if (uses.stack) parts.push_back(format("a stack of {} bytes for each thread", sizes.stack));
  if (uses.heap) parts.push_back(format("a heap of {} bytes for each thread", sizes.heap));
  if (uses.indirect_calls) parts.emplace_back("indirect calls");
  return join(parts, ", and ");
}

}  // namespace

KernelCache::KernelCache(Engine& engine, const DeviceProperties& device, Log& log,
                         CodeOptions options, Settings settings)
    : engine_(engine),
      device_(device),
      log_(log),
      options_(options),
      settings_(std::move(settings)),
      finest_(engine.needs_ir() ? Detail::values : Detail::none),
      coarsest_(engine.has_addresses() ? Detail::none : Detail::sharing) {}

KernelCache::~KernelCache() {
  if constexpr (!in_page) dismiss_jobs(this);
}

LaunchShape KernelCache::shape_for(const RegisteredKernel& kernel, const Groups& groups) const {
  return checked_shape(groups, kernel.image.needs.shared_array_bytes, device_,
                       engine_.group_axis_limits());
}

std::optional<targets::Scratch> KernelCache::scratch_for(const KernelImage& image) const {
  if (!engine_.wants_scratch()) return {};
  return targets::scratch_for(image, options_.thread_memory, device_.memory_bytes,
                              device_.compute_units, device_.kind == DeviceKind::gpu);
}

Variant& KernelCache::find(const RegisteredKernel& kernel, const LaunchShape& asked,
                           const LaunchArguments& arguments, Purpose purpose) {
  const std::lock_guard lock(mutex_);
  Variants& known = by_kernel_[&kernel];
  if (known.latest_fingerprint == arguments.fingerprint(finest_) && asked == *known.latest) {
    return *known.latest;
  }
  const LaunchShape shape = within_bound(asked, kernel, known);
  auto& by_fingerprint = known.by_shape_and_fingerprint[shape];
  auto found = by_fingerprint.end();
  for (Detail detail = finest_;; detail = less_than(detail)) {
    const std::string_view fingerprint = arguments.fingerprint(detail);
    found = by_fingerprint.find(fingerprint);
    if (found == by_fingerprint.end() && take_room(kernel, known, detail)) {
      Variant& added = add(kernel, shape, arguments.specialization(detail));
      found = by_fingerprint.emplace(fingerprint, &added).first;
    }
    if (found != by_fingerprint.end()) break;
  }
  if (purpose == Purpose::launch) std::tie(known.latest_fingerprint, known.latest) = *found;
  return *found->second;
}

LaunchShape KernelCache::within_bound(const LaunchShape& shape, const RegisteredKernel& kernel,
                                      const Variants& known) const {
  const auto& shapes = known.by_shape_and_fingerprint;
  if (shape.dynamic_shared_bytes == 0 || !engine_.needs_ir() ||
      std::cmp_less(shapes.size(), settings_.max_variants) || shapes.contains(shape)) {
    return shape;
  }
  return with_shared_rounded(shape, kernel.image.needs.shared_array_bytes, device_);
}

bool KernelCache::take_room(const RegisteredKernel& kernel, Variants& known, Detail detail) const {
  if (detail <= coarsest_ || kernel.image.needs.specialized_values) return true;
  const int most = detail == Detail::values ? settings_.max_variants
                                            : std::min(settings_.max_variants, most_fallbacks);
  int& count = known.count_by_detail.at(static_cast<std::size_t>(detail));
  if (count == most) return false;
  if (++count == most && detail == Detail::values) {
    log_.write(LogTopic::compile,
               format("{}: it has its {} variants, so any more will be general ones",
                      kernel.image.name, most));
  }
  return true;
}

Variant& KernelCache::latest(const RegisteredKernel& kernel, int rank) {
  const std::lock_guard lock(mutex_);
  Variant*& variant = by_kernel_[&kernel].latest;
  if (variant == nullptr) {
    variant = &add(kernel, usual_shape(engine_, device_, rank),
                   targets::general_specialization(kernel.image.layout));
  }
  return *variant;
}

Variant& KernelCache::numbered(std::uint32_t number) {
  const std::lock_guard lock(mutex_);
  return *variants_.at(number);
}

Variant& KernelCache::add(const RegisteredKernel& kernel, const LaunchShape& shape,
                          passes::Specialization specialization,
                          std::vector<targets::SteadyValue> steady) {
  if (shape.over_groups) {
    specialization.group = {shape.group, static_cast<std::uint32_t>(device_.warp_size),
                            shape.dynamic_shared_bytes, shape.serves_less_shared};
  }
  specialization.thread_memory = options_.thread_memory;
  const auto number = static_cast<std::uint32_t>(variants_.size());
  std::unique_ptr<Variant> variant(
      new Variant{shape, kernel, number, std::move(specialization), std::move(steady)});
  return *variants_.emplace_back(std::move(variant));
}

const std::string& KernelCache::source(Variant& variant) {
  const std::lock_guard lock(variant.mutex);
  obtain_code(variant);
  return variant.code->source;
}

void KernelCache::compile(Variant& variant) {
  const std::lock_guard lock(variant.mutex);
  if (variant.program) return;
  obtain_code(variant);
  const double start = profile_clock();
  load(variant);
  log_.write(LogTopic::compile,
             format("{}: the driver loaded variant {} in {:.3f} ms", variant.kernel.image.name,
                    variant.number, milliseconds_since(start)));
  if constexpr (!in_page) {
    if (settings_.store && !variant.was_kept && !settings_.store->keep(variant)) {
      log_.write(LogTopic::compile,
                 format("{}: variant {} could not be kept in {}", variant.kernel.image.name,
                        variant.number, settings_.store->directory()));
    }
  }
  variant.binary = {};
  if (Profiler* profiler = settings_.profiler) {
    profiler->note_compiling(variant.kernel, variant.program.get(), start);
  }
  start_watching(variant);
  variant.loaded.store(true, std::memory_order_release);
}

void KernelCache::load(Variant& variant) {
  const os::StandardFloats floats;
  try {
    variant.program = engine_.load(*variant.code, variant.binary);
  } catch (const Error&) {
    if (in_page || variant.binary.empty()) throw;
    // A driver may refuse even its own binary, and the source will still do.
    variant.binary.clear();
    variant.was_kept = false;
    load(variant);
  }
}

void KernelCache::obtain_code(Variant& variant) {
  if (variant.code) return;
  const double start = profile_clock();
  generate(variant);
  if (settings_.profiler != nullptr)
    settings_.profiler->note_compiling(variant.kernel, nullptr, start);

  const std::string& name = variant.kernel.image.name;
  log_.write(
      LogTopic::compile,
      format("{}: {} {}variant {} from {} in {:.3f} ms", name,
             variant.was_kept ? "read" : "generated", variant.steady.empty() ? "" : "steady ",
             variant.number, variant.was_kept ? in_page ? "the cache" : "the disk cache" : "IR",
             milliseconds_since(start)));
  if (const std::string uses = describe(variant.kernel.image.uses, options_.thread_memory);
      !uses.empty()) {
    log_.write(LogTopic::compile, format("{}: it has {}", name, uses));
  }
  if (log_.wants(LogTopic::code)) {
    log_.write(LogTopic::code,
               format("{}, variant {}:\n{}", name, variant.number, variant.code->source));
  }
}

targets::Order KernelCache::order_for(const Variant& variant) const {
  const KernelImage& image = variant.kernel.image;
  targets::Order order = targets::order_for(image, options_.checked && engine_.needs_ir());
  targets::Kernel& kernel = order.kernel;
  kernel.rank = variant.rank;
  kernel.group = variant.group;
  kernel.over_groups = variant.over_groups;
  kernel.coarsening = variant.coarsening;
  kernel.fast_math = options_.fast_math;
  kernel.reproducible_math = options_.reproducible_math;
  kernel.doubles = options_.doubles;
  kernel.steady = variant.steady;
  kernel.is_watched = options_.auto_specialize != false;
  kernel.scratch = scratch_for(image);
  order.specialization = variant.specialization;
  order.builtins = variant.kernel.builtins;
  order.quirks = options_.quirks;
  engine_.describe_in(order);
  return order;
}

}  // namespace kiln::runtime
