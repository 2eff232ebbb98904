#include "runtime/launches/completed_call.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/regions/extents.hpp"
#include "runtime/streams/stream.hpp"
#include "support/bits.hpp"

namespace kiln::runtime {
namespace {

std::int64_t scratch_bytes(const targets::Scratch& scratch, const detail::KernelCall& call) {
  const std::int64_t indices = count_indices(call.extent).value_or(INT64_MAX);
  const std::int64_t wanted = std::clamp<std::int64_t>(indices, 1, scratch.most_threads);
  if (call.groups == nullptr) {
    return scratch.bytes_for_thread *
           std::min<std::int64_t>(round_up<std::int64_t>(wanted, targets::Scratch::group_threads),
                                  scratch.most_threads);
  }
  const std::int64_t group = count_indices(detail::shape_of(call.groups->size)).value_or(1);
  return scratch.bytes_for_thread * group *
         std::clamp<std::int64_t>(scratch.most_threads / group, 1, wanted);
}

}  // namespace

CompletedCall::CompletedCall(const detail::StreamHandle& stream, const RegisteredKernel& kernel,
                             const detail::KernelCall& given, bool launches)
    : arguments_(kernel.image.layout.size), call_(given) {
  const ArgumentLayout& layout = kernel.image.layout;
  std::memcpy(arguments_.data(), given.arguments, layout.given_size);
  call_.arguments = arguments_.data();

  for (std::uint32_t index = 0; index < layout.symbols.size / sizeof(std::uint64_t); ++index) {
    // The host's compiler drops a symbol that nothing there can point to.
    const void* own = kernel.host_symbols[kernel.image.first_symbol + index];
    const std::uint64_t address =
        own != nullptr ? reinterpret_cast<std::uintptr_t>(own) : made_up_address(index);
    std::memcpy(&arguments_[layout.symbols.offset + index * sizeof address], &address,
                sizeof address);
  }

  const std::optional<targets::Scratch> scratch =
      stream.get().device().kernels.scratch_for(kernel.image);
  if (!scratch) return;
  const std::int64_t bytes = launches ? scratch_bytes(*scratch, given) : thread_memory::alignment;
  scratch_ = stream.allocate(detail::shape_of(bytes), 1, /*zeroed=*/false);
  std::memcpy(&arguments_[scratch->view], &scratch_, sizeof scratch_);
}

}  // namespace kiln::runtime
