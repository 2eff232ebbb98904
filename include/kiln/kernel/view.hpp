// A view refers to elements of a buffer, and owns nothing. Views are made and narrowed anywhere,
// but only a kernel can reach the elements. A misuse throws InvalidArgument on the host, and is a
// KernelFault on `debug` and in checked mode.
#pragma once

#include <cstdint>
#include <ranges>
#include <type_traits>

#include "kiln/detail/view_parts.hpp"
#include "kiln/kernel/index.hpp"

namespace kiln {

template <class T>
class StridedView;
template <class T>
class View2D;
template <class T>
class View3D;

/// Elements that lie side by side. In a kernel it is a contiguous range, like std::span.
template <class T>
class View {
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;

  /// An empty view, of no buffer.
  View() = default;

  template <detail::ViewableAs<T> U>
  [[gnu::always_inline]] View(const View<U>& other) : View(other.origin_, other.size_) {}

  [[gnu::always_inline]] std::int64_t size() const { return size_; }
  [[gnu::always_inline]] LongIndex1D extent() const { return size_; }
  [[nodiscard, gnu::always_inline]] bool empty() const { return size_ == 0; }

  /// Takes any integer.
  [[gnu::always_inline]] T& operator[](detail::Position index) const {
    const std::int64_t element = detail::checked_index(index, size_, detail::index_is_outside);
    return detail::element_at<T>(origin_, element, index.where);
  }

  [[gnu::always_inline]] T* data() const { return detail::first_element<T>(origin_); }
  [[gnu::always_inline]] T* begin() const { return data(); }
  [[gnu::always_inline]] T* end() const { return data() + size_; }

  /// `count` elements from `start` on.
  [[nodiscard, gnu::always_inline]] View subview(detail::Position start,
                                                 detail::Position count) const {
    detail::check_subview(start, count.value, size_);
    return View(detail::advanced<T>(origin_, start.value), count.value);
  }

  /// All elements from `start` on.
  [[nodiscard, gnu::always_inline]] View subview(detail::Position start) const {
    detail::check_start(start, size_);
    return View(detail::advanced<T>(origin_, start.value), size_ - start.value);
  }

  /// Elements 0, `step`, 2 * `step` and so on.
  [[nodiscard, gnu::always_inline]] StridedView<T> strided(detail::Position step) const {
    return StridedView<T>(*this).strided(step);
  }

  /// The same bytes as elements of `U`, whose size and alignment they must suit.
  template <class U>
  [[nodiscard, gnu::always_inline]] View<U> cast(detail::SourceLine where = {}) const {
    static_assert(std::is_const_v<U> || !std::is_const_v<T>, "a cast cannot remove const");
    constexpr std::int64_t element_size = sizeof(U);
    const std::int64_t bytes = size_ * std::int64_t{sizeof(T)};
    where.check(bytes % element_size == 0, "cannot cast {0} bytes to elements of size {1}", bytes,
                element_size);
    // A handle's low bits are those of the address that it stands for, on the host too.
    const std::uint64_t excess =
        (origin_.handle + detail::as_unsigned(origin_.offset)) % alignof(U);
    where.check(excess == 0, "cannot cast a view that starts {0} bytes past an alignment of {1}",
                static_cast<std::int64_t>(excess), alignof(U));
    return View<U>(origin_, bytes / element_size);
  }

  /// All the elements, as a matrix. For padded rows, take a subview of the result.
  [[nodiscard, gnu::always_inline]] View2D<T> as_2d(Index2D extent,
                                                    Layout layout = Layout::row_major,
                                                    detail::SourceLine where = {}) const {
    return as_3d({extent.x, extent.y, 1}, layout, where).slice_z(0);
  }

  /// All the elements, as a volume.
  [[nodiscard, gnu::always_inline]] View3D<T> as_3d(Index3D extent,
                                                    Layout layout = Layout::row_major,
                                                    detail::SourceLine where = {}) const {
    return View3D<T>::dense(*this, extent, layout, where);
  }

 private:
  template <class>
  friend class View;
  friend detail::ViewAccess;

  [[gnu::always_inline]] View(const detail::ViewOrigin& origin, std::int64_t size)
      : origin_(origin), size_(size) {}

  detail::ViewOrigin origin_;
  std::int64_t size_ = 0;
};

}  // namespace kiln

template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<kiln::View<T>> = true;
template <class T>
inline constexpr bool std::ranges::enable_view<kiln::View<T>> = true;
