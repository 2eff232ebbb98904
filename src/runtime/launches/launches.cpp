// StreamHandle's launches.
#include "runtime/launches/launches.hpp"

#include <algorithm>
#include <limits>

#include "kiln/detail/stream_handle.hpp"
#include "kiln/error.hpp"
#include "runtime/kernel_registry.hpp"
#include "runtime/kernels/launch_arguments.hpp"
#include "runtime/kernels/trial.hpp"
#include "runtime/launches/completed_call.hpp"
#include "runtime/launches/pointer_spaces.hpp"
#include "runtime/launches/warm_up.hpp"
#include "runtime/regions/extents.hpp"
#include "runtime/streams/buffer_use.hpp"
#include "runtime/streams/buffer_users.hpp"
#include "runtime/streams/stream.hpp"
#include "support/format.hpp"

namespace kiln::detail {

using namespace runtime;

namespace {

void check_extent(const KernelCall& call) {
  const auto count = count_indices(call.extent);
  if (!count) {
    throw InvalidArgument(
        format("an extent of {} has more than 2^63 threads", describe_extent(call.extent)));
  }
  if (!call.index.is_long && call.extent.axes[0] > std::numeric_limits<Index1D>::max()) {
    throw InvalidArgument(
        format("an extent of {} is more than Index1D can hold. Make the kernel's first parameter "
               "a LongIndex1D",
               *count));
  }
}

bool is_empty(const Shape& extent) { return std::ranges::min(extent.axes) == 0; }

LaunchShape checked_shape(OpenDevice& device, const RegisteredKernel& kernel,
                          const KernelCall& call) {
  if (call.groups != nullptr) return device.kernels.shape_for(kernel, *call.groups);
  check_extent(call);
  const Extent extent = is_empty(call.extent) ? Extent{1, 1, 1} : call.extent.axes;
  return device.kernels.shape_for(extent, call.index.rank);
}

/// Calls `use` with the variant, the completed call and its checked arguments, unless `use` is a
/// launch of no threads. A mistake is reported under the kernel's name.
void with_variant(const StreamHandle& stream, const KernelCall& given, KernelCache::Purpose purpose,
                  auto use) {
  OpenDevice& device = stream.get().device();
  const RegisteredKernel& kernel = registered(given.kernel);
  device.features.check(kernel);
  try {
    const LaunchShape shape = checked_shape(device, kernel, given);
    std::optional<CompletedCall> completed;
    if (kernel.image.layout.size != kernel.image.layout.given_size) {
      completed.emplace(stream, kernel, given, purpose == KernelCache::Purpose::launch);
    }
    const KernelCall& call = completed ? completed->get() : given;
    LaunchArguments arguments(kernel.image.layout, call.arguments, call.alignment, device);
    if (purpose == KernelCache::Purpose::launch) {
      if (is_empty(call.extent)) return;
      if (!device.is_checked) check_accesses(kernel, call, arguments);
    }
    if (shape.over_groups) arguments.ask_for_shared(shape.dynamic_shared_bytes);
    use(device.kernels.find(kernel, shape, arguments, purpose), call, arguments);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(format("cannot launch '{}': {}", kernel.image.name, error.what()));
  }
}

void note_mirror_writes(const ArgumentLayout& layout, const LaunchArguments& arguments,
                        bool is_recorded) {
  for (std::size_t view = 0; view < layout.views.size(); ++view) {
    if (std::ranges::count(layout.mirrors, layout.views[view]) == 0) continue;
    std::atomic<std::uint64_t>& writes = arguments.buffer_of(view).allocation->users->mirror_writes;
    is_recorded ? writes |= BufferUsers::recorded_write : ++writes;
  }
}

std::string describe_launch(const Variant& variant, const Shape& extent,
                            const LaunchArguments& arguments) {
  const Shape group{{variant.group[0], variant.group[1], variant.group[2]}, variant.rank};
  const std::string count = variant.over_groups ? describe_extent(extent)
                                                : format("extent {} in", describe_extent(extent));
  return format("{}, variant {}: {} groups of {}{}", variant.kernel.image.name, variant.number,
                count, describe_extent(group), arguments.describe_bindings());
}

void queue_launch(Stream& stream, Variant& plain, const KernelCall& call,
                  LaunchArguments& arguments) {
  stream.prepare(plain);
  Variant& variant = stream.device().kernels.steadiest(plain, call.extent.axes, arguments);
  if (Log& log = *stream.device().log; log.wants(LogTopic::launch)) {
    log.write(LogTopic::launch, describe_launch(variant, call.extent, arguments));
  }
  check_stored_pointers(variant, arguments);
  const std::vector<Touch> touches =
      stream.checks_order() ? find_touches(variant.kernel, call) : std::vector<Touch>();
  const BufferUse use(stream, arguments.buffers(), touches);
  Recorder* recorder = Recorder::of(stream);
  if (variant.kernel.image.uses.writes_mirrors)
    note_mirror_writes(variant.kernel.image.layout, arguments, recorder != nullptr);
  if (recorder != nullptr) return recorder->add_launch(call, variant, arguments);
  stream.launch(variant, call.extent.axes, arguments.bytes());
  use.finish();
}

}  // namespace

std::shared_ptr<const Marker> try_launch(const StreamHandle& handle, const KernelCall& given,
                                         [[maybe_unused]] bool can_wait) {
  Stream& stream = handle.get();
  stream.device().check_takes_work();
  std::shared_ptr<const Marker> compiling;
  with_variant(handle, given, KernelCache::Purpose::launch,
               [&](Variant& found, const KernelCall& call, LaunchArguments& arguments) {
                 Variant* variant = &found;
                 if constexpr (in_page) {
                   KernelCache& kernels = stream.device().kernels;
                   variant = &kernels.or_stand_in(found);
                   if (can_wait) compiling = kernels.start_generating(*variant);
                   if (can_wait && !compiling) compiling = kernels.start_self_checks(*variant);
                   if (compiling) return;
                 }
                 queue_launch(stream, *variant, call, arguments);
               });
  return compiling;
}

void check_launch(const StreamHandle& stream, const KernelCall& given) {
  const OpenDevice& device = stream.get().device();
  if (device.is_checked || is_empty(given.extent)) return;
  const RegisteredKernel& kernel = registered(given.kernel);
  const ArgumentLayout& layout = kernel.image.layout;
  std::optional<CompletedCall> completed;
  if (layout.size != layout.given_size) completed.emplace(stream, kernel, given, false);
  const KernelCall& call = completed ? completed->get() : given;
  check_accesses(kernel, call,
                 LaunchArguments(layout, call.arguments, call.alignment, device, /*packed=*/false));
}

void StreamHandle::load(KernelRecord& kernel) const {
  get();
  registered(kernel);
}

void StreamHandle::load(const char* table) const {
  get();
  decoded_table(table);
}

void StreamHandle::launch(const KernelCall& call) const {
  // While a recording is under way, it would take in the work of the page's callbacks.
  const bool can_wait = in_page && can_block() && Recorder::of(get()) == nullptr;
  while (const auto compiling = try_launch(*this, call, can_wait)) compiling->wait();
}

Task<> StreamHandle::warm_up(const KernelCall& call) const {
  const std::shared_ptr<OpenDevice>& device = get().shared_device();
  Variant* found = nullptr;
  with_variant(*this, call, KernelCache::Purpose::inspection,
               [&](Variant& variant, const KernelCall&, LaunchArguments&) { found = &variant; });
  return runtime::warm_up(device, *found);
}

std::string StreamHandle::source(const KernelCall& call) const {
  OpenDevice& device = get().device();
  std::string text;
  with_variant(*this, call, KernelCache::Purpose::inspection,
               [&](Variant& variant, const KernelCall&, LaunchArguments&) {
                 text = device.kernels.source(variant);
               });
  return text;
}

std::string StreamHandle::latest_source(KernelRecord& kernel, IndexKind index) const {
  get().device().features.check(registered(kernel));
  KernelCache& kernels = get().device().kernels;
  return kernels.source(kernels.latest(registered(kernel), index.rank));
}

}  // namespace kiln::detail
