// Memory that is spread over the ranks' devices.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <type_traits>
#include <utility>
#include <vector>

#include "kiln/detail/host_copies.hpp"
#include "kiln/mpi/detail/split_handle.hpp"

namespace kiln::mpi {

class World;

namespace detail {

struct SplitAccess;

template <class T>
View<T> elements_of(const Block& block) {
  const auto [x, y, z] = block.extent.axes;
  return ViewAccess::make<View<T>>(block.origin, x * y * z);
}

template <class AnyView, class T = typename AnyView::element_type>
AnyView view_of_block(const Block& block) {
  const auto axis = [&](std::size_t index) {
    return static_cast<std::int32_t>(block.extent.axes[index]);
  };
  if constexpr (std::same_as<AnyView, View3D<T>>) {
    return elements_of<T>(block).as_3d({axis(0), axis(1), axis(2)});
  } else if constexpr (std::same_as<AnyView, View2D<T>>) {
    return elements_of<T>(block).as_2d({axis(0), axis(1)});
  } else {
    return elements_of<T>(block);
  }
}

}  // namespace detail

/// Owns this rank's share of some elements, and copies of the slices beside it: its halos. Use it
/// as SplitBuffer, SplitBuffer2D or SplitBuffer3D. Each rank may destroy its own at any time.
template <class T, template <class> class ViewOf>
class BasicSplitBuffer {
  static_assert(detail::Portable<T> && !detail::is_view<T> && !std::is_const_v<T>,
                "a split buffer's elements must be such as a Buffer can hold");

 public:
  using value_type = T;

  /// Holds nothing, like a buffer that was moved from. Its size is zero and it has no view.
  BasicSplitBuffer() = default;
  BasicSplitBuffer(BasicSplitBuffer&& other) noexcept { *this = std::move(other); }
  BasicSplitBuffer& operator=(BasicSplitBuffer&& other) noexcept {
    handle_ = std::exchange(other.handle_, {});
    whole_ = std::exchange(other.whole_, {});
    return *this;
  }
  ~BasicSplitBuffer() = default;

  /// Of the whole buffer.
  std::int64_t size() const { return whole_.size(); }
  auto extent() const { return whole_.extent(); }
  bool empty() const { return whole_.empty(); }

  /// The slices that this rank owns, or that another does.
  Share share() const { return handle_.share(handle_.rank()); }
  Share share(int rank) const { return handle_.share(rank); }

  /// The whole buffer, for a capture or a struct. Only World::launch takes it.
  ViewOf<T> view() & { return checked_view(); }
  ViewOf<const T> view() const& { return checked_view(); }
  void view() const&& = delete;

  /// This rank's share, as an ordinary view of its accelerator's memory. kiln cannot tell when the
  /// first form is written through, so from then on every exchange sends this rank's edges.
  ViewOf<T> local() & {
    handle_.expose();
    return detail::view_of_block<ViewOf<T>>(handle_.own());
  }
  ViewOf<const T> local() const& { return detail::view_of_block<ViewOf<const T>>(handle_.own()); }
  void local() const&& = delete;

  /// The same with the halos, which stop at the buffer's ends. An empty share has none.
  ViewOf<const T> local_with_halos() const& {
    return detail::view_of_block<ViewOf<const T>>(handle_.own_with_halos());
  }
  void local_with_halos() const&& = delete;

  // All the ranks make the calls below together.

  /// Replaces the elements with those of the root's range, row by row. The others' are not read.
  void scatter(detail::HostRange auto&& from, int root = 0) {
    if (root != handle_.rank()) return handle_.scatter(nullptr, 0, root);
    detail::with_elements<ViewOf<T>>(
        from, [&](const void* data, std::size_t count) { handle_.scatter(data, count, root); });
  }

  /// Waits, and returns all the elements row by row to the root, and none to the others.
  [[nodiscard]] std::vector<T> gather(int root = 0) const {
    static_cast<void>(share(root));  // It refuses a rank that does not exist.
    return gathered(root, root == handle_.rank() ? size() : 0);
  }

  /// The same to every rank.
  [[nodiscard]] std::vector<T> gather_all() const { return gathered(detail::every_rank, size()); }

  /// Brings `local_with_halos` up to date. World::launch does so by itself.
  void exchange_halos() const { handle_.exchange_halos(); }

 private:
  friend World;
  friend detail::SplitAccess;

  explicit BasicSplitBuffer(detail::SplitHandle handle)
      : handle_(std::move(handle)), whole_(detail::view_of_block<ViewOf<T>>(handle_.whole())) {}

  const ViewOf<T>& checked_view() const {
    handle_.get();
    return whole_;
  }

  std::vector<T> gathered(int root, std::int64_t count) const {
    detail::Landing<T> landing(static_cast<std::size_t>(count));
    handle_.gather(std::ranges::data(landing), root);
    return detail::take_vector(landing);
  }

  detail::SplitHandle handle_;
  ViewOf<T> whole_;
};

template <class T>
using SplitBuffer = BasicSplitBuffer<T, View>;
template <class T>
using SplitBuffer2D = BasicSplitBuffer<T, View2D>;
template <class T>
using SplitBuffer3D = BasicSplitBuffer<T, View3D>;

}  // namespace kiln::mpi
