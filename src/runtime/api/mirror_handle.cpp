#include <algorithm>

#include "kiln/error.hpp"
#include "kiln/mirror.hpp"
#include "runtime/kernel_registry.hpp"
#include "runtime/mirrors/address_space.hpp"
#include "runtime/mirrors/mirror_copy.hpp"
#include "runtime/streams/stream.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"

namespace kiln::detail {

using runtime::MirrorCopy;

namespace {

std::size_t capacity_for(const MirrorOptions& options, const DeviceProperties& device) {
  constexpr std::int64_t page = 4096;
  const std::int64_t usual =
      std::min(static_cast<std::int64_t>(runtime::usual_mirror_capacity()), device.memory_bytes);
  const std::int64_t asked = options.capacity.value_or(usual);
  if (asked <= 0 || asked > PTRDIFF_MAX - page) {
    throw InvalidArgument(format("a mirror cannot have a capacity of {} bytes", asked));
  }
  return static_cast<std::size_t>(round_up(asked, page));
}

}  // namespace

MirrorHandle::MirrorHandle(const StreamHandle& stream, const MirrorOptions& options,
                           const char* table) {
  const std::size_t capacity =
      capacity_for(options, stream.get().device().description.properties());
  runtime::decoded_table(table);
  copy_ = std::make_shared<MirrorCopy>(stream.as_home(), capacity, table);
}

MirrorCopy& MirrorHandle::get() const {
  if (!copy_) throw InvalidArgument("this mirror holds nothing: it was moved from, or never built");
  return *copy_;
}

void MirrorHandle::build(std::size_t size, std::size_t alignment,
                         const std::function<void(void*)>& construct, void (*destruct)(void*)) {
  get().build(size, alignment, construct, destruct);
}

void MirrorHandle::edit(const std::function<void()>& change) const { get().edit(change); }
void MirrorHandle::download() const { get().download(); }

Task<> MirrorHandle::download_async() const {
  get();
  return MirrorCopy::download_async(copy_);
}

void* MirrorHandle::object() const { return get().object(); }
MirrorOrigin MirrorHandle::origin() const { return get().origin(); }
std::int64_t MirrorHandle::bytes() const { return static_cast<std::int64_t>(get().buffer_bytes()); }

}  // namespace kiln::detail
