// The rings under libstdc++'s list.
#pragma once

#include <list>
#include <utility>

// NOLINTBEGIN(misc-definitions-in-headers, bugprone-std-namespace-modification,
// readability-inconsistent-declaration-parameter-name)
namespace std::__detail {
namespace {

void join(_List_node_base* first, _List_node_base* second) {
  first->_M_next = second;
  second->_M_prev = first;
}

}  // namespace

void _List_node_base::_M_hook(_List_node_base* position) noexcept {
  join(position->_M_prev, this);
  join(this, position);
}

void _List_node_base::_M_unhook() noexcept { join(_M_prev, _M_next); }

void _List_node_base::_M_transfer(_List_node_base* first, _List_node_base* end) noexcept {
  if (this == end) return;
  _List_node_base* last = end->_M_prev;
  join(first->_M_prev, end);
  join(_M_prev, first);
  join(last, this);
}

void _List_node_base::_M_reverse() noexcept {
  _List_node_base* node = this;
  do {
    std::swap(node->_M_next, node->_M_prev);
    node = node->_M_prev;
  } while (node != this);
}

void _List_node_base::swap(_List_node_base& a, _List_node_base& b) noexcept {
  const auto take_over = [](_List_node_base& end, _List_node_base ring, _List_node_base& old_end) {
    if (ring._M_next == &old_end) return join(&end, &end);
    join(&end, ring._M_next);
    join(ring._M_prev, &end);
  };
  const _List_node_base of_a = a;
  take_over(a, b, b);
  take_over(b, of_a, a);
}

}  // namespace std::__detail
// NOLINTEND(misc-definitions-in-headers, bugprone-std-namespace-modification,
// readability-inconsistent-declaration-parameter-name)
