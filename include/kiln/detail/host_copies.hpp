// Copies between views and any range on the host.
#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <ranges>
#include <type_traits>
#include <vector>

#include "kiln/detail/stream_handle.hpp"
#include "kiln/detail/transfer_types.hpp"

namespace kiln::detail {

/// Room for elements on their way to or from a range that is not contiguous, such as
/// std::vector<bool>. It needs no default constructor.
template <class T>
class Staging {
 public:
  explicit Staging(std::size_t size) : data_(std::allocator<T>().allocate(size)), size_(size) {}
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() { std::allocator<T>().deallocate(data_, size_); }

  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }

 private:
  T* data_;
  std::size_t size_;
};

template <class From, class To>
constexpr void check_elements() {
  static_assert(std::same_as<std::remove_const_t<From>, std::remove_const_t<To>>,
                "both sides of a copy must have the same element type");
  static_assert(!std::is_const_v<To>, "the destination of a copy is const");
}

template <class Range, class AnyView>
void write(const StreamHandle& stream, Range& from, const AnyView& to) {
  using T = std::ranges::range_value_t<Range>;
  check_elements<T, typename AnyView::element_type>();
  const auto count = static_cast<std::size_t>(std::ranges::size(from));
  if constexpr (std::ranges::contiguous_range<Range>) {
    stream.write(region_of(to), std::ranges::data(from), count);
  } else {
    const Staging<T> staging(count);
    T* next = staging.begin();
    for (auto&& element : from) std::construct_at(next++, element);
    stream.write(region_of(to), staging.begin(), count);
  }
}

template <class AnyView, class Range>
void read(const StreamHandle& stream, const AnyView& from, Range& to) {
  using T = std::ranges::range_value_t<Range>;
  constexpr bool writable = std::is_assignable_v<std::ranges::range_reference_t<Range>, const T&>;
  check_elements<typename AnyView::element_type, std::conditional_t<writable, T, const T>>();
  const auto count = static_cast<std::size_t>(std::ranges::size(to));
  if constexpr (std::ranges::contiguous_range<Range>) {
    stream.read(std::ranges::data(to), count, region_of(from));
  } else {
    const Staging<T> staging(count);
    stream.read(staging.begin(), count, region_of(from));
    const T* next = staging.begin();
    for (auto&& element : to) element = *next++;
  }
}

template <class AnyView, class T = typename AnyView::value_type>
std::vector<T> read(const StreamHandle& stream, const AnyView& from) {
  const auto count = static_cast<std::size_t>(from.size());
  if constexpr (std::default_initializable<T> && !std::same_as<T, bool>) {
    std::vector<T> elements(count);
    stream.read(elements.data(), count, region_of(from));
    return elements;
  } else {
    const Staging<T> staging(count);
    stream.read(staging.begin(), count, region_of(from));
    return std::vector<T>(staging.begin(), staging.end());
  }
}

}  // namespace kiln::detail
