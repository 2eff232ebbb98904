#pragma once

#include <functional>
#include <ranges>
#include <utility>

namespace kiln {

/// A stable sort for items that are few, or nearly in order. Each use of std::sort would add a
/// kilobyte to what a page downloads.
template <std::ranges::bidirectional_range Range, class Key = std::identity>
void insertion_sort(Range&& items, Key key = {}) {
  for (auto next = items.begin(); next != items.end(); ++next) {
    for (auto at = next; at != items.begin(); --at) {
      auto& before = *std::prev(at);
      if (!(std::invoke(key, *at) < std::invoke(key, before))) break;
      std::swap(*at, before);
    }
  }
}

}  // namespace kiln
