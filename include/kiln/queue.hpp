// Giving work to a device.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <type_traits>
#include <utility>

#include "kiln/buffer.hpp"
#include "kiln/detail/host_copies.hpp"
#include "kiln/detail/stream_handle.hpp"
#include "kiln/device.hpp"
#include "kiln/event.hpp"
#include "kiln/loaded_kernel.hpp"
#include "kiln/mirror.hpp"
#include "kiln/pinned_array.hpp"
#include "kiln/task.hpp"

namespace kiln {

namespace detail {
struct NativeAccess;
}

/// Runs allocations, copies and launches in the order given. An Accelerator is one, and so is a
/// Stream. Any number of threads may use it at once.
class Queue {
 public:
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  const Device& device() const;
  Backend backend() const { return device().backend(); }
  bool supports(Feature feature) const { return device().supports(feature); }

  /// A buffer whose bytes are all zero.
  template <class T>
  [[nodiscard]] Buffer<T> allocate(detail::IntegerLike auto count) {
    return make_buffer<T>(count, true);
  }
  template <class T>
  [[nodiscard]] Buffer2D<T> allocate(Index2D extent, Layout layout = Layout::row_major) {
    return shaped(make_buffer<T>(extent, true), extent, layout);
  }
  template <class T>
  [[nodiscard]] Buffer3D<T> allocate(Index3D extent, Layout layout = Layout::row_major) {
    return shaped(make_buffer<T>(extent, true), extent, layout);
  }

  /// A buffer whose contents are unspecified until they are written.
  template <class T>
  [[nodiscard]] Buffer<T> allocate_for_overwrite(detail::IntegerLike auto count) {
    return make_buffer<T>(count, false);
  }
  template <class T>
  [[nodiscard]] Buffer2D<T> allocate_for_overwrite(Index2D extent,
                                                   Layout layout = Layout::row_major) {
    return shaped(make_buffer<T>(extent, false), extent, layout);
  }
  template <class T>
  [[nodiscard]] Buffer3D<T> allocate_for_overwrite(Index3D extent,
                                                   Layout layout = Layout::row_major) {
    return shaped(make_buffer<T>(extent, false), extent, layout);
  }

  /// Zeroed memory on the host, for copies that overlap other work.
  template <class T>
  [[nodiscard]] PinnedArray<T> allocate_pinned(detail::IntegerLike auto count) {
    check_element<T>();
    const detail::Shape shape = detail::shape_of(count);
    return PinnedArray<T>(stream_.allocate_pinned(shape, sizeof(T)),
                          static_cast<std::size_t>(shape.axes[0]));
  }

  /// A buffer with a copy of any sized range. With an extent, the range gives it row by row.
  template <detail::HostRange Range, class T = std::ranges::range_value_t<Range>>
  [[nodiscard]] Buffer<T> upload(Range&& from) {
    return filled(allocate_for_overwrite<T>(std::ranges::size(from)), from);
  }
  template <class T>
  [[nodiscard]] Buffer<T> upload(std::initializer_list<T> from) {
    return filled(allocate_for_overwrite<T>(from.size()), from);
  }
  template <detail::HostRange Range, class T = std::ranges::range_value_t<Range>>
  [[nodiscard]] Buffer2D<T> upload(Range&& from, Index2D extent,
                                   Layout layout = Layout::row_major) {
    return filled(allocate_for_overwrite<T>(extent, layout), from);
  }
  template <detail::HostRange Range, class T = std::ranges::range_value_t<Range>>
  [[nodiscard]] Buffer3D<T> upload(Range&& from, Index3D extent,
                                   Layout layout = Layout::row_major) {
    return filled(allocate_for_overwrite<T>(extent, layout), from);
  }

  /// Calls `build` on the host, and gives the device the object that it returns, with all that it
  /// allocated on this thread.
  template <std::invocable Build, class T = std::remove_cvref_t<std::invoke_result_t<Build&>>>
  [[nodiscard]] Mirror<T> mirror(Build&& build, const MirrorOptions& options = {}) {
    return Mirror<T>(stream_, build, options);
  }

  /// Waits, and returns a std::vector of a view's or buffer's elements, row by row.
  template <detail::OnDevice From>
  [[nodiscard]] auto download(const From& from) {
    return detail::read(stream_, view_of(from));
  }
  [[nodiscard]] auto download_async(const detail::OnDevice auto& from) {
    return detail::read_async(stream_, view_of(from));
  }

  /// Copies between views or buffers, which may overlap. Their extents must be equal, unless one
  /// has a single dimension and as many elements as the other. One of them may belong to another
  /// accelerator. The copy is then also in order with the queue that made that buffer, and may wait
  /// for the source's work.
  template <detail::OnDevice From, detail::OnDevice To>
  void copy(const From& from, To&& to) {
    detail::check_elements<typename From::value_type,
                           typename detail::PassedAs<To>::element_type>();
    stream_.copy(detail::region_of(view_of(to)), detail::region_of(view_of(from)));
  }

  /// The same with no wait. Until the task has finished, using the target may wait for the source.
  template <detail::OnDevice From, detail::OnDevice To>
  Task<> copy_async(const From& from, To&& to) {
    detail::check_elements<typename From::value_type,
                           typename detail::PassedAs<To>::element_type>();
    return stream_.copy_async(detail::region_of(view_of(to)), detail::region_of(view_of(from)));
  }

  /// Copies a range of the same size to the device. The range is free to change on return.
  void copy(detail::HostRange auto&& from, detail::OnDevice auto&& to) {
    detail::write(stream_, from, view_of(to));
  }

  /// Waits, and copies to a range of the same size.
  void copy(const detail::OnDevice auto& from, detail::HostRange auto&& to) {
    detail::read(stream_, view_of(from), to);
  }

  /// Queues a copy to the device. The range is free to change on return, unless it lies in a
  /// PinnedArray: that is read until the task, or any later wait on this queue, has finished.
  Task<> copy_async(detail::HostRange auto&& from, detail::OnDevice auto&& to) {
    return detail::write_async(stream_, from, view_of(to));
  }

  /// Queues a copy to a range, which is complete when the task, or any later wait on this queue,
  /// has finished. Unless it lies in a PinnedArray, dropping the task waits for the copy.
  template <detail::HostRange Range>
  Task<> copy_async(const detail::OnDevice auto& from, Range&& to) {
    return detail::read_async(stream_, view_of(from), std::forward<Range>(to));
  }

  /// Queues `function(index, arguments...)` for each index in `extent`, which is an integer, an
  /// Index2D or an Index3D. The arguments are copied, and a buffer is passed as its view. If
  /// `extent` is a Groups, each of its threads runs `function(arguments...)`.
  template <auto function>
  void launch(const auto& extent, auto&&... arguments) {
    detail::launch(stream_, detail::as_callable<function>(), extent, arguments...);
  }

  /// The same for a lambda or functor.
  template <class Extent, class Callable>
  void launch(const Extent& extent, const Callable& callable, auto&&... arguments) {
    detail::launch(stream_, callable, extent, arguments...);
  }

  /// The kernel as an object, which can be called and can show its code.
  template <auto function>
  [[nodiscard]] auto load() {
    return load(detail::as_callable<function>());
  }
  template <class Callable>
  [[nodiscard]] Kernel<std::decay_t<Callable>> load(const Callable& callable) {
    static_assert(std::is_class_v<Callable>,
                  "a function must be known when the program is built: write load<f>()");
    return {stream_, callable};
  }

  /// Waits for all queued work. Like every call that waits, it throws KernelFault if there was one.
  void synchronize() { stream_.synchronize(); }
  [[nodiscard]] Task<> synchronize_async() { return stream_.synchronize_async(); }

  /// Has the device start on the queued work, and does not wait for it.
  void flush() { stream_.flush(); }

  /// The point after the work queued so far.
  [[nodiscard]] Event record_event();

  /// Holds later work back until an event of this accelerator is complete. The host goes on.
  void wait_for(const Event& event);

 protected:
  explicit Queue(detail::StreamHandle stream) : stream_(std::move(stream)) {}
  Queue(Queue&&) noexcept = default;
  Queue& operator=(Queue&&) noexcept = default;
  ~Queue() = default;

  runtime::Stream& stream() const { return stream_.get(); }

 private:
  friend detail::NativeAccess;
  friend const detail::StreamHandle& detail::handle_of(const Queue& queue);

  template <class T>
  static detail::PassedAs<T> view_of(T& view_or_buffer) {
    return view_or_buffer;
  }

  template <class T>
  static constexpr void check_element() {
    static_assert(
        detail::Portable<T>,
        "a buffer's element has a destructor or cannot be copied, so it may own host memory");
    static_assert(!detail::is_view<T>, "a buffer cannot hold views: store indices instead");
    static_assert(!std::is_const_v<T>, "a buffer's elements cannot be const, though a view's can");
    static_assert(alignof(T) <= 256, "a buffer is aligned to no more than 256 bytes");
  }

  template <class T>
  Buffer<T> make_buffer(auto extent, bool zeroed) {
    check_element<T>();
    const detail::Shape shape = detail::shape_of(extent);
    return owner_of<T>(stream_.allocate(shape, sizeof(T), zeroed), shape);
  }

  template <class T>
  Buffer<T> owner_of(std::uint64_t handle, const detail::Shape& shape) const {
    const detail::ViewOrigin origin{handle, 0};
    const std::int64_t count = shape.axes[0] * shape.axes[1] * shape.axes[2];
    return Buffer<T>(stream_.as_home(), detail::ViewAccess::make<View<T>>(origin, count));
  }

  template <class T>
  static Buffer2D<T> shaped(Buffer<T> flat, Index2D extent, Layout layout) {
    return handed_over(flat, flat.view().as_2d(extent, layout));
  }

  template <class T>
  static Buffer3D<T> shaped(Buffer<T> flat, Index3D extent, Layout layout) {
    return handed_over(flat, flat.view().as_3d(extent, layout));
  }

  template <class T, template <class> class ViewOf>
  static BasicBuffer<T, ViewOf> handed_over(Buffer<T>& owner, const ViewOf<T>& view) {
    owner.view_ = {};
    return BasicBuffer<T, ViewOf>(std::move(owner.stream_), view);
  }

  template <class AnyBuffer>
  static AnyBuffer filled(AnyBuffer buffer, auto& from) {
    buffer.upload(from);
    return buffer;
  }

  detail::StreamHandle stream_;
};

}  // namespace kiln
