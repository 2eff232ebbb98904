// Seeded matrices in every layout, and their products on the host.
#pragma once

#include <array>
#include <cstdint>
#include <kiln/random.hpp>
#include <type_traits>
#include <vector>

#include "support/backends.hpp"

namespace kiln::testing {

enum class Placing : std::uint8_t {
  by_rows,
  by_columns,
  padded_rows,     ///< Each is aligned, whatever its length.
  padded_columns,  ///< Likewise.
  odd_rows,        ///< None is aligned.
  with_gaps,       ///< Neither stride is one.
};

/// A batch of matrices, in a buffer whose other elements nothing may read into a result, or change.
template <class T>
class Matrices {
 public:
  /// Whole numbers, so small that every sum of products is exact.
  Matrices(Queue& queue, Index3D extent, Placing placing, std::uint64_t seed)
      : Matrices(queue, extent, placing, [random = Random(seed)]() mutable {
          return random.integer(std::is_unsigned_v<T> ? 0 : -3, 3);
        }) {}

  Matrices(Queue& queue, Index3D extent, Placing placing, std::invocable auto next)
      : extent_(extent),
        is_turned_(placing == Placing::by_columns || placing == Placing::padded_columns),
        step_(placing == Placing::with_gaps ? 2 : 1),
        margin_(placing == Placing::odd_rows ? 1 : 0),
        inner_(is_turned_ ? Index2D{extent.y, extent.x} : Index2D{extent.x, extent.y}) {
    const bool is_padded = placing == Placing::padded_rows || placing == Placing::padded_columns;
    const int length = is_padded ? inner_.x / 16 * 16 + 16 : inner_.x * step_ + margin_;
    outer_ = {length | margin_, inner_.y, extent.z};
    elements_.assign(outer_.size(), T(100));
    each([&](Index3D place) { elements_[index_of(place)] = static_cast<T>(next()); });
    buffer_ = queue.upload(elements_);
  }

  View3D<T> batch() {
    const View3D<T> lines = buffer_.view()
                                .as_3d(outer_)
                                .subview({margin_, 0, 0}, {inner_.x * step_, inner_.y, extent_.z})
                                .strided({step_, 1, 1});
    if (!is_turned_) return lines;
    const auto axis = [](int extent, int stride) { return detail::ShortAxis{extent, {stride}}; };
    return detail::ViewAccess::make<View3D<T>>(
        detail::ViewAccess::origin(lines), axis(extent_.x, lines.stride().y), axis(extent_.y, 1),
        axis(extent_.z, lines.stride().z));
  }
  View2D<T> matrix() { return batch().slice_z(0); }

  Index3D extent() const { return extent_; }

  /// As it was uploaded. A single matrix stands for a whole batch, and outside it are zeros.
  double operator[](Index3D place) const {
    if (place.x < 0 || place.y < 0 || place.x >= extent_.x || place.y >= extent_.y) return 0;
    return static_cast<double>(
        elements_[index_of({place.x, place.y, extent_.z == 1 ? 0 : place.z})]);
  }

  /// Whether each element is now within `error(place)` of `expected(place)`, and the rest as it
  /// was.
  ::testing::AssertionResult are(auto expected, auto error) const {
    std::vector<T> actual = buffer_.download();
    ::testing::AssertionResult result = ::testing::AssertionSuccess();
    each([&](Index3D place) {
      const auto found =
          static_cast<double>(std::exchange(actual[index_of(place)], elements_[index_of(place)]));
      if (!result) return;
      const auto wanted = static_cast<double>(static_cast<T>(expected(place)));
      if (std::abs(found - wanted) <= error(place)) return;
      result = ::testing::AssertionFailure() << "{" << place.x << ", " << place.y << ", " << place.z
                                             << "} is " << found << ", not " << wanted;
    });
    if (result && actual != elements_) return ::testing::AssertionFailure() << "a gap has changed";
    return result;
  }
  ::testing::AssertionResult are(auto expected) const {
    return are(expected, [](Index3D /*place*/) { return 0.0; });
  }

 private:
  std::size_t index_of(Index3D place) const {
    const Index2D in_lines = is_turned_ ? Index2D{place.y, place.x} : Index2D{place.x, place.y};
    return (std::size_t(place.z) * outer_.y + in_lines.y) * outer_.x + margin_ +
           std::size_t(in_lines.x) * step_;
  }

  void each(auto body) const {
    for (int z = 0; z < extent_.z; ++z) {
      for (int y = 0; y < extent_.y; ++y) {
        for (int x = 0; x < extent_.x; ++x) body(Index3D{x, y, z});
      }
    }
  }

  Index3D extent_;
  bool is_turned_;
  int step_, margin_;
  Index2D inner_;
  Index3D outer_;
  std::vector<T> elements_;
  Buffer<T> buffer_;
};

/// Gives the element at a place, summed in a wider type.
template <class T>
auto product_of(const Matrices<T>& left, const Matrices<T>& right) {
  return [&](Index3D place) {
    std::conditional_t<std::is_same_v<T, double>, long double, double> sum = 0;
    for (int k = 0; k < left.extent().x; ++k) {
      sum += decltype(sum){left[{k, place.y, place.z}]} * right[{place.x, k, place.z}];
    }
    return static_cast<double>(sum);
  };
}

}  // namespace kiln::testing
