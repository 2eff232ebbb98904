// Recording a queue's work once, and replaying it with new values.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "kiln/kernel/specialized.hpp"
#include "kiln/queue.hpp"

namespace kiln {

namespace runtime {
class Recording;
}

/// Stands for a value that each replay gives. Pass it where a kernel takes a `T`, or capture it in
/// a kernel. Only a kernel can read it: on the host, that throws InvalidArgument.
template <class T>
class Parameter {
 public:
  [[gnu::always_inline]] const T& value() const {
    // A launch puts an address in the handle's place, and that has no top bit.
    kiln_check(static_cast<std::int64_t>(origin_.handle) >= 0,
               "a Parameter has no value until a replay, so only a kernel can read it. Extents, "
               "sizes, Specialized values and the host's branches are fixed by the recording",
               0, 0, nullptr, 0);
    return *detail::first_element<const T>(origin_);
  }
  [[gnu::always_inline]] operator const T&() const { return value(); }
  [[gnu::always_inline]] const T* operator->() const { return &value(); }

 private:
  friend detail::ViewAccess;

  explicit Parameter(const detail::ViewOrigin& origin) : origin_(origin) {}

  detail::ViewOrigin origin_;
};

template <class... Values>
class Recording;

namespace detail {

template <class T>
inline constexpr bool is_specialized = false;
template <class T>
inline constexpr bool is_specialized<Specialized<T>> = true;

template <class Declared, class T>
struct Stored<Declared, Parameter<T>> {
  static_assert(!is_specialized<Declared>,
                "a Specialized value is compiled into its kernel, so a replay cannot change it. "
                "Take a plain value, or make a recording for each one");
  using Type = std::conditional_t<std::is_convertible_v<const Parameter<T>&, Declared> ||
                                      is_specialized<Declared>,
                                  Parameter<T>, Declared>;
};

/// Where each value lies in a recording's buffer of them, and then where they end. All are aligned
/// alike, so that kernels need no variant for each place.
template <class... Values>
inline constexpr auto value_offsets = [] {
  std::array<std::size_t, sizeof...(Values) + 1> offsets{};
  std::size_t position = 0;
  std::size_t end = 0;
  const auto place = [&](std::size_t size, std::size_t alignment) {
    const std::size_t step = alignment < 16 ? 16 : alignment;
    offsets[position] = (end + step - 1) / step * step;
    end = offsets[position++] + size;
  };
  (place(sizeof(Values), alignof(Values)), ...);
  place(0, 1);
  return offsets;
}();

/// `body` gets the handle of a buffer with room for the values.
std::shared_ptr<runtime::Recording> record(const StreamHandle& stream, std::size_t value_bytes,
                                           const std::function<void(std::uint64_t)>& body);
void replay(runtime::Recording* recording, std::span<const std::byte> values);

template <class T>
constexpr void check_value() {
  static_assert(Portable<T> && !std::is_reference_v<T>,
                "a Parameter's value is copied to the device, so it cannot own host memory");
  static_assert(!is_view<T>,
                "a Parameter cannot be a view: record the work once for each buffer, or pass an "
                "index and take a subview in the kernel");
  static_assert(!is_specialized<T>,
                "a Specialized value is compiled into its kernel, so it cannot be a Parameter");
  static_assert(alignof(T) <= 256, "a Parameter is aligned to no more than 256 bytes");
}

template <class... Declared>
struct RecordingMaker {
  static Rejected make(const auto&... /*anything*/) {
    static_assert(never<Declared...>, "the function that is recorded takes only kiln::Parameters");
    return {};
  }
};

template <class... Values>
struct RecordingMaker<Parameter<Values>...> {
  template <std::size_t... positions>
  static Recording<Values...> make(Queue& queue, auto& body, std::index_sequence<positions...>) {
    (check_value<Values>(), ...);
    constexpr auto& offsets = value_offsets<Values...>;
    return Recording<Values...>(
        record(handle_of(queue), offsets.back(), [&]([[maybe_unused]] std::uint64_t handle) {
          body(ViewAccess::make<Parameter<Values>>({handle, offsets[positions]})...);
        }));
  }
};

template <class... Declared>
auto record(Queue& queue, auto& body, Types<Declared...> /*parameters*/) {
  return RecordingMaker<std::remove_cvref_t<Declared>...>::make(
      queue, body, std::index_sequence_for<Declared...>{});
}

}  // namespace detail

/// Work that was recorded on a queue. It may outlive the queue, and be destroyed while a replay is
/// still running. Any number of threads may replay it at once.
template <class... Values>
class Recording {
 public:
  /// Holds nothing, like a recording that was moved from.
  Recording() = default;
  Recording(Recording&&) noexcept = default;
  Recording& operator=(Recording&&) noexcept = default;
  ~Recording() = default;

  /// Queues the work, with a value for each Parameter. Throws InvalidArgument, and queues nothing,
  /// if a buffer from outside the recording has been freed.
  void replay(const Values&... values) const {
    constexpr auto& offsets = detail::value_offsets<Values...>;
    std::array<std::byte, offsets.back()> bytes{};
    [[maybe_unused]] std::size_t position = 0;
    (std::memcpy(&bytes[offsets[position++]], std::addressof(values), sizeof values), ...);
    detail::replay(work_.get(), bytes);
  }

 private:
  template <class...>
  friend struct detail::RecordingMaker;

  explicit Recording(std::shared_ptr<runtime::Recording> work) : work_(std::move(work)) {}

  std::shared_ptr<runtime::Recording> work_;
};

/// Calls `body` once, and records the launches, copies and allocations that this thread gives to
/// `queue` meanwhile, in place of running them. If `body` takes a Parameter<float> and a
/// Parameter<int>, the result is a Recording<float, int>. A wait on `queue` throws InvalidArgument.
template <class Body>
[[nodiscard]] auto record(Queue& queue, Body body) {
  if constexpr (detail::HasSignature<Body>) {
    return detail::record(queue, body, detail::ParametersOf<Body>{});
  } else {
    static_assert(detail::never<Body>,
                  "the function that is recorded must name its parameters' types, as in "
                  "[&](kiln::Parameter<float> step) { ... }");
  }
}

}  // namespace kiln
