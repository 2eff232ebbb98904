// Memory that the threads of one group share. Its contents are unspecified when the group starts.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kiln/kernel/view.hpp"

namespace kiln {

/// Each call in the kernel, once every function is inlined, has an array of its own. A call in a
/// loop gives the same array each time.
template <class T, std::int64_t count>
[[gnu::always_inline]] inline View<T> shared_array() {
  static_assert(count > 0 && count * sizeof(T) <= INT32_MAX,
                "a shared array's size is out of range");
  static_assert(std::is_trivially_destructible_v<T>, "nothing destroys a shared array's elements");
  const detail::ViewOrigin origin{kiln_shared_array(count * sizeof(T), alignof(T)), 0};
  return detail::ViewAccess::make<View<T>>(origin, count);
}

/// The `shared_bytes` that the launch asked for. Every call gives the same memory.
template <class T>
[[gnu::always_inline]] inline View<T> dynamic_shared() {
  static_assert(alignof(T) <= 16, "dynamic shared memory is aligned to 16 bytes");
  static_assert(std::is_trivially_destructible_v<T>, "nothing destroys a shared array's elements");
  const std::int64_t count = kiln_dynamic_shared_size() / std::int32_t{sizeof(T)};
  return detail::ViewAccess::make<View<T>>({kiln_dynamic_shared(), 0}, count);
}

}  // namespace kiln
