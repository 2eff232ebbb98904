// The members of an aggregate, found by the compiler, so that code which needs all of them cannot
// miss one that is added later.
#pragma once

#include <cstddef>

namespace kiln {

struct AnyMember {
  // Being const, it gives way to a member's own constructor, such as std::optional's.
  template <class T>
  operator T() const;
};

template <class Aggregate, class... Members>
consteval std::size_t count_members() {
  if constexpr (requires { Aggregate{Members{}..., AnyMember{}}; }) {
    return count_members<Aggregate, Members..., AnyMember>();
  } else {
    return sizeof...(Members);
  }
}

/// Calls `visit` once, with all the members.
template <class Aggregate>
void visit_members(Aggregate& aggregate, auto&& visit) {
  constexpr std::size_t count = count_members<Aggregate>();
  static_assert(count >= 1 && count <= 18);
#define KILN_VISIT_MEMBERS(size, ...) \
  if constexpr (count == (size)) {    \
    auto& [__VA_ARGS__] = aggregate;  \
    visit(__VA_ARGS__);               \
  }
  KILN_VISIT_MEMBERS(1, a)
  KILN_VISIT_MEMBERS(2, a, b)
  KILN_VISIT_MEMBERS(3, a, b, c)
  KILN_VISIT_MEMBERS(4, a, b, c, d)
  KILN_VISIT_MEMBERS(5, a, b, c, d, e)
  KILN_VISIT_MEMBERS(6, a, b, c, d, e, f)
  KILN_VISIT_MEMBERS(7, a, b, c, d, e, f, g)
  KILN_VISIT_MEMBERS(8, a, b, c, d, e, f, g, h)
  KILN_VISIT_MEMBERS(9, a, b, c, d, e, f, g, h, i)
  KILN_VISIT_MEMBERS(10, a, b, c, d, e, f, g, h, i, j)
  KILN_VISIT_MEMBERS(11, a, b, c, d, e, f, g, h, i, j, k)
  KILN_VISIT_MEMBERS(12, a, b, c, d, e, f, g, h, i, j, k, l)
  KILN_VISIT_MEMBERS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  KILN_VISIT_MEMBERS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
  KILN_VISIT_MEMBERS(15, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
  KILN_VISIT_MEMBERS(16, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
  KILN_VISIT_MEMBERS(17, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q)
  KILN_VISIT_MEMBERS(18, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
#undef KILN_VISIT_MEMBERS
}

}  // namespace kiln
