// Memory on a device.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "kiln/detail/host_copies.hpp"
#include "kiln/detail/stream_handle.hpp"
#include "kiln/kernel/strided_views.hpp"
#include "kiln/kernel/view.hpp"

namespace kiln {

/// Owns elements on a device, and converts to a view of them. Use it as Buffer, Buffer2D or
/// Buffer3D. It may outlive its accelerator, and be destroyed while queued work still uses it. Its
/// own downloads and uploads go through the queue that made it, and are in order with the work that
/// any other queue has on it.
template <class T, template <class> class ViewOf>
class BasicBuffer {
 public:
  using value_type = T;

  /// Holds nothing, like a buffer that was moved from. Its size is zero and it has no view.
  BasicBuffer() = default;
  BasicBuffer(BasicBuffer&& other) noexcept { swap(other); }
  BasicBuffer& operator=(BasicBuffer&& other) noexcept {
    BasicBuffer(std::move(other)).swap(*this);
    return *this;
  }
  ~BasicBuffer() { detail::StreamHandle::free(detail::ViewAccess::origin(view_).handle); }

  std::int64_t size() const { return view_.size(); }
  auto extent() const { return view_.extent(); }
  [[nodiscard]] bool empty() const { return view_.empty(); }

  /// Valid for as long as the elements have an owner, which is why a temporary has none.
  ViewOf<T> view() & { return checked_view(); }
  ViewOf<const T> view() const& { return checked_view(); }
  void view() const&& = delete;

  template <detail::ViewFrom<ViewOf<T>> Target>
  operator Target() & {
    return view();
  }
  template <detail::ViewFrom<ViewOf<const T>> Target>
  operator Target() const& {
    return view();
  }
  template <detail::ViewFrom<ViewOf<T>> Target>
  operator Target() const&& = delete;

  /// Waits for queued work, and returns the elements row by row, whatever the layout.
  [[nodiscard]] std::vector<T> download() const { return detail::read(stream_, view_); }

  /// The same, into a range of the buffer's size.
  void download(detail::HostRange auto&& to) const { detail::read(stream_, view_, to); }

  /// Replaces the elements with those of a range of the buffer's size, row by row.
  void upload(detail::HostRange auto&& from) { detail::write(stream_, from, view_); }

  /// The forms that do not block. See Queue::copy_async for the use of the ranges meanwhile.
  [[nodiscard]] Task<std::vector<T>> download_async() const {
    return detail::read_async(stream_, view_);
  }
  template <detail::HostRange Range>
  Task<> download_async(Range&& to) const {
    return detail::read_async(stream_, view_, std::forward<Range>(to));
  }
  Task<> upload_async(detail::HostRange auto&& from) {
    return detail::write_async(stream_, from, view_);
  }

 private:
  friend Queue;

  BasicBuffer(detail::StreamHandle stream, const ViewOf<T>& view)
      : stream_(std::move(stream)), view_(view) {}

  const ViewOf<T>& checked_view() const {
    stream_.get();
    return view_;
  }

  void swap(BasicBuffer& other) noexcept {
    std::swap(stream_, other.stream_);
    std::swap(view_, other.view_);
  }

  detail::StreamHandle stream_;
  ViewOf<T> view_;
};

template <class T>
using Buffer = BasicBuffer<T, View>;
template <class T>
using Buffer2D = BasicBuffer<T, View2D>;
template <class T>
using Buffer3D = BasicBuffer<T, View3D>;

}  // namespace kiln
