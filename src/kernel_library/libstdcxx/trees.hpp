// The red-black trees under libstdc++'s map and set. A header node is the tree's end: its parent is
// the root, and its left and right are the least and the greatest node.
#pragma once

#include <map>
#include <utility>

namespace kiln::kernel_library::trees {

using Node = std::_Rb_tree_node_base;

/// Each step has a mirror image, so a side is a value: true for the right.
inline Node*& child(Node* node, bool side) { return side ? node->_M_right : node->_M_left; }
inline bool side_of(const Node* node) { return node == node->_M_parent->_M_right; }
inline bool is_red(const Node* node) { return node != nullptr && node->_M_color == std::_S_red; }

inline Node* outermost(Node* node, bool side) {
  while (child(node, side) != nullptr) node = child(node, side);
  return node;
}

inline Node* neighbour(Node* node, bool side) {
  if (child(node, side) != nullptr) return outermost(child(node, side), !side);
  Node* above = node->_M_parent;
  while (node == child(above, side)) node = std::exchange(above, above->_M_parent);
  // The root and the header are each other's parent, so a climb from the last node may overshoot.
  return child(node, side) == above ? node : above;
}

inline Node* previous(Node* node) {
  const bool is_header = is_red(node) && node->_M_parent->_M_parent == node;
  return is_header ? node->_M_right : neighbour(node, false);
}

/// Puts `other`, which may be null, where the node hangs.
inline void replace(Node* node, Node* other, Node& header) {
  (node == header._M_parent ? header._M_parent : child(node->_M_parent, side_of(node))) = other;
  if (other != nullptr) other->_M_parent = node->_M_parent;
}

inline void adopt(Node* parent, bool side, Node* node) {
  child(parent, side) = node;
  if (node != nullptr) node->_M_parent = parent;
}

/// The node goes down to that side.
inline void rotate(Node* node, bool side, Node& header) {
  Node* rising = child(node, !side);
  adopt(node, !side, child(rising, side));
  replace(node, rising, header);
  adopt(rising, side, node);
}

inline void repair_after_insertion(Node* node, Node& header) {
  while (node != header._M_parent && is_red(node->_M_parent)) {
    Node* parent = node->_M_parent;
    Node* grandparent = parent->_M_parent;
    const bool side = side_of(parent);
    grandparent->_M_color = std::_S_red;
    if (Node* uncle = child(grandparent, !side); is_red(uncle)) {
      parent->_M_color = uncle->_M_color = std::_S_black;
      node = grandparent;
      continue;
    }
    if (side_of(node) != side) {
      rotate(parent, side, header);
      parent = node;
    }
    parent->_M_color = std::_S_black;
    rotate(grandparent, !side, header);
    break;
  }
  header._M_parent->_M_color = std::_S_black;
}

/// The paths through `node`, a child of `parent` that may be null, have one black node too few.
inline void repair_after_removal(Node* node, Node* parent, Node& header) {
  while (node != header._M_parent && !is_red(node)) {
    const bool side = node != parent->_M_left;
    Node* sibling = child(parent, !side);
    if (is_red(sibling)) {
      std::swap(sibling->_M_color, parent->_M_color);
      rotate(parent, side, header);
    } else if (is_red(child(sibling, !side))) {
      sibling->_M_color = std::exchange(parent->_M_color, std::_S_black);
      child(sibling, !side)->_M_color = std::_S_black;
      return rotate(parent, side, header);
    } else if (is_red(child(sibling, side))) {
      std::swap(sibling->_M_color, child(sibling, side)->_M_color);
      rotate(sibling, !side, header);
    } else {
      sibling->_M_color = std::_S_red;
      node = std::exchange(parent, parent->_M_parent);
    }
  }
  if (node != nullptr) node->_M_color = std::_S_black;
}

inline void remove(Node* node, Node& header) {
  for (const bool side : {false, true}) {
    if (child(&header, side) != node) continue;
    Node* inner = child(node, !side);
    child(&header, side) = inner != nullptr ? outermost(inner, side) : node->_M_parent;
  }
  // A node with two children gives its place and colour to the next, which has at most one.
  const bool has_both = node->_M_left != nullptr && node->_M_right != nullptr;
  Node* leaving = has_both ? outermost(node->_M_right, false) : node;
  Node* orphan = leaving->_M_left != nullptr ? leaving->_M_left : leaving->_M_right;
  Node* parent = leaving->_M_parent;
  const bool was_black = !is_red(leaving);
  replace(leaving, orphan, header);
  if (has_both) {
    if (parent == node) parent = leaving;
    adopt(leaving, false, node->_M_left);
    adopt(leaving, true, node->_M_right);
    replace(node, leaving, header);
    leaving->_M_color = node->_M_color;
  }
  if (was_black) repair_after_removal(orphan, parent, header);
}

}  // namespace kiln::kernel_library::trees

// NOLINTBEGIN(misc-definitions-in-headers, bugprone-std-namespace-modification,
// readability-inconsistent-declaration-parameter-name)
namespace std {
namespace trees = kiln::kernel_library::trees;

trees::Node* _Rb_tree_increment(trees::Node* node) noexcept { return trees::neighbour(node, true); }
trees::Node* _Rb_tree_decrement(trees::Node* node) noexcept { return trees::previous(node); }
const trees::Node* _Rb_tree_increment(const trees::Node* node) noexcept {
  return _Rb_tree_increment(const_cast<trees::Node*>(node));
}
const trees::Node* _Rb_tree_decrement(const trees::Node* node) noexcept {
  return _Rb_tree_decrement(const_cast<trees::Node*>(node));
}

void _Rb_tree_insert_and_rebalance(bool goes_left, trees::Node* node, trees::Node* parent,
                                   trees::Node& header) noexcept {
  node->_M_color = _S_red;
  node->_M_left = node->_M_right = nullptr;
  if (parent == &header) {
    node->_M_parent = &header;
    header._M_parent = header._M_left = header._M_right = node;
  } else {
    trees::adopt(parent, !goes_left, node);
    if (trees::child(&header, !goes_left) == parent) trees::child(&header, !goes_left) = node;
  }
  trees::repair_after_insertion(node, header);
}

trees::Node* _Rb_tree_rebalance_for_erase(trees::Node* node, trees::Node& header) noexcept {
  trees::remove(node, header);
  return node;
}

}  // namespace std
// NOLINTEND(misc-definitions-in-headers, bugprone-std-namespace-modification,
// readability-inconsistent-declaration-parameter-name)
