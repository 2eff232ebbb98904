#include "targets/shader/launch_plan.hpp"

#include <algorithm>
#include <cstring>

#include "image/launch_abi.hpp"
#include "image/tagged_pointer.hpp"
#include "kiln/error.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"

namespace kiln::shader {
namespace {

/// What a buffer's own alignment is promised to be.
constexpr std::uint64_t buffer_alignment = 256;

template <class T>
void put(std::span<std::byte> to, std::size_t position, const T& value) {
  std::memcpy(&to[position], &value, sizeof value);
}

/// The room that a buffer takes. A gap keeps its end apart from the next one's start.
std::uint64_t room_for(std::uint64_t size) { return round_up(size + 1, buffer_alignment); }

}  // namespace

void LaunchPlan::write_arguments(std::span<std::byte> to, std::span<const std::byte> arguments,
                                 std::uint32_t header_offset, const ShaderHeader& grid,
                                 std::span<const std::uint64_t> sizes) const {
  std::uint64_t start = round_up<std::uint64_t>(first_buffer_address, buffer_alignment);
  std::uint64_t end = start;
  for (const std::uint64_t size : sizes) end += room_for(size);
  const bool fits = end <= UINT32_MAX;
  if (!fits && mixes_addresses) {
    throw UnsupportedFeature(
        format("kernel '{}' picks among its buffers while it runs, so on this device they must fit "
               "in 4 GiB together, and they take {} bytes. Use smaller buffers, or a launch for "
               "each.",
               kernel_name, end - start));
  }

  std::ranges::fill(std::ranges::copy(arguments, to.begin()).out, to.end(), std::byte{0});
  put(to, shader_header_offset(header_offset), grid);
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    put(to, buffer_starts_offset(header_offset) + index * sizeof(std::uint32_t),
        static_cast<std::uint32_t>(start));
    for (const std::uint32_t position : buffers[index].pointers) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &to[position], sizeof bits);
      if (bits != 0) put(to, position, start + (bits & tagged_pointer::offset_mask));
    }
    if (fits) start += room_for(sizes[index]);
  }
}

}  // namespace kiln::shader
