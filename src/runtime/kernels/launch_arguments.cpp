#include "runtime/kernels/launch_arguments.hpp"

#include <algorithm>
#include <cstring>

#include "image/launch_abi.hpp"
#include "image/tagged_pointer.hpp"
#include "kiln/detail/intrinsics.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"
#include "targets/common/specialization.hpp"

namespace kiln::runtime {
namespace {

using detail::ViewOrigin;

std::uint32_t size_with_header(const ArgumentLayout& layout) {
  return layout.header_offset() + std::uint32_t{sizeof(LaunchHeader)};
}

template <class T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// A view of a split buffer may start before the part that this process holds. Where pointers are
/// not addresses, a pointer cannot lie before its buffer. So the view keeps the negative part in
/// its offset, rounded down to a multiple of this.
constexpr std::int64_t kept_offset_unit = 256;

bool keeps_offset(std::span<const std::byte> arguments, std::uint32_t view) {
  ViewOrigin origin;
  std::memcpy(&origin, &arguments[view], sizeof origin);
  return origin.offset != 0;
}

Memory* memory_of(const SoughtBuffer& buffer) {
  return buffer.allocation ? buffer.allocation->memory.get() : nullptr;
}

}  // namespace

template <class T>
std::span<T> LaunchArguments::make_room(std::size_t count, std::size_t alignment) {
  static_assert(std::is_trivially_destructible_v<T>);
  return {static_cast<T*>(memory_.allocate(count * sizeof(T), alignment)), count};
}

LaunchArguments::LaunchArguments(const ArgumentLayout& layout, const void* arguments,
                                 std::size_t alignment, const OpenEngine& device, bool packed)
    : layout_(layout) {
  bytes_ = make_room<std::byte>(size_with_header(layout),
                                std::max<std::size_t>(alignment, widest_alignment));
  std::memcpy(bytes_.data(), arguments, layout.size);
  std::ranges::fill(bytes_.subspan(layout.size), std::byte{0});

  buffers_.reserve(layout.views.size());
  views_ = make_room<BoundView>(layout.views.size());
  for (std::size_t index = 0; index < views_.size(); ++index) {
    views_[index] = read_view(layout.views[index]);
  }
  find_buffers(buffers_, device);
  if (Packer* packer = device.engine->packer(); packer != nullptr && packed) pack_buffers(*packer);
  for (BoundView& view : views_) bind_view(view);
  take_fingerprint();
}

void LaunchArguments::ask_for_shared(std::uint32_t bytes) {
  const std::size_t at = layout_.header_offset() + offsetof(LaunchHeader, dynamic_shared_bytes);
  std::memcpy(&bytes_[at], &bytes, sizeof bytes);
}

LaunchArguments::BoundView LaunchArguments::read_view(std::uint32_t offset) {
  ViewOrigin origin;
  std::memcpy(&origin, &bytes_[offset], sizeof origin);
  const auto buffer = static_cast<std::uint32_t>(
      std::ranges::find(buffers_, origin.handle, &SoughtBuffer::handle) - buffers_.begin());
  if (buffer == buffers_.size()) buffers_.emplace_back().handle = origin.handle;
  return {{offset, buffer, 1}, buffer, origin.offset};
}

void LaunchArguments::pack_buffers(Packer& packer) {
  const std::span memories = make_room<Memory*>(buffers_.size());
  std::ranges::transform(buffers_, memories.begin(), memory_of);
  packer.gather(memories, bytes_.size(), layout_.shader, hold_);

  std::pmr::vector<std::uint64_t> tags(&memory_);
  tags.reserve(buffers_.size());
  for (BoundView& view : views_) {
    const Memory* memory = memories[view.buffer];
    const std::uint64_t tag = memory == nullptr ? 0 : tagged_pointer::tag_of(memory->address());
    view.facts.buffer = static_cast<std::uint32_t>(std::ranges::find(tags, tag) - tags.begin());
    if (view.facts.buffer == tags.size()) tags.push_back(tag);
  }
}

void LaunchArguments::bind_view(BoundView& view) {
  const SoughtBuffer& buffer = buffers_[view.buffer];
  ViewOrigin bound;
  std::uint32_t alignment = widest_alignment;
  if (const Memory* memory = memory_of(buffer)) {
    alignment = memory->granule();
    if (view.start < 0 && !buffer.allocation->device->engine->has_addresses()) {
      bound.offset = view.start & -kept_offset_unit;
    }
    bound.handle = memory->address() + static_cast<std::uint64_t>(view.start - bound.offset);
  }
  std::memcpy(&bytes_[view.facts.offset], &bound, sizeof bound);
  view.facts.alignment = alignment_after(alignment, bound.handle);
}

std::string_view LaunchArguments::text(ByteRange range) const {
  return {reinterpret_cast<const char*>(bytes_.data()) + range.offset, range.size};
}

bool LaunchArguments::is_unit_stride(std::uint32_t offset) const {
  return text({offset, sizeof(detail::Stride)}) == bytes_of(detail::Stride{1});
}

void LaunchArguments::take_fingerprint() {
  std::size_t size =
      views_.size() * (sizeof(passes::ViewFacts::buffer) + 1) + layout_.strides.size();
  for (const ByteRange range : layout_.specialized) size += range.size;
  fingerprint_ = make_room<char>(size);
  char* next = fingerprint_.data();
  const auto add = [&](std::string_view bytes) { next += bytes.copy(next, bytes.size()); };
  for (const BoundView& view : views_) {
    const bool is_kept = view.start < 0 && keeps_offset(bytes_, view.facts.offset);
    add(bytes_of(is_kept ? ~view.facts.buffer : view.facts.buffer));
  }
  for (const BoundView& view : views_) *next++ = static_cast<char>(view.facts.alignment);
  for (const std::uint32_t offset : layout_.strides)
    *next++ = static_cast<char>(is_unit_stride(offset));
  for (const ByteRange range : layout_.specialized) add(text(range));
}

std::string_view LaunchArguments::fingerprint(Detail detail) const {
  const std::size_t sharing = views_.size() * sizeof(passes::ViewFacts::buffer);
  const std::array sizes{std::size_t{0}, sharing, sharing + views_.size() + layout_.strides.size(),
                         fingerprint_.size()};
  return {fingerprint_.data(), sizes[static_cast<std::size_t>(detail)]};
}

passes::Specialization LaunchArguments::specialization(Detail detail) const {
  passes::Specialization result = targets::general_specialization(layout_);
  for (std::size_t index = 0; index < views_.size(); ++index) {
    if (keeps_offset(bytes_, views_[index].facts.offset)) result.known[index].bytes.resize(1);
    if (detail >= Detail::sharing) result.views[index].buffer = views_[index].facts.buffer;
    if (detail >= Detail::layout) result.views[index] = views_[index].facts;
  }
  const auto know = [&](ByteRange range) {
    result.known.push_back({range.offset, std::string(text(range))});
  };
  for (const std::uint32_t offset : layout_.strides) {
    if (detail >= Detail::layout && is_unit_stride(offset)) know({offset, sizeof(detail::Stride)});
  }
  if (detail == Detail::values) std::ranges::for_each(layout_.specialized, know);
  return result;
}

std::uint64_t LaunchArguments::integer_at(ByteRange range) const {
  std::uint64_t value = 0;
  std::memcpy(&value, &bytes_[range.offset], range.size);
  return value;
}

std::int64_t LaunchArguments::room_of(std::uint32_t view_offset) const {
  const auto view = static_cast<std::size_t>(std::ranges::find(layout_.views, view_offset) -
                                             layout_.views.begin());
  return bytes_in_buffer(view) - views_[view].start;
}

std::string LaunchArguments::describe_bindings() const {
  std::string lines;
  for (std::size_t index = 0; index < views_.size(); ++index) {
    const SoughtBuffer& buffer = buffers_[views_[index].buffer];
    lines += format("\n  view {}: ", index);
    lines += buffer.allocation
                 ? format("buffer {} of {} bytes, from byte {}", buffer_number(buffer.handle),
                          buffer.allocation->bytes, views_[index].start)
                 : "no buffer";
  }
  return lines;
}

}  // namespace kiln::runtime
