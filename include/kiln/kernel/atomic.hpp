// Indivisible updates of a number in a buffer or in shared memory. Each returns the value from
// before, and is relaxed unless told otherwise. std::atomic_ref works in kernels too.
#pragma once

#include <atomic>
#include <concepts>
#include <type_traits>

#include "kiln/kernel/half.hpp"

namespace kiln::detail {

template <class T>
concept AtomicInteger = std::integral<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <class T>
concept AtomicNumber = AtomicInteger<T> || std::same_as<T, float> || std::same_as<T, double>;

/// Half, BFloat16 and _Float16.
template <class T>
concept NarrowFloat = sizeof(T) == 2 && !std::integral<T> && !std::is_enum_v<T> &&
                      std::convertible_to<T, float> && std::convertible_to<float, T>;

}  // namespace kiln::detail

#define KILN_ATOMIC_UPDATE(name, Concept, builtin)                                            \
  template <detail::Concept T>                                                                \
  [[gnu::always_inline]] inline T name(T& target, std::type_identity_t<T> operand,            \
                                       std::memory_order order = std::memory_order_relaxed) { \
    return builtin(&target, operand, static_cast<int>(order));                                \
  }

namespace kiln::atomic {

/// Integers wrap around.
KILN_ATOMIC_UPDATE(add, AtomicNumber, __atomic_fetch_add)

/// Each sum is rounded to 16 bits. It takes a loop of compare-and-swap on every device.
template <detail::NarrowFloat T>
[[gnu::always_inline]] inline T add(T& target, std::type_identity_t<T> operand,
                                    std::memory_order order = std::memory_order_relaxed) {
  const std::atomic_ref cell(target);
  T old = cell.load(std::memory_order_relaxed);
  while (!cell.compare_exchange_weak(old, old + operand, order)) {
  }
  return old;
}

/// As std::fmin and std::fmax for floats: a NaN loses to a number.
KILN_ATOMIC_UPDATE(min, AtomicNumber, __atomic_fetch_min)
KILN_ATOMIC_UPDATE(max, AtomicNumber, __atomic_fetch_max)

KILN_ATOMIC_UPDATE(bit_and, AtomicInteger, __atomic_fetch_and)
KILN_ATOMIC_UPDATE(bit_or, AtomicInteger, __atomic_fetch_or)
KILN_ATOMIC_UPDATE(bit_xor, AtomicInteger, __atomic_fetch_xor)

template <detail::AtomicNumber T>
[[gnu::always_inline]] inline T exchange(T& target, std::type_identity_t<T> desired,
                                         std::memory_order order = std::memory_order_relaxed) {
  return std::atomic_ref(target).exchange(desired, order);
}

/// Stores `desired` if `target` has the same bits as `expected`.
template <detail::AtomicNumber T>
[[gnu::always_inline]] inline T compare_exchange(
    T& target, std::type_identity_t<T> expected, std::type_identity_t<T> desired,
    std::memory_order order = std::memory_order_relaxed) {
  std::atomic_ref(target).compare_exchange_strong(expected, desired, order);
  return expected;
}

}  // namespace kiln::atomic

#undef KILN_ATOMIC_UPDATE
