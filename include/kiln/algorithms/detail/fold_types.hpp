// The types in which the algorithms fold.
#pragma once

#include <concepts>
#include <type_traits>

#include "kiln/algorithms/detail/callables.hpp"
#include "kiln/kernel/half.hpp"

namespace kiln::detail {

/// What holds a running fold of `T`. A sum of Half would stop growing at 2048 times its terms.
template <class T>
using Accumulator =
    std::conditional_t<std::same_as<T, Half> || std::same_as<T, BFloat16>, float, T>;

/// An expression template refers to its operands, so a fold cannot keep one. Those of Eigen and
/// its like name their value through `eval()`.
template <class T>
struct Evaluated {
  using Type = Accumulator<T>;
};

template <class T>
  requires(!std::is_default_constructible_v<T>) && requires(const T& value) { value.eval(); }
struct Evaluated<T> {
  using Type = std::remove_cvref_t<decltype(std::declval<const T&>().eval())>;
};

template <class T>
using ValueOf = typename Evaluated<T>::Type;

/// What `Op` gives for two `T`, if that can hold a `T` as an int can a char. Else it is an
/// expression, and `T` holds its value.
template <class Op, class T, class Result = ResultOf<Op, ValueOf<T>, ValueOf<T>>>
using SumOf = std::conditional_t<std::is_constructible_v<Result, ValueOf<T>>, Result, ValueOf<T>>;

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
using FoldOf = typename FoldType<ValueOf<Element>, ValueOf<Initial>, Op>::Type;

}  // namespace kiln::detail
