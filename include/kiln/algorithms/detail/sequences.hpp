// What the algorithms' kernels read and write.
//
// A sequence is a View or a RowByRow. A source has `size()`, and gives a value for `[index]`. A
// sink is called with an index and a value. A source may call a function of the user's, which must
// run once for each element, so each primitive says how often it reads its source.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>

#include "kiln/algorithms/detail/job.hpp"
#include "kiln/kernel/specialized.hpp"

namespace kiln::detail {

/// A view with strides, of any rank, as one run of elements.
template <class T>
class RowByRow {
 public:
  using value_type = std::remove_const_t<T>;

  explicit RowByRow(const Region& region)
      : origin_(region.origin),
        size_(region.extent.axes[0] * region.extent.axes[1] * region.extent.axes[2]),
        columns_(region.extent.axes[0]),
        rows_(region.extent.axes[1]),
        x_stride_{static_cast<std::int32_t>(region.stride[0])},
        y_stride_(region.stride[1]),
        z_stride_(region.stride[2]),
        is_even_((rows_ == 1 || y_stride_ == columns_ * region.stride[0]) &&
                 (region.extent.axes[2] == 1 || z_stride_ == rows_ * columns_ * region.stride[0])) {
  }

  std::int64_t size() const { return size_; }

  T& operator[](std::int64_t index) const {
    if (is_even_) return first_element<T>(origin_)[index * x_stride_.elements];
    const std::int64_t row = index / columns_;
    const std::int64_t plane = row / rows_;
    return first_element<T>(origin_)[(index - row * columns_) * x_stride_.elements +
                                     (row - plane * rows_) * y_stride_ + plane * z_stride_];
  }

 private:
  ViewOrigin origin_;
  std::int64_t size_, columns_, rows_;
  Stride x_stride_;
  std::int64_t y_stride_, z_stride_;
  Specialized<bool> is_even_;  ///< Whether each row starts where the one before would go on.
};

template <class AnyView>
using ElementOf = typename std::remove_cvref_t<AnyView>::value_type;

template <class AnyView>
inline constexpr bool is_contiguous = false;
template <class T>
inline constexpr bool is_contiguous<View<T>> = true;

template <class AnyView, class T>
using SequenceLike = std::conditional_t<is_contiguous<AnyView>, View<T>, RowByRow<T>>;

/// The view that an algorithm's argument stands for.
template <class Argument>
PassedAs<Argument> view_of(Argument& argument) {
  return argument;
}

/// A view, as the kind of sequence that `Like` makes.
template <class Like, class T>
SequenceLike<Like, T> as_sequence(const auto& view) {
  if constexpr (is_contiguous<Like>) {
    return view;
  } else {
    return RowByRow<T>(region_of(view));
  }
}

template <class AnyView>
auto for_writing(const AnyView& view) {
  static_assert(!std::is_const_v<typename AnyView::element_type>, "an algorithm's output is const");
  return as_sequence<AnyView, typename AnyView::element_type>(view);
}

/// The view's elements, or with `from_copy`, a copy of them.
template <class AnyView, class T = ElementOf<AnyView>>
auto for_reading(Job& job, const AnyView& view, bool from_copy = false) {
  if (!from_copy) return as_sequence<AnyView, const T>(view);
  const View<T> copy = job.scratch<T>(view.size());
  job.copy(view, copy);
  return as_sequence<AnyView, const T>(copy);
}

/// For an algorithm that may write any element of its outputs before it has read all of `in`.
auto read_before(Job& job, const auto& in, const auto&... outputs) {
  return for_reading(job, in, (overlap(region_of(in), region_of(outputs)) || ...));
}

/// The same, but it stays a table.
template <class T>
View2D<const T> table_read_before(Job& job, const View2D<const T>& table, const auto& out) {
  if (!overlap(region_of(table), region_of(out))) return table;
  const View2D<T> copy = job.scratch<T>(table.size()).as_2d(table.extent());
  job.copy(table, copy);
  return copy;
}

/// For one that is done with an element of `in` when it writes the same one of `out`.
auto read_in_step_with(Job& job, const auto& in, const auto& out) {
  const Region from = region_of(in);
  const Region to = region_of(out);
  return for_reading(job, in, overlap(from, to) && !coincide(from, to));
}

/// For a scan, which on some devices reads an element after it has written the same one of `out`.
auto read_for_scan(Job& job, const auto& in, const auto& out) {
  return job.tuning().runs.scans_gather ? read_before(job, in, out)
                                        : read_in_step_with(job, in, out);
}

/// A source of what `function` makes of each element, as a `T`.
template <class T, class Sequence, class Function>
struct Transformed {
  Sequence elements;
  Function function;

  std::int64_t size() const { return elements.size(); }
  T operator[](std::int64_t index) const { return static_cast<T>(function(elements[index])); }
};

/// Where it would change nothing, the sequence stands for itself, and so shares its kernels.
template <class T, class Sequence, class Function>
auto transformed(const Sequence& elements, const Function& function) {
  if constexpr (std::same_as<Function, std::identity> && std::same_as<T, ElementOf<Sequence>>) {
    return elements;
  } else {
    return Transformed<T, Sequence, Function>{elements, function};
  }
}

/// A source of what `function` makes of the elements of two sequences, as a `T`.
template <class T, class Left, class Right, class Function>
struct Paired {
  Left left;
  Right right;
  Function function;

  std::int64_t size() const { return left.size(); }
  T operator[](std::int64_t index) const {
    return static_cast<T>(function(left[index], right[index]));
  }
};

template <class T, class Left, class Right, class Function>
auto paired(const Left& left, const Right& right, const Function& function) {
  return Paired<T, Left, Right, Function>{left, right, function};
}

/// A sink that stores each value at its index.
template <class Sequence>
struct StoredIn {
  Sequence elements;

  void operator()(std::int64_t index, const auto& value) const {
    elements[index] = static_cast<ElementOf<Sequence>>(value);
  }
};

auto stored_in(const auto& view) {
  return StoredIn<decltype(for_writing(view))>{for_writing(view)};
}

}  // namespace kiln::detail
