// The types in which the algorithms fold.
#pragma once

#include <concepts>
#include <type_traits>

#include "kiln/kernel/half.hpp"

namespace kiln::detail {

/// What holds a running fold of `T`. A sum of Half would stop growing at 2048 times its terms.
template <class T>
using Accumulator =
    std::conditional_t<std::same_as<T, Half> || std::same_as<T, BFloat16>, float, T>;

template <class Element, class Initial, class Op>
struct FoldType {
  using Type = Element;
};

template <class Element, class Initial, class Op>
  requires std::invocable<const Op&, const std::common_type_t<Element, Initial>&,
                          const std::common_type_t<Element, Initial>&>
struct FoldType<Element, Initial, Op> {
  using Type = std::common_type_t<Element, Initial>;
};

/// The common type of the elements and the initial value, if there is one and `Op` takes it.
template <class Element, class Initial, class Op>
using FoldOf = typename FoldType<Accumulator<Element>, Accumulator<Initial>, Op>::Type;

}  // namespace kiln::detail
