// Which types may cross between the host and a device, and how the library is told their shape.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <type_traits>
#include <utility>

#include "kiln/kernel/mirror_view.hpp"
#include "kiln/kernel/strided_views.hpp"
#include "kiln/kernel/view.hpp"

namespace kiln {

template <class T, template <class> class ViewOf>
class BasicBuffer;

namespace detail {

/// Its bytes are all there is to it. Being trivially copyable would be too much to ask: std::pair
/// and Eigen's matrices are not.
template <class T>
concept Portable = std::is_trivially_destructible_v<T> && std::is_copy_constructible_v<T>;

template <class T>
inline constexpr bool is_view = false;
template <class T>
inline constexpr bool is_view<View<T>> = true;
template <class T>
inline constexpr bool is_view<StridedView<T>> = true;
template <class T>
inline constexpr bool is_view<View2D<T>> = true;
template <class T>
inline constexpr bool is_view<View3D<T>> = true;

template <class Target, class Source>
concept ViewFrom = is_view<Target> && std::convertible_to<Source, Target>;

template <class T>
inline constexpr bool is_buffer = false;
template <class T, template <class> class ViewOf>
inline constexpr bool is_buffer<BasicBuffer<T, ViewOf>> = true;

template <class T>
inline constexpr bool is_mirror = false;
template <class T>
inline constexpr bool is_mirror<Mirror<T>> = true;

template <class T>
concept OnDevice = is_view<std::remove_cvref_t<T>> || is_buffer<std::remove_cvref_t<T>>;

template <class T>
concept HostRange = std::ranges::sized_range<T> && !OnDevice<T>;

/// A buffer or a mirror stands for its view. Anything else stands for itself.
template <class T>
struct Passed {
  using Type = std::decay_t<T>;
};

template <class T>
  requires is_buffer<std::remove_const_t<T>> || is_mirror<std::remove_const_t<T>>
struct Passed<T> {
  using Type = decltype(std::declval<T&>().view());
};

template <class T>
using PassedAs = typename Passed<std::remove_reference_t<T>>::Type;

template <class Index>
inline constexpr int rank_of = std::same_as<Index, Index3D>   ? 3
                               : std::same_as<Index, Index2D> ? 2
                                                              : 1;

/// An index or extent of any rank. The axes that it lacks are 1.
struct Shape {
  std::array<std::int64_t, 3> axes;
  int rank;
};

[[noreturn]] void throw_count_too_large(std::uint64_t count);

inline Shape shape_of(Index2D extent) { return {{extent.x, extent.y, 1}, 2}; }
inline Shape shape_of(Index3D extent) { return {{extent.x, extent.y, extent.z}, 3}; }

template <IntegerLike T>
Shape shape_of(T extent) {
  const auto count = static_cast<std::int64_t>(extent);
  if (std::is_unsigned_v<T> && count < 0) throw_count_too_large(as_unsigned(count));
  return {{count, 1, 1}, 1};
}

/// What a copy or a launch is in order with.
enum class WorkOrder : std::uint8_t {
  of_stream,   ///< Only events order it against the work of other streams.
  of_buffers,  ///< It follows all streams' work on its buffers, and their later work follows it.
};

/// A view of any kind.
struct Region {
  ViewOrigin origin;
  Shape extent;
  std::array<std::int64_t, 3> stride;  ///< In elements.
  std::size_t element_size;
};

template <class AnyView>
Region region_of(const AnyView& view) {
  Region region{ViewAccess::origin(view),
                shape_of(view.extent()),
                {1, 1, 1},
                sizeof(typename AnyView::value_type)};
  if constexpr (requires { view.stride(); }) region.stride = shape_of(view.stride()).axes;
  return region;
}

}  // namespace detail
}  // namespace kiln
