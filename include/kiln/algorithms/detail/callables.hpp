// Checks of the callables that algorithms take, and what is known of the standard operators.
#pragma once

#include <algorithm>
#include <concepts>
#include <functional>
#include <memory>
#include <type_traits>

#include "kiln/kernel/specialized.hpp"

namespace kiln::detail {

template <class Callable, class... Elements>
constexpr void check_callable() {
  static_assert(std::is_class_v<Callable>,
                "a function must be known when the program is built: give the algorithm a lambda "
                "that calls it");
  static_assert(std::is_invocable_v<const Callable&, const Elements&...>,
                "an algorithm cannot call this lambda or functor with its elements. It must take "
                "them by value or const reference, and must not be mutable");
}

template <class Callable, class... Elements>
using ResultOf = std::remove_cvref_t<std::invoke_result_t<const Callable&, const Elements&...>>;

template <class Op, template <class> class Standard, class T>
concept IsStandard = std::same_as<Op, Standard<void>> || std::same_as<Op, Standard<T>>;

template <class Op, class T>
concept SumOrProduct = IsStandard<Op, std::plus, T> || IsStandard<Op, std::multiplies, T>;

template <class Op, class T>
concept BitwiseOrExtreme =
    IsStandard<Op, std::bit_and, T> || IsStandard<Op, std::bit_or, T> ||
    IsStandard<Op, std::bit_xor, T> || std::same_as<const Op, decltype(std::ranges::min)> ||
    std::same_as<const Op, decltype(std::ranges::max)>;

/// A user's associative operator, from two `T` to one.
template <class T, class Op>
struct Combine {
  using value_type = T;

  /// Whether elements may be taken in any order.
  static constexpr bool commutes = (std::is_arithmetic_v<T> && SumOrProduct<Op, T>) ||
                                   (std::integral<T> && BitwiseOrExtreme<Op, T>);

  Op op;

  T operator()(const T& left, const T& right) const {
    if constexpr (std::integral<T> && !std::same_as<T, bool> && SumOrProduct<Op, T>) {
      // A part of the input may overflow where a loop from its start would not.
      using Wrapping = std::make_unsigned_t<decltype(left + right)>;
      const auto a = static_cast<Wrapping>(left);
      const auto b = static_cast<Wrapping>(right);
      return static_cast<T>(IsStandard<Op, std::plus, T> ? a + b : a * b);
    } else {
      return static_cast<T>(op(left, right));
    }
  }
};

/// Room for a `T`, which need have no default constructor. Fill it with std::construct_at.
template <class T>
union Room {
  Room() {}  // NOLINT(modernize-use-equals-default): that would be deleted for some types.
  T value;
};

/// Stands in where a thread has no element. No operator is given one.
template <class T>
[[gnu::always_inline]] inline T filler() {
  Room<T> room;
  __builtin_memset(static_cast<void*>(&room), 0, sizeof room);
  return room.value;
}

/// The value that a reduction or a scan starts from, if it has one. A scan with one is exclusive.
template <class T>
class Initial {
 public:
  Initial() { __builtin_memset(static_cast<void*>(&room_), 0, sizeof room_); }
  explicit Initial(const T& value) : is_present_(true) { std::construct_at(&room_.value, value); }
  Initial(const Initial& other) : is_present_(other.is_present_) {
    __builtin_memcpy(static_cast<void*>(&room_), &other.room_, sizeof room_);
  }
  Initial& operator=(const Initial&) = delete;

  /// A constant in a kernel.
  explicit operator bool() const { return is_present_; }
  const T& operator*() const { return room_.value; }

 private:
  Room<T> room_;
  Specialized<bool> is_present_;
};

}  // namespace kiln::detail
