#include "runtime/streams/self_checks.hpp"

#include "kiln/detail/intrinsics.hpp"
#include "runtime/streams/stream.hpp"
#include "targets/checks/self_checks.hpp"

namespace kiln::runtime {
namespace {

/// It is never destroyed, so that it outlives any global.
const RegisteredKernel& own_kernel(const char* name, const ArgumentLayout& layout,
                                   std::string_view builtins) {
  return *new RegisteredKernel(*new KernelImage{"", "", name, layout, "", ""}, builtins);
}

void launch(Stream& stream, const RegisteredKernel& kernel, std::int64_t threads,
            const void* arguments) {
  OpenDevice& device = stream.device();
  const ArgumentLayout& layout = kernel.image.layout;
  LaunchArguments bound(layout, arguments, layout.alignment, device, /*packed=*/false);
  const Extent extent{threads, 1, 1};
  const LaunchShape shape{1, device.engine->group_for(extent)};
  stream.launch(device.kernels.find(kernel, shape, bound, KernelCache::Purpose::launch), extent,
                bound.bytes());
}

/// A page has only the builtins that the kernel's own table brings.
void check_float_pairs(Stream& stream, const RegisteredKernel& reliant) {
  namespace check = targets::float_pair_check;
  static const RegisteredKernel& kernel =
      own_kernel(check::name, {sizeof check::trials, alignof(check::Trial)}, reliant.builtins);
  launch(stream, kernel, 1, check::trials.data());
}

void check_order_between_groups(Stream& stream) {
  namespace check = targets::order_check;
  static const RegisteredKernel& kernel =
      own_kernel(check::name, {sizeof(detail::ViewOrigin), alignof(detail::ViewOrigin), {0}}, "");
  // Not from the pool, whose upkeep would wait for the launch that needs this check.
  constexpr std::size_t bytes = 2 * check::senders * 4;
  const std::shared_ptr<Memory> memory = stream.device().engine->allocate(bytes);
  stream.submit_now([&](Queue& queue) { queue.zero(*memory, 0, bytes); });
  const detail::ViewOrigin view{add_buffer({stream.shared_device(), memory, bytes})};
  const std::shared_ptr<void> removal(nullptr, [&](void*) { remove_buffer(view.handle); });
  launch(stream, kernel, check::senders, &view);
}

}  // namespace

void launch_self_check(Stream& stream, SelfCheck check, const RegisteredKernel& reliant) {
  check == SelfCheck::float_pairs ? check_float_pairs(stream, reliant)
                                  : check_order_between_groups(stream);
}

}  // namespace kiln::runtime
