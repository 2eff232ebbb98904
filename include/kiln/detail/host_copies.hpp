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

/// Calls `use` with a pointer to the elements of a range that is to be copied to `AnyView`.
template <class AnyView, class Range>
auto with_elements(Range& from, auto use) {
  using T = std::ranges::range_value_t<Range>;
  check_elements<T, typename AnyView::element_type>();
  const auto count = static_cast<std::size_t>(std::ranges::size(from));
  if constexpr (std::ranges::contiguous_range<Range>) {
    return use(std::ranges::data(from), count);
  } else {
    const Staging<T> staging(count);
    T* next = staging.begin();
    for (auto&& element : from) std::construct_at(next++, element);
    return use(staging.begin(), count);
  }
}

template <class AnyView>
void write(const StreamHandle& stream, auto& from, const AnyView& to) {
  with_elements<AnyView>(
      from, [&](const void* data, std::size_t count) { stream.write(region_of(to), data, count); });
}

template <class AnyView>
Task<> write_async(const StreamHandle& stream, auto& from, const AnyView& to) {
  return with_elements<AnyView>(from, [&](const void* data, std::size_t count) {
    return stream.write_async(region_of(to), data, count);
  });
}

template <class AnyView, class Range>
std::size_t size_of_destination(Range& to) {
  using T = std::ranges::range_value_t<Range>;
  constexpr bool writable = std::is_assignable_v<std::ranges::range_reference_t<Range>, const T&>;
  check_elements<typename AnyView::element_type, std::conditional_t<writable, T, const T>>();
  return static_cast<std::size_t>(std::ranges::size(to));
}

template <class AnyView, class Range>
void read(const StreamHandle& stream, const AnyView& from, Range& to) {
  const std::size_t count = size_of_destination<AnyView>(to);
  if constexpr (std::ranges::contiguous_range<Range>) {
    stream.read(std::ranges::data(to), count, region_of(from));
  } else {
    const Staging<std::ranges::range_value_t<Range>> staging(count);
    stream.read(staging.begin(), count, region_of(from));
    const auto* next = staging.begin();
    for (auto&& element : to) element = *next++;
  }
}

template <class AnyView, class Range>
Task<> read_async(const StreamHandle& stream, const AnyView& from, Range&& to) {
  static_assert(std::ranges::borrowed_range<Range>,
                "the destination of a copy is a temporary, and would be gone before the copy ends");
  const std::size_t count = size_of_destination<AnyView>(to);
  if constexpr (std::ranges::contiguous_range<Range>) {
    return stream.read_async(std::ranges::data(to), count, region_of(from), {});
  } else {
    const auto staging = std::make_shared<Staging<std::ranges::range_value_t<Range>>>(count);
    return stream.read_async(staging->begin(), count, region_of(from),
                             [staging, first = std::ranges::begin(to)]() mutable {
                               for (const auto& element : *staging) *first++ = element;
                             });
  }
}

/// Where a download to a new vector lands: in the vector itself, if it can.
template <class T>
using Landing = std::conditional_t<std::default_initializable<T> && !std::same_as<T, bool>,
                                   std::vector<T>, Staging<T>>;

template <class T>
std::vector<T> take_vector(std::vector<T>& landed) {
  return std::move(landed);
}

template <class T>
std::vector<T> take_vector(Staging<T>& landed) {
  return std::vector<T>(landed.begin(), landed.end());
}

template <class AnyView, class T = typename AnyView::value_type>
std::vector<T> read(const StreamHandle& stream, const AnyView& from) {
  const auto count = static_cast<std::size_t>(from.size());
  Landing<T> landing(count);
  stream.read(std::ranges::data(landing), count, region_of(from));
  return take_vector(landing);
}

template <class T>
Task<std::vector<T>> collect(StartWhenAwaited /*tag*/, Task<> reading,
                             std::shared_ptr<Landing<T>> landing) {
  co_await reading;
  co_return take_vector(*landing);
}

template <class AnyView, class T = typename AnyView::value_type>
Task<std::vector<T>> read_async(const StreamHandle& stream, const AnyView& from) {
  const auto count = static_cast<std::size_t>(from.size());
  const auto landing = std::make_shared<Landing<T>>(count);
  return collect<T>(
      {}, stream.read_owned_async(std::ranges::data(*landing), count, region_of(from), landing),
      landing);
}

}  // namespace kiln::detail
