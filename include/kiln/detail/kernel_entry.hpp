// Wraps a user's function or callable as what one thread runs.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "kiln/detail/intrinsics.hpp"
#include "kiln/kernel/index.hpp"

namespace kiln::detail {

/// Makes a function a type, so that a kernel calls it directly.
template <auto function>
struct FunctionKernel {
  template <class... Arguments>
  [[gnu::always_inline]] void operator()(const Arguments&... arguments) const {
    static_cast<void>(function(arguments...));
  }
};

/// What follows `launch<` may be a constexpr lambda or functor too.
template <auto function>
constexpr auto as_callable() {
  if constexpr (std::is_class_v<decltype(function)>) {
    return function;
  } else {
    return FunctionKernel<function>{};
  }
}

/// Stands for the index type of a kernel that is launched over Groups.
struct NoIndex {};

template <class Index>
[[gnu::always_inline]] inline Index launch_index() {
  if constexpr (std::same_as<Index, Index3D>) {
    return {kiln_launch_index(0), kiln_launch_index(1), kiln_launch_index(2)};
  } else if constexpr (std::same_as<Index, Index2D>) {
    return {kiln_launch_index(0), kiln_launch_index(1)};
  } else if constexpr (sizeof(Index) == sizeof(LongIndex1D)) {
    return static_cast<Index>(kiln_launch_long_index());
  } else {
    return static_cast<Index>(kiln_launch_index(0));
  }
}

template <std::size_t position, class T>
struct Slot {
  T value;
};

/// Stands in for std::tuple, whose layout is the standard library's own business.
template <class Callable, class Positions, class... Parameters>
struct Slots;

template <class Callable, std::size_t... positions, class... Parameters>
struct Slots<Callable, std::index_sequence<positions...>, Parameters...>
    : Slot<positions, Parameters>... {
  Callable callable;

  /// Takes one index or none.
  template <class... Index>
  [[gnu::always_inline]] void call(const Index&... index) const {
    if constexpr (std::is_invocable_v<const Callable&, const Index&..., const Parameters&...>) {
      static_cast<void>(callable(index..., Slot<positions, Parameters>::value...));
    } else {
      Callable own_copy = callable;
      static_cast<void>(own_copy(index..., Slot<positions, Parameters>::value...));
    }
  }
};

/// kilnc takes a kernel's name from `Callable`.
template <class Index, class Callable, class... Parameters>
struct Entry {
  using IndexType = Index;
  using Arguments = Slots<Callable, std::index_sequence_for<Parameters...>, Parameters...>;

  static Arguments pack(const Callable& callable, auto&... arguments) {
    return {{static_cast<Parameters>(arguments)}..., callable};
  }

  static void run(const void* arguments)
    requires(!std::same_as<Index, NoIndex>)
  {
    static_cast<const Arguments*>(arguments)->call(launch_index<Index>());
  }

  KILN_DETAIL_COOPERATES static void run(const void* arguments)
    requires std::same_as<Index, NoIndex>
  {
    static_cast<const Arguments*>(arguments)->call();
  }
};

}  // namespace kiln::detail
