// Matches a launch to its kernel. Each mistake gets one static_assert, and no errors after it.
#pragma once

#include <concepts>
#include <type_traits>

#include "kiln/detail/kernel_entry.hpp"
#include "kiln/detail/transfer_types.hpp"
#include "kiln/groups.hpp"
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

/// A kernel as it is declared, before a launch says how its arguments are kept.
template <class Index, class Callable, class... Parameters>
struct Declared {};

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
      "host memory on the heap. Upload the data to a buffer, and pass or capture a view, or put "
      "the object in a Mirror");
  return Portable<T>;
}

/// `Index` and `Parameters` are as the kernel takes them from what is kept.
template <class Callable, class Index, class... Parameters>
constexpr auto checked_entry() {
  if constexpr (!(ReadOnly<Index> && ... && ReadOnly<Parameters>)) {
    static_assert(never<Callable>,
                  "a kernel cannot take a non-const reference, since it gets a copy of each "
                  "argument. Take it by value or const reference, and write results through a view "
                  "or to a Mirror");
    return Rejected{};
  } else if constexpr ((check_portable<Callable>() && ... &&
                        check_portable<std::remove_cvref_t<Parameters>>())) {
    return Entry<std::remove_cvref_t<Index>, Callable, std::remove_cvref_t<Parameters>...>{};
  } else {
    return Rejected{};
  }
}

template <class Callable>
constexpr auto extent_entry(Types<>) {
  static_assert(
      never<Callable>,
      "a kernel needs a first parameter, for its index, unless it is launched over Groups");
  return Rejected{};
}

template <class Callable, class First, class... Parameters>
constexpr auto extent_entry(Types<First, Parameters...>) {
  if constexpr (KernelIndex<std::remove_cvref_t<First>>) {
    return Declared<First, Callable, Parameters...>{};
  } else {
    static_assert(never<First>,
                  "a kernel's first parameter is its index: Index1D, LongIndex1D, Index2D or "
                  "Index3D. One without an index is launched over Groups");
    return Rejected{};
  }
}

template <class Callable, class... Parameters>
constexpr auto groups_entry(Types<Parameters...>) {
  return Declared<NoIndex, Callable, Parameters...>{};
}

template <HasSignature Callable>
using ParametersOf = decltype(parameters_of(std::declval<Callable&>()));

/// What a callable declares for each kind of launch, or Rejected.
template <HasSignature Callable>
using OverExtent = decltype(extent_entry<Callable>(ParametersOf<Callable>{}));
template <HasSignature Callable>
using OverGroups = decltype(groups_entry<Callable>(ParametersOf<Callable>{}));

template <class Parameters>
inline constexpr bool starts_like_index = false;
template <class First, class... Rest>
inline constexpr bool starts_like_index<Types<First, Rest...>> =
    KernelIndex<std::remove_cvref_t<First>>;

/// Only a launch can tell whether its first parameter is an index or an argument.
template <class Callable>
concept MayTakeIndex = starts_like_index<ParametersOf<Callable>>;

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
    return checked_entry<Callable, Index, Parameters...>();
  } else {
    static_assert(never<Callable>,
                  "the kernel cannot be called with the index of this extent and these arguments");
    return Rejected{};
  }
}

template <class Callable, class... Parameters>
constexpr auto generic_groups_entry() {
  if constexpr (std::is_invocable_v<Callable&, const Parameters&...>) {
    return checked_entry<Callable, NoIndex, Parameters...>();
  } else {
    static_assert(never<Callable>,
                  "the kernel cannot be called with these arguments. Over Groups it gets no index");
    return Rejected{};
  }
}

/// What a launch keeps of an argument, for the kernel to convert to its parameter.
template <class Parameter, class Argument>
struct Stored {
  using Type = Parameter;
};

/// The start of a buffer, or of elements that lie side by side, for a kernel that takes a pointer.
template <class T>
class PointerArgument {
 public:
  template <class Elements>
    requires std::convertible_to<typename PassedAs<Elements>::element_type*, T*> &&
             (is_buffer<std::remove_cvref_t<Elements>> || std::ranges::contiguous_range<Elements>)
  PointerArgument(Elements&& elements)  // NOLINT(bugprone-forwarding-reference-overload)
      : origin_(ViewAccess::origin(PassedAs<Elements>(elements))) {}

  [[gnu::always_inline]] operator T*() const { return first_element<T>(origin_); }

 private:
  ViewOrigin origin_;
};

template <class Passed>
inline constexpr bool is_mirror_view = false;
template <class T>
inline constexpr bool is_mirror_view<MirrorView<T>> = true;

/// It stays a reference if it is the parameter itself, for `checked_entry` to judge.
template <class Declared, class Argument>
constexpr auto stored_as() {
  using Parameter = std::remove_cvref_t<Declared>;
  if constexpr (is_mirror_view<PassedAs<Argument>> && !is_mirror_view<Parameter>) {
    static_assert(std::is_convertible_v<const PassedAs<Argument>&, Declared>,
                  "a Mirror<T> is for a parameter of type T& or const T&, and a const one only for "
                  "the second");
    return std::type_identity<PassedAs<Argument>>{};
  } else if constexpr (!ReadOnly<Declared>) {
    return std::type_identity<Declared>{};
  } else if constexpr (std::is_pointer_v<Parameter> && OnDevice<Argument>) {
    return std::type_identity<PointerArgument<std::remove_pointer_t<Parameter>>>{};
  } else {
    return std::type_identity<typename Stored<Parameter, std::remove_const_t<Argument>>::Type>{};
  }
}
template <class Declared, class Argument>
using StoredAs = typename decltype(stored_as<Declared, Argument>())::type;

/// What it will be given, as far as can be told with no launch.
template <class Declared, class Parameter = std::remove_cvref_t<Declared>>
using Presumed =
    std::conditional_t<std::is_pointer_v<Parameter>,
                       PointerArgument<std::remove_pointer_t<Parameter>>,
                       std::conditional_t<std::is_reference_v<Declared> &&
                                              !(ReadOnly<Declared> && Portable<Parameter>),
                                          MirrorView<std::remove_reference_t<Declared>>, Declared>>;

constexpr Rejected presumed(Rejected) { return {}; }
template <class Index, class Callable, class... Parameters>
constexpr auto presumed(Declared<Index, Callable, Parameters...> /*kernel*/) {
  return checked_entry<Callable, Index, Presumed<Parameters>...>();
}

/// The Entry of a callable for each kind of launch, or Rejected.
template <HasSignature Callable>
using ExtentEntry = decltype(presumed(OverExtent<Callable>{}));
template <HasSignature Callable>
using GroupsEntry = decltype(presumed(OverGroups<Callable>{}));

template <class Extent, class... Arguments>
constexpr Rejected matched(Rejected) {
  return {};
}

template <class Extent, class... Arguments, class Index, class Callable, class... Parameters>
constexpr auto matched(Declared<Index, Callable, Parameters...> /*kernel*/) {
  if constexpr (rank_of<Extent> != rank_of<std::remove_cvref_t<Index>>) {
    static_assert(never<Extent, Index>,
                  "the extent and the kernel's index have different numbers of dimensions");
    return Rejected{};
  } else if constexpr (sizeof...(Arguments) != sizeof...(Parameters) &&
                       std::same_as<Index, NoIndex>) {
    static_assert(never<Callable>,
                  "a launch over Groups needs one argument for each of the kernel's parameters. It "
                  "passes no index: use kiln::grid::global_index()");
    return Rejected{};
  } else if constexpr (sizeof...(Arguments) != sizeof...(Parameters)) {
    static_assert(
        never<Callable>,
        "a launch needs one argument for each of the kernel's parameters after the index");
    return Rejected{};
  } else {
    constexpr auto entry = checked_entry<Callable, Index, StoredAs<Parameters, Arguments>...>();
    if constexpr (std::same_as<decltype(entry), const Rejected>) {
      return entry;
    } else {
      constexpr bool all_convert =
          (check_argument<StoredAs<Parameters, Arguments>, Arguments>() && ...);
      return std::conditional_t<all_convert, decltype(entry), Rejected>{};
    }
  }
}

template <class Callable, class Extent, class... Arguments>
constexpr auto launch_entry() {
  constexpr bool over_groups = std::same_as<Extent, Groups>;
  if constexpr (!over_groups && !IntegerLike<Extent> && rank_of<Extent> == 1) {
    static_assert(never<Extent>,
                  "a launch starts with its extent: an integer, Index2D, Index3D or Groups");
    return Rejected{};
  } else if constexpr (std::is_function_v<std::remove_pointer_t<Callable>>) {
    static_assert(
        never<Callable>,
        "a function must be known when the program is built: write launch<f>(extent, ...)");
    return Rejected{};
  } else if constexpr (!std::is_class_v<Callable>) {
    static_assert(never<Callable>, "a lambda or functor must follow the extent");
    return Rejected{};
  } else if constexpr (HasSignature<Callable> && over_groups) {
    return matched<Extent, Arguments...>(OverGroups<Callable>{});
  } else if constexpr (HasSignature<Callable>) {
    return matched<Extent, Arguments...>(OverExtent<Callable>{});
  } else if constexpr (over_groups) {
    return generic_groups_entry<Callable, PassedAs<Arguments>...>();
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
