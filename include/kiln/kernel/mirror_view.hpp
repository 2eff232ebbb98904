#pragma once

#include <concepts>

#include "kiln/detail/intrinsics.hpp"
#include "kiln/detail/view_parts.hpp"

namespace kiln {

template <class T>
class Mirror;

/// Refers to the object of a Mirror, and owns nothing. Only a kernel can reach the object through
/// it.
template <class T>
class MirrorView {
 public:
  template <detail::ViewableAs<T> U>
  [[gnu::always_inline]] MirrorView(const MirrorView<U>& other) : origin_(other.origin_) {}

  [[gnu::always_inline]] T* operator->() const {
    return static_cast<T*>(kiln_mirror_address(origin_.buffer.handle, origin_.object));
  }
  [[gnu::always_inline]] T& operator*() const { return *operator->(); }
  [[gnu::always_inline]] operator T&() const { return **this; }

 private:
  template <class>
  friend class MirrorView;
  template <class>
  friend class Mirror;

  explicit MirrorView(const detail::MirrorOrigin& origin) : origin_(origin) {}

  detail::MirrorOrigin origin_;
};

}  // namespace kiln
