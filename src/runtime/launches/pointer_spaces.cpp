#include "runtime/launches/pointer_spaces.hpp"

#include <algorithm>

#include "kiln/error.hpp"
#include "runtime/streams/buffer_users.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"

namespace kiln::runtime {

void check_stored_pointers(const Variant& variant, LaunchArguments& arguments) {
  const auto& [stored_in, read_from] = variant.needs.pointers;
  if (stored_in.empty() && read_from.empty()) return;
  std::uint64_t space = mixed(1, variant.number);
  for (const auto& [handle, buffer] : arguments.buffers()) {
    space = mixed(mixed(space, handle), buffer && buffer->memory ? buffer->memory->address() : 0);
  }
  const std::vector<std::uint32_t>& views = variant.kernel.image.layout.views;
  const auto buffer_at = [&](std::uint32_t offset) -> const SoughtBuffer& {
    return arguments.buffer_of(
        static_cast<std::size_t>(std::ranges::find(views, offset) - views.begin()));
  };
  for (const std::uint32_t offset : read_from) {
    // A mirror holds the host's addresses, which mean the same to every kernel.
    if (std::ranges::count(variant.kernel.image.layout.mirrors, offset) != 0) continue;
    const auto& [handle, buffer] = buffer_at(offset);
    const std::uint64_t earlier = buffer ? buffer->users->pointer_space.load() : 0;
    if (earlier == 0 || earlier == space) continue;
    throw UnsupportedFeature(
        format("kernel '{}' may use pointers that an earlier launch stored in buffer {}. On this "
               "device they hold only for the same kernel with the same buffers. Store indices "
               "instead, or give this launch a new buffer.",
               variant.kernel.image.name, buffer_number(handle)));
  }
  for (const std::uint32_t offset : stored_in) {
    if (const auto& buffer = buffer_at(offset).allocation) buffer->users->pointer_space = space;
  }
}

}  // namespace kiln::runtime
