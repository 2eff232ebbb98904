#pragma once

#include "kiln/detail/intrinsics.hpp"

namespace kiln {

/// An argument that the kernel sees as a constant. Each new value compiles the kernel again, so it
/// suits values that are few and that decide loops or branches. It may sit in a struct or capture.
template <class T>
class Specialized {
 public:
  constexpr Specialized() : stored_{} {}
  constexpr Specialized(const T& value) : stored_{value} {}

  constexpr const T& value() const { return stored_.value; }
  constexpr operator const T&() const { return stored_.value; }
  constexpr const T* operator->() const { return &stored_.value; }

 private:
  detail::SpecializedValue<T> stored_;
};

}  // namespace kiln
