// Makes a kernel run for a part of its extent, with the indices that it has in the whole.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include "kiln/detail/kernel_record.hpp"
#include "kiln/detail/kernel_signature.hpp"
#include "kiln/mpi/split_buffer.hpp"

namespace kiln::detail {

/// kilnc looks through it for the kernel's name.
template <class Callable, std::size_t most_views>
struct OverShare {
  Callable callable;
  std::int64_t first = 0;  ///< On the last axis.
  std::array<HeldBytes, most_views> held{};

  template <class Index, class... Parameters>
  [[gnu::always_inline]] void operator()(Index index, const Parameters&... values) const {
    if constexpr (std::same_as<Index, Index3D>) {
      index.z += static_cast<std::int32_t>(first);
    } else if constexpr (std::same_as<Index, Index2D>) {
      index.y += static_cast<std::int32_t>(first);
    } else {
      index += static_cast<Index>(first);
    }
    const Index& shifted = index;
    if constexpr (std::is_invocable_v<const Callable&, const Index&, const Parameters&...>) {
      static_cast<void>(callable(shifted, values...));
    } else {
      Callable own_copy = callable;
      static_cast<void>(own_copy(shifted, values...));
    }
  }
};

}  // namespace kiln::detail

namespace kiln::mpi::detail {

template <class T>
inline constexpr bool is_split_buffer = false;
template <class T, template <class> class ViewOf>
inline constexpr bool is_split_buffer<BasicSplitBuffer<T, ViewOf>> = true;

/// A split buffer stands for its view. Anything else stands for itself.
template <class Argument>
decltype(auto) as_argument(Argument& argument) {
  if constexpr (is_split_buffer<std::remove_const_t<Argument>>) {
    return argument.view();
  } else {
    return argument;
  }
}

template <class Parameter>
std::uint64_t handle_if_read_only(const Parameter& value) {
  if constexpr (is_view<Parameter>) {
    if (std::is_const_v<typename Parameter::element_type>) return ViewAccess::origin(value).handle;
  }
  return 0;
}

template <class Callable, std::size_t... positions, class... Parameters>
std::array<std::uint64_t, sizeof...(Parameters)> read_only_handles(
    const Slots<Callable, std::index_sequence<positions...>, Parameters...>& slots) {
  return {handle_if_read_only(static_cast<const Slot<positions, Parameters>&>(slots).value)...};
}

inline constexpr std::size_t smallest_view_bytes = sizeof(View<char>);

/// Only kilnc can count the views among captures and in structs.
template <class... Types>
inline constexpr std::size_t most_views_in = ((sizeof(Types) / smallest_view_bytes) + ...);

template <class Index, class Callable, class... Parameters>
Entry<Index, OverShare<Callable, most_views_in<Callable, Parameters...>>, Parameters...> over_share(
    Entry<Index, Callable, Parameters...>);

/// Calls `use(call, packed)`, where the second is the call's arguments.
template <class Callable, class Extent, class... Given>
void with_share_call(auto use, const Callable& callable, const Extent& extent,
                     Given&&... arguments) {
  if constexpr (std::same_as<Extent, Groups>) {
    static_assert(never<Extent>,
                  "groups cannot be split over the ranks. Launch them on world.accelerator(), "
                  "with each buffer's local() or local_with_halos()");
  } else if constexpr (Accepted<LaunchEntry<Callable, Extent, Given...>>) {
    using Entry = decltype(over_share(LaunchEntry<Callable, Extent, Given...>{}));
    typename Entry::Arguments packed = Entry::pack({callable}, arguments...);
    const KernelCall call{kernel_record<Entry>, index_kind<typename Entry::IndexType>,
                          shape_of(extent), &packed, alignof(typename Entry::Arguments)};
    use(call, packed);
  }
}

void launch_share(Rank& rank, const auto& callable, const auto& extent, auto&&... arguments) {
  const auto launch = [&](const KernelCall& call, auto& packed) {
    detail::launch(rank, call, std::as_writable_bytes(std::span(&packed, 1)), packed.callable.first,
                   packed.callable.held, read_only_handles(packed));
  };
  with_share_call(launch, callable, extent, arguments...);
}

}  // namespace kiln::mpi::detail
