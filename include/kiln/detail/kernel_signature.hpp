// Matches a launch to its kernel. Each mistake gets one static_assert, and no errors after it.
#pragma once

#include <concepts>
#include <type_traits>

#include "kiln/detail/kernel_entry.hpp"
#include "kiln/detail/transfer_types.hpp"
#include "kiln/kernel/index.hpp"

namespace kiln::detail {

template <class...>
struct Types {};

template <class...>
inline constexpr bool never = false;

/// Stands for the Entry of a launch that broke a static_assert.
struct Rejected {};

template <class Result, class... Parameters>
Types<Parameters...> parameters_of(Result (*)(Parameters...));
template <class Result, class Class, class... Parameters>
Types<Parameters...> parameters_of(Result (Class::*)(Parameters...));
template <class Result, class Class, class... Parameters>
Types<Parameters...> parameters_of(Result (Class::*)(Parameters...) const);
template <class Result, class Class, class... Parameters>
Types<Parameters...> parameters_of(Result (Class::*)(Parameters...) const&);
template <class Callable>
auto parameters_of(const Callable&) -> decltype(parameters_of(&Callable::operator()));
template <auto function>
auto parameters_of(const FunctionKernel<function>&) -> decltype(parameters_of(function));

/// Neither generic nor overloaded.
template <class Callable>
concept HasSignature = requires(const Callable& callable) { parameters_of(callable); };

template <class T>
concept KernelIndex = std::same_as<T, Index2D> || std::same_as<T, Index3D> ||
                      (std::integral<T> && (sizeof(T) == 4 || sizeof(T) == 8));

template <class T>
concept ReadOnly = !std::is_reference_v<T> || std::is_const_v<std::remove_reference_t<T>>;

template <class Parameter, class Argument>
constexpr bool check_argument() {
  static_assert(std::is_convertible_v<Argument&, Parameter>,
                "an argument does not convert to the kernel's parameter. A buffer converts to a "
                "view of its own element type and rank, and a const buffer to a view of const");
  return std::is_convertible_v<Argument&, Parameter>;
}

template <class T>
constexpr bool check_portable() {
  static_assert(
      Portable<T>,
      "a kernel's argument or capture has a destructor or cannot be copied, so it may own "
      "host memory on the heap. Upload the data to a buffer, and pass or capture a view");
  return Portable<T>;
}

template <class Callable>
constexpr auto entry_for(Types<>) {
  static_assert(never<Callable>, "a kernel needs a first parameter, for its index");
  return Rejected{};
}

template <class Callable, class First, class... Parameters>
constexpr auto entry_for(Types<First, Parameters...>) {
  using Index = std::remove_cvref_t<First>;
  if constexpr (!KernelIndex<Index>) {
    static_assert(
        never<Index>,
        "a kernel's first parameter is its index: Index1D, LongIndex1D, Index2D or Index3D");
    return Rejected{};
  } else if constexpr (!(ReadOnly<First> && ... && ReadOnly<Parameters>)) {
    static_assert(
        never<Callable>,
        "a kernel cannot take a non-const reference, since it gets a copy of each "
        "argument. Take it by value or const reference, and write results through a view");
    return Rejected{};
  } else if constexpr ((check_portable<Callable>() && ... &&
                        check_portable<std::remove_cvref_t<Parameters>>())) {
    return Entry<Index, Callable, std::remove_cvref_t<Parameters>...>{};
  } else {
    return Rejected{};
  }
}

/// The Entry of a callable that HasSignature, or Rejected.
template <class Callable>
using DeclaredEntry =
    decltype(entry_for<Callable>(decltype(parameters_of(std::declval<Callable&>())){}));

/// Converts to the integers of one size alone.
template <std::size_t size>
struct IntegerOfSize {
  template <std::integral T>
    requires(sizeof(T) == size)
  operator T() const;
};

/// A generic callable may still name its index's type. Empty braces tell, since `auto` rejects
/// them.
template <class Callable, class... Parameters>
concept NamesItsIndex =
    requires(Callable& callable, const Parameters&... values) { callable({}, values...); };

template <class Callable, class Extent, class... Parameters>
constexpr auto generic_index() {
  if constexpr (rank_of<Extent> > 1) {
    return Extent{};
  } else if constexpr (NamesItsIndex<Callable, Parameters...>) {
    constexpr bool is_long = std::is_invocable_v<Callable&, IntegerOfSize<8>, const Parameters&...>;
    return std::conditional_t<is_long, LongIndex1D, Index1D>{};
  } else {
    return std::conditional_t<(sizeof(Extent) > sizeof(Index1D)), LongIndex1D, Index1D>{};
  }
}

template <class Callable, class Extent, class... Parameters>
constexpr auto generic_entry() {
  using Index = decltype(generic_index<Callable, Extent, Parameters...>());
  if constexpr (std::is_invocable_v<Callable&, const Index&, const Parameters&...>) {
    return entry_for<Callable>(Types<Index, Parameters...>{});
  } else {
    static_assert(never<Callable>,
                  "the kernel cannot be called with the index of this extent and these arguments");
    return Rejected{};
  }
}

template <class Extent, class... Arguments>
constexpr Rejected matched(Rejected) {
  return {};
}

template <class Extent, class... Arguments, class Index, class Callable, class... Parameters>
constexpr auto matched(Entry<Index, Callable, Parameters...> entry) {
  if constexpr (rank_of<Extent> != rank_of<Index>) {
    static_assert(never<Extent, Index>,
                  "the extent and the kernel's index have different numbers of dimensions");
    return Rejected{};
  } else if constexpr (sizeof...(Arguments) != sizeof...(Parameters)) {
    static_assert(
        never<Callable>,
        "a launch needs one argument for each of the kernel's parameters after the index");
    return Rejected{};
  } else if constexpr ((check_argument<Parameters, Arguments>() && ...)) {
    return entry;
  } else {
    return Rejected{};
  }
}

template <class Callable, class Extent, class... Arguments>
constexpr auto launch_entry() {
  if constexpr (!IntegerLike<Extent> && rank_of<Extent> == 1) {
    static_assert(never<Extent>, "a launch starts with its extent: an integer, Index2D or Index3D");
    return Rejected{};
  } else if constexpr (std::is_function_v<std::remove_pointer_t<Callable>>) {
    static_assert(
        never<Callable>,
        "a function must be known when the program is built: write launch<f>(extent, ...)");
    return Rejected{};
  } else if constexpr (!std::is_class_v<Callable>) {
    static_assert(never<Callable>, "a lambda or functor must follow the extent");
    return Rejected{};
  } else if constexpr (HasSignature<Callable>) {
    return matched<Extent, Arguments...>(DeclaredEntry<Callable>{});
  } else {
    return generic_entry<Callable, Extent, PassedAs<Arguments>...>();
  }
}

/// The Entry that runs `Callable` over an `Extent` with lvalues of `Arguments`, or Rejected.
template <class Callable, class Extent, class... Arguments>
using LaunchEntry =
    decltype(launch_entry<Callable, Extent, std::remove_reference_t<Arguments>...>());

template <class Entry>
concept Accepted = !std::same_as<Entry, Rejected>;

}  // namespace kiln::detail
