#include <cmath>
#include <functional>

#include "planner/browser/planner.hpp"

namespace kiln::planner {

/// As Math.min and Math.max do, it lets a NaN win.
struct Extreme {
  Specialized<bool> is_max;

  template <class T>
  T operator()(T left, T right) const {
    const bool is_better = is_max ? left < right : right < left;
    return is_better || std::isnan(right) ? right : left;
  }
};

struct Extend {
  Specialized<bool> is_signed;

  std::uint64_t operator()(std::uint32_t bits) const {
    return is_signed ? static_cast<std::uint64_t>(static_cast<std::int32_t>(bits)) : bits;
  }
};

namespace {

enum class Algorithm : std::uint8_t { reduce, inclusive_scan, exclusive_scan };

/// A sum of integers has the same bits with a sign or without.
template <class T>
using Summed = std::conditional_t<std::is_integral_v<T>, detail::UnsignedOfSize<sizeof(T)>, T>;

/// The initial value and the result are wide, and for a sum of integers 64 bits wide.
template <class T>
void reduce_view(Queue& on, const Call& call, View<const T> in) {
  const auto operation = static_cast<Operation>(call.option);
  using Sum = Summed<T>;
  if (operation != Operation::sum) {
    reduce_into(on, in, call.view<T>(1), call.value<T>(0), Extreme{operation == Operation::max});
  } else if constexpr (std::is_same_v<Sum, std::uint32_t>) {
    transform_reduce_into(on, in.template cast<const Sum>(), call.view<std::uint64_t>(1), 0,
                          std::plus<>{}, Extend{std::is_signed_v<T>});
  } else {
    reduce_into(on, in.template cast<const Sum>(), call.view<Sum>(1));
  }
}

template <class T>
void scan_with(Queue& on, const Call& call, View<const T> in, View<T> out, auto combine) {
  if (static_cast<Algorithm>(call.algorithm) == Algorithm::inclusive_scan) {
    inclusive_scan(on, in, out, combine);
  } else {
    exclusive_scan(on, in, out, call.value<T>(0), combine);
  }
}

template <class T>
void scan_view(Queue& on, const Call& call, View<const T> in, View<T> out) {
  const auto operation = static_cast<Operation>(call.option);
  if (operation != Operation::sum)
    return scan_with(on, call, in, out, Extreme{operation == Operation::max});
  scan_with(on, call, in.template cast<const Summed<T>>(), out.template cast<Summed<T>>(),
            std::plus<>{});
}

}  // namespace

void plan(Queue& on, const Call& call) {
  with_type(call.type, [&]<class T>(T /*tag*/) {
    with_wide(on, call.view<const T>(0), [&](View<const Wide<T>> in) {
      if (static_cast<Algorithm>(call.algorithm) == Algorithm::reduce)
        return reduce_view(on, call, in);
      if constexpr (std::is_same_v<T, Wide<T>>) {
        scan_view(on, call, in, call.view<T>(1));
      } else {
        Buffer<Wide<T>> wide = on.allocate_for_overwrite<Wide<T>>(in.size());
        scan_view(on, call, in, wide.view());
        transform(on, wide, call.view<T>(1), Convert<T>{});
      }
    });
  });
}

}  // namespace kiln::planner
