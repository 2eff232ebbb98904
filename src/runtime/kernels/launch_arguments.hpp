#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "image/kernel_image.hpp"
#include "passes/optimize/specialize.hpp"
#include "runtime/memory/buffer_table.hpp"
#include "runtime/memory/packer.hpp"

namespace kiln::runtime {

/// How much a variant knows of its arguments. Each knows all that those before it do.
enum class Detail : std::uint8_t {
  none,
  sharing,  ///< Which views share a buffer.
  layout,   ///< Each view's alignment, and the strides of one.
  values,   ///< The Specialized values.
};

/// The bytes of one launch with its views bound to memory, and the facts about them that a kernel
/// is compiled for. Ordinary launches fit without the heap.
class LaunchArguments {
 public:
  /// No device has a wider load, so more would only multiply the variants.
  static constexpr std::uint32_t widest_alignment = 16;

  /// Throws InvalidArgument for a view that `device` cannot use. A launch that is made while
  /// another holds the buffers in place must not ask that they be `packed`.
  LaunchArguments(const ArgumentLayout& layout, const void* arguments, std::size_t alignment,
                  const OpenEngine& device, bool packed = true);

  /// With room for the LaunchHeader.
  std::span<std::byte> bytes() { return bytes_; }
  /// Puts them in the header.
  void ask_for_shared(std::uint32_t bytes);

  /// Two launches of a kernel have the same fingerprint if they have the same specialization.
  /// With less detail it is shorter, unless there was nothing to leave out.
  std::string_view fingerprint(Detail detail) const;
  passes::Specialization specialization(Detail detail) const;

  std::span<const SoughtBuffer> buffers() const { return buffers_; }
  /// The one behind the layout's view with that number.
  const SoughtBuffer& buffer_of(std::size_t view) const { return buffers_[views_[view].buffer]; }
  std::int64_t bytes_in_buffer(std::size_t view) const {
    const auto& buffer = buffer_of(view).allocation;
    return buffer ? static_cast<std::int64_t>(buffer->bytes) : 0;
  }

  std::uint64_t integer_at(ByteRange range) const;
  /// The bytes from the start of the view at that offset to the end of its buffer.
  std::int64_t room_of(std::uint32_t view_offset) const;

  /// A line for each view, for the log.
  std::string describe_bindings() const;

 private:
  struct BoundView {
    passes::ViewFacts facts;  ///< Buffers that share a binding are one buffer there.
    std::uint32_t buffer;
    std::int64_t start;  ///< In its buffer, in bytes.
  };

  template <class T>
  std::span<T> make_room(std::size_t count, std::size_t alignment = alignof(T));
  BoundView read_view(std::uint32_t offset);
  void pack_buffers(Packer& packer);
  void bind_view(BoundView& view);
  bool is_unit_stride(std::uint32_t offset) const;
  std::string_view text(ByteRange range) const;
  void take_fingerprint();

  const ArgumentLayout& layout_;
  std::array<std::byte, 4096> stack_space_;
  std::pmr::monotonic_buffer_resource memory_{stack_space_.data(), stack_space_.size(),
                                              std::pmr::new_delete_resource()};
  std::span<std::byte> bytes_;
  std::pmr::vector<SoughtBuffer> buffers_{&memory_};
  Packer::Hold hold_;
  std::span<BoundView> views_;
  std::span<char> fingerprint_;
};

}  // namespace kiln::runtime
