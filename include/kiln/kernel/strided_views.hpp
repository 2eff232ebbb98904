// Views with a stride on each axis. One type serves every layout, at no cost where a stride is 1,
// because a kernel is compiled for the strides that it is launched with.
#pragma once

#include <cstdint>
#include <ranges>
#include <type_traits>

#include "kiln/detail/strided_iterator.hpp"
#include "kiln/detail/view_parts.hpp"
#include "kiln/kernel/index.hpp"
#include "kiln/kernel/view.hpp"

namespace kiln {

/// Evenly spaced elements, such as a column. In a kernel it is a random-access range.
template <class T>
class StridedView {
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using iterator = detail::StridedIterator<T>;

  StridedView() = default;

  template <detail::ViewableAs<T> U>
  [[gnu::always_inline]] StridedView(const StridedView<U>& other)
      : StridedView(other.origin_, other.axis_) {}

  template <detail::ViewableAs<T> U>
  [[gnu::always_inline]] StridedView(const View<U>& other)
      : StridedView(detail::ViewAccess::origin(other), {other.size(), {}}) {}

  [[gnu::always_inline]] std::int64_t size() const { return axis_.extent; }
  [[gnu::always_inline]] LongIndex1D extent() const { return axis_.extent; }
  [[nodiscard, gnu::always_inline]] bool empty() const { return size() == 0; }
  /// The step between neighbours, in elements.
  [[gnu::always_inline]] std::int32_t stride() const { return axis_.stride.elements; }

  [[gnu::always_inline]] T& operator[](detail::Position index) const {
    const std::int64_t element = axis_.distance(index, detail::index_is_outside);
    return detail::element_at<T>(origin_, element, index.where);
  }

  [[gnu::always_inline]] iterator begin() const { return {first(), stride(), 0}; }
  [[gnu::always_inline]] iterator end() const { return {first(), stride(), size()}; }

  /// `count` elements from `start` on.
  [[nodiscard, gnu::always_inline]] StridedView subview(detail::Position start,
                                                        detail::Position count) const {
    const detail::LongAxis axis = axis_.part(start, count);
    return StridedView(detail::advanced<T>(origin_, axis.distance(start.value)), axis);
  }

  /// All elements from `start` on.
  [[nodiscard, gnu::always_inline]] StridedView subview(detail::Position start) const {
    detail::check_start(start, size());
    return subview(start, size() - start.value);
  }

  /// Elements 0, `step`, 2 * `step` and so on.
  [[nodiscard, gnu::always_inline]] StridedView strided(detail::Position step) const {
    return StridedView(origin_, axis_.every(step));
  }

  /// The same elements, which must lie side by side.
  [[nodiscard, gnu::always_inline]] View<T> flat(detail::SourceLine where = {}) const {
    where.check(stride() == 1 || size() <= 1,
                "a view of {0} elements with a stride of {1} has gaps, so it cannot be flat",
                size(), stride());
    return detail::ViewAccess::make<View<T>>(origin_, size());
  }

 private:
  template <class>
  friend class StridedView;
  friend detail::ViewAccess;

  [[gnu::always_inline]] StridedView(const detail::ViewOrigin& origin, detail::LongAxis axis)
      : origin_(origin), axis_(axis) {}

  [[gnu::always_inline]] T* first() const { return detail::first_element<T>(origin_); }

  detail::ViewOrigin origin_;
  detail::LongAxis axis_;
};

/// A matrix in either layout, or a part of one.
template <class T>
class View2D {
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;

  View2D() = default;

  template <detail::ViewableAs<T> U>
  [[gnu::always_inline]] View2D(const View2D<U>& other)
      : View2D(other.origin_, other.x_, other.y_) {}

  [[gnu::always_inline]] Index2D extent() const { return {x_.extent, y_.extent}; }
  [[gnu::always_inline]] std::int64_t size() const { return extent().size(); }
  [[nodiscard, gnu::always_inline]] bool empty() const { return size() == 0; }
  /// The step between neighbours on each axis, in elements.
  [[gnu::always_inline]] Index2D stride() const { return {x_.stride.elements, y_.stride.elements}; }

  /// Takes an Index2D, or `{x, y}`.
  [[gnu::always_inline]] T& operator[](detail::Position2D index) const {
    const std::int64_t x = x_.distance(index.x, detail::x_is_outside);
    const std::int64_t y = y_.distance(index.y, detail::y_is_outside);
    return detail::element_at<T>(origin_, y + x, index.x.where);
  }

  [[nodiscard, gnu::always_inline]] StridedView<T> row(detail::Position y) const {
    return line(y_.distance(y, detail::y_is_outside), x_);
  }

  [[nodiscard, gnu::always_inline]] StridedView<T> column(detail::Position x) const {
    return line(x_.distance(x, detail::x_is_outside), y_);
  }

  /// The rectangle of `extent` whose first corner is `start`.
  [[nodiscard, gnu::always_inline]] View2D subview(detail::Position2D start,
                                                   detail::Position2D extent) const {
    const detail::ShortAxis x = x_.part(start.x, extent.x);
    const detail::ShortAxis y = y_.part(start.y, extent.y);
    const std::int64_t skipped = y.distance(start.y.value) + x.distance(start.x.value);
    return View2D(detail::advanced<T>(origin_, skipped), x, y);
  }

  /// Every `step.x`th column of every `step.y`th row.
  [[nodiscard, gnu::always_inline]] View2D strided(detail::Position2D step) const {
    return View2D(origin_, x_.every(step.x), y_.every(step.y));
  }

  /// The same elements, with the axes swapped.
  [[nodiscard, gnu::always_inline]] View2D transposed() const { return View2D(origin_, y_, x_); }

  /// The same elements, in their order in memory, where they must have no gaps.
  [[nodiscard, gnu::always_inline]] View<T> flat(detail::SourceLine where = {}) const {
    return detail::ViewAccess::make<View3D<T>>(origin_, x_, y_, detail::ShortAxis{1, {}})
        .flat(where);
  }

 private:
  template <class>
  friend class View2D;
  friend detail::ViewAccess;

  [[gnu::always_inline]] View2D(const detail::ViewOrigin& origin, detail::ShortAxis x,
                                detail::ShortAxis y)
      : origin_(origin), x_(x), y_(y) {}

  [[gnu::always_inline]] StridedView<T> line(std::int64_t skipped, detail::ShortAxis along) const {
    return detail::ViewAccess::make<StridedView<T>>(detail::advanced<T>(origin_, skipped),
                                                    detail::LongAxis{along.extent, along.stride});
  }

  detail::ViewOrigin origin_;
  detail::ShortAxis x_, y_;
};

/// A volume in either layout, or a part of one.
template <class T>
class View3D {
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;

  View3D() = default;

  template <detail::ViewableAs<T> U>
  [[gnu::always_inline]] View3D(const View3D<U>& other)
      : View3D(other.origin_, other.x_, other.y_, other.z_) {}

  [[gnu::always_inline]] Index3D extent() const { return {x_.extent, y_.extent, z_.extent}; }
  [[gnu::always_inline]] std::int64_t size() const { return extent().size(); }
  [[nodiscard, gnu::always_inline]] bool empty() const { return size() == 0; }
  /// The step between neighbours on each axis, in elements.
  [[gnu::always_inline]] Index3D stride() const {
    return {x_.stride.elements, y_.stride.elements, z_.stride.elements};
  }

  /// Takes an Index3D, or `{x, y, z}`.
  [[gnu::always_inline]] T& operator[](detail::Position3D index) const {
    const std::int64_t x = x_.distance(index.x, detail::x_is_outside);
    const std::int64_t y = y_.distance(index.y, detail::y_is_outside);
    const std::int64_t z = z_.distance(index.z, detail::z_is_outside);
    return detail::element_at<T>(origin_, z + y + x, index.x.where);
  }

  /// The elements with one coordinate fixed. The other two axes keep their order.
  [[nodiscard, gnu::always_inline]] View2D<T> slice_x(detail::Position x) const {
    return slice(x_.distance(x, detail::x_is_outside), y_, z_);
  }
  [[nodiscard, gnu::always_inline]] View2D<T> slice_y(detail::Position y) const {
    return slice(y_.distance(y, detail::y_is_outside), x_, z_);
  }
  [[nodiscard, gnu::always_inline]] View2D<T> slice_z(detail::Position z) const {
    return slice(z_.distance(z, detail::z_is_outside), x_, y_);
  }

  /// The box of `extent` whose first corner is `start`.
  [[nodiscard, gnu::always_inline]] View3D subview(detail::Position3D start,
                                                   detail::Position3D extent) const {
    const detail::ShortAxis x = x_.part(start.x, extent.x);
    const detail::ShortAxis y = y_.part(start.y, extent.y);
    const detail::ShortAxis z = z_.part(start.z, extent.z);
    const std::int64_t skipped =
        z.distance(start.z.value) + y.distance(start.y.value) + x.distance(start.x.value);
    return View3D(detail::advanced<T>(origin_, skipped), x, y, z);
  }

  /// Every `step`th element on each axis.
  [[nodiscard, gnu::always_inline]] View3D strided(detail::Position3D step) const {
    return View3D(origin_, x_.every(step.x), y_.every(step.y), z_.every(step.z));
  }

  /// The same elements, with `x` and `z` swapped.
  [[nodiscard, gnu::always_inline]] View3D transposed() const {
    return View3D(origin_, z_, y_, x_);
  }

  /// The same elements, in their order in memory, where they must have no gaps.
  [[nodiscard, gnu::always_inline]] View<T> flat(detail::SourceLine where = {}) const {
    const std::int64_t spanned =
        x_.distance(x_.extent - 1) + y_.distance(y_.extent - 1) + z_.distance(z_.extent - 1) + 1;
    where.check(empty() || spanned == size(),
                "a view of {0} elements spread over {1} has gaps, so it cannot be flat", size(),
                spanned);
    return detail::ViewAccess::make<View<T>>(origin_, size());
  }

 private:
  template <class>
  friend class View3D;
  friend View<T>;
  friend detail::ViewAccess;

  [[gnu::always_inline]] View3D(const detail::ViewOrigin& origin, detail::ShortAxis x,
                                detail::ShortAxis y, detail::ShortAxis z)
      : origin_(origin), x_(x), y_(y), z_(z) {}

  [[gnu::always_inline]] static View3D dense(const View<T>& elements, Index3D extent, Layout layout,
                                             detail::SourceLine where) {
    where.check(extent.x >= 0, "an extent of {0} is negative", extent.x, 0);
    where.check(extent.y >= 0, "an extent of {0} is negative", extent.y, 0);
    where.check(extent.z >= 0, "an extent of {0} is negative", extent.z, 0);
    const bool by_rows = layout == Layout::row_major;
    const detail::ShortAxis fast{by_rows ? extent.x : extent.z, {}};
    const detail::ShortAxis middle{extent.y, {fast.extent}};
    const std::int32_t planes = by_rows ? extent.z : extent.x;
    // The stride of a lone plane is never used, so it need not fit.
    const std::int64_t plane = planes > 1 ? middle.distance(middle.extent) : 0;
    const detail::ShortAxis slow{planes, detail::checked_stride(plane, where)};
    where.check(extent.size() == elements.size(),
                "an extent of {0} elements does not match a view of {1}", extent.size(),
                elements.size());
    const View3D view(detail::ViewAccess::origin(elements), fast, middle, slow);
    return by_rows ? view : view.transposed();
  }

  [[gnu::always_inline]] View2D<T> slice(std::int64_t skipped, detail::ShortAxis x,
                                         detail::ShortAxis y) const {
    return detail::ViewAccess::make<View2D<T>>(detail::advanced<T>(origin_, skipped), x, y);
  }

  detail::ViewOrigin origin_;
  detail::ShortAxis x_, y_, z_;
};

}  // namespace kiln

template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<kiln::StridedView<T>> = true;
template <class T>
inline constexpr bool std::ranges::enable_view<kiln::StridedView<T>> = true;
