// From the arguments of a sort or a merge to what its kernels take: keys and values that lie side
// by side, and a comparison of those keys.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>

#include "kiln/algorithms/detail/callables.hpp"
#include "kiln/algorithms/detail/pairs.hpp"
#include "kiln/algorithms/detail/sequences.hpp"
#include "kiln/algorithms/order.hpp"

namespace kiln::detail {

// --- The comparison ------------------------------------------------------------------------------

/// A comparison, and the type that kernels give it the keys as.
template <class ComparedKey, class Before>
struct Ordering {
  using Key = ComparedKey;

  Before before;
};

/// With an Order, kernels see only a key's bits.
template <class Key>
auto ordering_of(const Job& job, Order order) {
  static_assert(RadixKey<Key>,
                "an Order is for integers, enumerations and floats. For keys of another type, give "
                "a comparison, such as std::less{}");
  using Bits = UnsignedOfSize<sizeof(Key)>;
  return Ordering<Bits, KeyOrder<Bits>>{KeyOrder<Bits>::template of<Key>(
      order == Order::descending, job.tuning().ordering.compares_floats)};
}

template <class Key, class Before>
Ordering<Key, Before> ordering_of(const Job& /*job*/, const Before& before) {
  check_callable<Before, Key, Key>();
  return {before};
}

/// For sorts, which are faster with an Order. Among numbers one agrees with `<` or `>`, wherever
/// that is consistent. An enumeration may have operators of its own.
template <class Key, class Before>
auto sort_ordering_of(const Job& job, const Before& before) {
  constexpr bool is_number = RadixKey<Key> && !std::is_enum_v<Key>;
  if constexpr (is_number &&
                (IsStandard<Before, std::less, Key> || std::same_as<Before, std::ranges::less>)) {
    return ordering_of<Key>(job, Order::ascending);
  } else if constexpr (is_number && (IsStandard<Before, std::greater, Key> ||
                                     std::same_as<Before, std::ranges::greater>)) {
    return ordering_of<Key>(job, Order::descending);
  } else {
    return ordering_of<Key>(job, before);
  }
}

/// An Order, as a comparison of the keys themselves.
template <class Key, class Bits = UnsignedOfSize<sizeof(Key)>>
struct InOrder {
  KeyOrder<Bits> order;

  bool operator()(const Key& a, const Key& b) const {
    return order(std::bit_cast<Bits>(a), std::bit_cast<Bits>(b));
  }
};

// --- The elements --------------------------------------------------------------------------------

template <class Element>
using RawValue = std::conditional_t<is_payload<Element>, PayloadOf<Element>, NoPayload>;

/// The view's elements as `Raw`, if they lie side by side and in order.
template <class Raw>
std::optional<View<Raw>> as_flat(const auto& view) {
  const auto flat = ViewAccess::make<View<Raw>>(ViewAccess::origin(view), view.size());
  return coincide(region_of(view), region_of(flat)) ? std::optional(flat) : std::nullopt;
}

/// The view's elements side by side, as `Raw`. They are a copy if they must be, or with
/// `from_copy`.
template <class Raw, class AnyView>
View<const Raw> flat_input(Job& job, const AnyView& view, bool from_copy = false) {
  if (const auto flat = as_flat<const Raw>(view); flat && !from_copy) return *flat;
  const auto copy = job.scratch<ElementOf<AnyView>>(view.size());
  job.copy(view, copy);
  return copy.template cast<const Raw>();
}

enum class Access : std::uint8_t { update, overwrite };

/// Calls `use` with the view's elements side by side, as `Raw`. If those are a copy, it is then
/// copied back.
template <class Raw, class AnyView>
void with_flat_output(Job& job, const AnyView& view, Access access, auto use) {
  static_assert(!std::is_const_v<typename AnyView::element_type>, "an algorithm's output is const");
  if (const auto flat = as_flat<Raw>(view)) return use(*flat);
  const auto copy = job.scratch<ElementOf<AnyView>>(view.size());
  if (access == Access::update) job.copy(view, copy);
  use(copy.template cast<Raw>());
  job.copy(copy, view);
}

/// Two views of any kind, as the caller gave them. The second may be an empty one of NoPayload.
template <class Keys, class Values>
struct KeysAndValues {
  using Value = RawValue<ElementOf<Values>>;

  Keys keys;
  Values values;

  /// Expects that both are usable, and that their sizes match. `name` is the second one's.
  void expect_alike(const Job& job, const char* name = "values") const {
    job.expect_usable(keys, values);
    if constexpr (is_payload<Value>) job.expect_alike("keys", keys, name, values);
  }

  void expect_apart(const Job& job, const char* name = "values") const {
    if (!overlap(region_of(keys), region_of(values))) return;
    job.expect(false, ("the keys and the " + std::string(name) + " overlap").c_str());
  }

  bool overlaps(const auto& view) const {
    return overlap(region_of(keys), region_of(view)) || overlap(region_of(values), region_of(view));
  }

  /// For an algorithm that may write any element of `out` before it has read all of these.
  template <class Key>
  ConstPairs<Key, Value> read_before(Job& job, const auto& out) const {
    return {flat_input<Key>(job, keys, out.overlaps(keys)),
            flat_input<Value>(job, values, out.overlaps(values))};
  }

  /// Calls `use` with them as Pairs.
  template <class Key>
  void write(Job& job, Access access, auto use) const {
    with_flat_output<Key>(job, keys, access, [&](View<Key> flat_keys) {
      with_flat_output<Value>(job, values, access, [&](View<Value> flat_values) {
        use(Pairs<Key, Value>{flat_keys, flat_values});
      });
    });
  }
};

auto keys_and_values(auto&& keys, auto&& values) {
  return KeysAndValues<decltype(view_of(keys)), decltype(view_of(values))>{view_of(keys),
                                                                           view_of(values)};
}

auto keys_and_values(auto&& keys) { return keys_and_values(keys, View<NoPayload>()); }

}  // namespace kiln::detail
